"""From a model's answer to edits of the benchmark's files."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

from auditor.benchmark import Action, Edit, Place, Task
from auditor.benchmark.accepted import Accepted
from auditor.benchmark.values import Steps, dig, normal
from auditor.checks.case import Case
from auditor.checks.trials import with_arguments
from auditor.errors import dotted
from auditor.repair.accepted import changed_values
from auditor.repair.entry import place_of, value_at
from auditor.repair.model import Unusable
from auditor.repair.rewrite_dossier import notes
from auditor.repair.rewrite_schema import CallChange, RecordEdit, Rewrite, SentenceEdit, TextEdit
from auditor.repair.turn_edits import edits_in_turns
from auditor.sources import format_named

_LISTS = {"say": "communicate_info", "statement": "nl_assertions"}
_DATABASE = "db.json"


def edits_of(rewrite: Rewrite, case: Case) -> tuple[Edit, ...]:
    task = case.task
    edits = (
        *_text_edits(task, rewrite.texts),
        *(_turn_edits if task.is_graded_by_turn else _call_edits)(case, rewrite.calls),
        *_sentence_edits(task, rewrite.sentences),
        *(edit for record in rewrite.records for edit in _record_edits(case, record)),
    )
    if not edits:
        raise Unusable("It changes nothing.")
    return edits


def _place(task: Task, part: str) -> Place:
    if place := place_of(task, part):
        return place
    raise Unusable(f"The task has no '{part}' that can be edited.")


def _parsed(text: str, what: str) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise Unusable(f"{what} is not JSON: {error}.") from error
    return value


def _once(labels: Sequence[str]) -> None:
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise Unusable(f"It edits {twice[0]} twice.")


def _differences(place: Place, old: Any, new: Any) -> Iterator[Edit]:
    """The fewest edits from one value to another, so that the patch touches no line that stays the same."""
    if isinstance(old, dict) and isinstance(new, dict):
        yield from (Edit("remove", place.below(key)) for key in old if key not in new and old[key] is not None)
        for key, value in new.items():
            yield from _differences(place.below(key), old.get(key), value)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(place.below(position), *pair)
    elif json.dumps(normal(old)) != json.dumps(normal(new)):
        yield Edit("set", place, new)


def _text_edits(task: Task, changes: Sequence[TextEdit]) -> Iterator[Edit]:
    texts: dict[Place, str] = {}
    editable = [*task.scenario.parts, *notes(task)]
    for change in changes:
        place = _place(task, change.part)
        if change.part not in editable and not (change.part == "task_instructions" and not change.old):
            raise Unusable(f"'{change.part}' is no part of the scenario or the notes: {', '.join(editable)}.")
        text = texts.get(place, value_at(task, place) or "")
        if not isinstance(text, str):
            raise Unusable(f"'{change.part}' is not written as one text, so it cannot be edited.")
        texts[place] = _with_passage(text, change)
    for place, text in texts.items():
        yield from _differences(place, value_at(task, place), text)


def _with_passage(text: str, change: TextEdit) -> str:
    """The model saw the text on one line. Its line breaks are kept wherever the words around them are."""
    if not change.old.strip():
        body = text.rstrip()
        gap = next((gap for gap in ("\n\n", "\n") if gap in body), " " if body else "")
        return f"{body}{gap}{change.new.strip()}{text[len(body) :]}" if change.new.strip() else text
    old, new = change.old.split(), change.new.split()
    found = list(re.finditer(r"\s+".join(map(re.escape, old)), text))
    if len(found) != 1:
        raise Unusable(f'"{change.old}" occurs {len(found)} times in {change.part}, and must occur once.')
    before, after = text[: found[0].start()], text[found[0].end() :]
    if not new:
        return before + after.lstrip() if after.strip() else before.rstrip() + after
    breaks = dict(zip(pairwise(old), re.findall(r"\s+", found[0][0]), strict=True))
    return before + new[0] + "".join(breaks.get(pair, " ") + pair[1] for pair in pairwise(new)) + after


def _call_edits(case: Case, changes: Sequence[CallChange]) -> Iterator[Edit]:
    task, criteria = case.task, case.task.criteria
    calls = {f"action {number}": call for number, call in enumerate(criteria.actions, 1)}
    positions = {label: position for position, label in enumerate(calls)} | {"": len(calls)}
    calls |= {f"assertion {number}": call for number, call in enumerate(criteria.assertions, 1)}
    _once([change.label for change in changes if change.kind != "add"])
    added, ids = [], _unused_ids(task)
    entry = format_named(task.format).accepted_entry
    for change in changes:
        if change.label not in (positions if change.kind == "add" else calls):
            raise Unusable(f"There is no '{change.label}' at which to {change.kind} a call.")
        if change.kind == "remove":
            yield Edit("remove", _place(task, change.label))
        elif entry:
            yield from _accepted_call(task, change, positions[change.label], entry)
        elif change.kind == "add":
            added.append((positions[change.label], _new_entry(_as_written(case, change), next(ids))))
        else:
            yield from _changed_call(task, change.label, calls[change.label], _as_written(case, change))
    yield from _insertions(task, "actions", added)


def _accepted_call(task: Task, change: CallChange, position: int, entry: Callable[[str, Accepted], Any]) -> list[Edit]:
    accepted = _parsed(change.arguments, f"`arguments` of {change.tool}")
    if not (isinstance(accepted, dict) and all(isinstance(values, list) for values in accepted.values())):
        raise Unusable(f"`arguments` of {change.tool} must give each argument a list of accepted values.")
    if change.kind == "add":
        return [Edit("insert", _place(task, "actions").below(position), entry(change.tool, accepted))]
    old = task.criteria.actions[position]
    if old.name != change.tool:
        return [Edit("set", _place(task, change.label), entry(change.tool, accepted))]
    return list(changed_values(task, change.label, old.accepted or {}, accepted))


def _turn_edits(case: Case, changes: Sequence[CallChange]) -> Iterator[Edit]:
    numbers = {f"action {number}": number for number in range(1, len(case.task.criteria.actions) + 1)}
    _once([change.label for change in changes if change.kind != "add"])
    for change in changes:
        if change.label not in numbers and (change.label or change.kind != "add"):
            raise Unusable(f"There is no '{change.label}' at which to {change.kind} a call.")
        call = None if change.kind == "remove" else _as_written(case, change)
        yield from edits_in_turns(case.task, numbers.get(change.label), call, is_added=change.kind == "add")


def _as_written(case: Case, change: CallChange) -> Action:
    """Where the benchmark reaches a tool through another, the call is wrapped as its other tasks wrap it."""
    arguments = _parsed(change.arguments, f"`arguments` of {change.tool}")
    if not isinstance(arguments, dict):
        raise Unusable(f"`arguments` of {change.tool} is not a JSON object.")
    call = Action(change.tool, arguments, "user" if change.by_user else "assistant")
    known = (action for task in (case.task, *case.context.benchmark.tasks) for action in task.criteria.actions)
    alike = next((action for action in known if (action.name, action.requestor) == (call.name, call.requestor)), None)
    return (with_arguments(alike, arguments).wrapper if alike else None) or call


def _changed_call(task: Task, label: str, old: Action, new: Action) -> Iterator[Edit]:
    place, old = _place(task, label), old.wrapper or old
    entry = value_at(task, place)
    key = "kwargs" if isinstance(dig(entry, ["kwargs"]), dict) and "arguments" not in entry else "arguments"
    if not isinstance(dig(entry, [key]), dict):
        raise Unusable(f"The arguments of {label} are not written as an object, so they cannot be edited.")
    if label.startswith("action"):
        yield from _differences(place.below("name"), old.name, new.name)
        yield from _differences(place.below("requestor"), old.requestor, new.requestor)
    elif old.name != new.name:
        raise Unusable(f"Only the arguments of {label} can be changed.")
    yield from _differences(place.below(key), entry[key], new.arguments)


def _unused_ids(task: Task) -> Iterator[str]:
    entries = value_at(task, _place(task, "actions")) or []
    used = [dig(entry, ["action_id"]) for entry in entries]
    yield from (name for number in count(len(entries)) if (name := f"{task.id}_{number}") not in used)


def _new_entry(call: Action, action_id: str) -> dict[str, Any]:
    side = {"requestor": call.requestor} if call.requestor == "user" else {}
    return {"action_id": action_id, **side, "name": call.name, "arguments": call.arguments}


def _insertions(task: Task, part: str, added: Sequence[tuple[int, Any]]) -> Iterator[Edit]:
    if not added:
        return
    place = _place(task, part)
    if value_at(task, place) is None:
        yield Edit("set", place, [value for _, value in added])
    else:
        yield from (Edit("insert", place.below(position), value) for position, value in added)


def _sentence_edits(task: Task, changes: Sequence[SentenceEdit]) -> Iterator[Edit]:
    present = {"say": task.criteria.must_say, "statement": task.criteria.statements}
    added = defaultdict(list)
    _once([f"{change.kind} {change.number}" for change in changes if change.number])
    for change in changes:
        text = change.text.strip()
        if change.number:
            place = _place(task, f"{change.kind} {change.number}")
            yield from _differences(place, value_at(task, place), text) if text else [Edit("remove", place)]
        elif text:
            added[change.kind].append((len(present[change.kind]), text))
    for kind, texts in added.items():
        yield from _insertions(task, _LISTS[kind], texts)


def _record_edits(case: Case, change: RecordEdit) -> Iterator[Edit]:
    benchmark, task = case.context.benchmark, case.task
    path: Steps = ()
    for step in change.path:
        is_position = isinstance(dig(case.evidence.index.database, path), list) and step.isdecimal()
        path = (*path, int(step) if is_position else step)
    old = dig(case.evidence.index.database, path)
    if old is None or not path:
        raise Unusable(f"The database has no value at '{dotted(path)}'.")
    if dig(task.initial.data, path) is not None:
        place = _place(task, "initial_state.initialization_data.agent_data").below(*path)
    elif benchmark.folder and (benchmark.folder / _DATABASE).is_file():
        place = Place(benchmark.folder / _DATABASE, path)
    else:
        raise Unusable(f"Only a {_DATABASE} can be edited. Set {dotted(path)} to {change.value} by hand.")
    yield from _differences(place, old, _parsed(change.value, f"The value for {dotted(path)}"))
