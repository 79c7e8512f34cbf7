"""Offer the end state that failing agents agree on as the task's outcome."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from auditor.benchmark import Action, Edit, Finding, Part, Place, Task
from auditor.benchmark.values import dig
from auditor.checks.case import Case
from auditor.repair.entry import place_of, value_at
from auditor.repair.model import Repair
from auditor.runs.findings import AGENTS_AGREE, ALWAYS_FAILS, attempts_at, broken_rules, camps
from auditor.runs.model import Run


def is_agreement(finding: Finding) -> bool:
    return finding.check == AGENTS_AGREE.id and finding.effect == "fails-correct"


def agreed_outcome(case: Case, findings: Sequence[Finding], runs: Sequence[Run]) -> Iterator[Repair]:
    """Agents also share their mistakes, so this is only ever an alternative for a person to choose."""
    task, agreement = case.task, next(filter(is_agreement, findings), None)
    actions = place_of(task, "actions")
    if not (agreement and actions and task.criteria.grades(Part.STATE) and isinstance(value_at(task, actions), list)):
        return
    if task.turns:  # those camps share a fault, and not their writes
        return
    for camp in camps(case, attempts_at(case, runs))[:1]:
        if camp.difference and not broken_rules(case, camp.writes):
            mended = (agreement, *(finding for finding in findings if finding.check == ALWAYS_FAILS.id))
            summary = f"Expect what {len(camp.attempts)} trials did: {'; '.join(camp.difference)}."
            yield Repair(task.id, mended, tuple(_edits(case, actions, camp.writes)), summary, alternative=True)


def _edits(case: Case, actions: Place, made: Sequence[Action]) -> Iterator[Edit]:
    expected = case.task.criteria.actions
    extra, missing = list(made), []
    for position, action in enumerate(expected):
        if same := next((other for other in extra if other.key == action.key), None):
            extra.remove(same)
        elif case.context.usage.writes(action):
            missing.append(position)
    for position in missing:
        if alike := next((other for other in extra if other.name == expected[position].name), None):
            extra.remove(alike)
            yield from _with_arguments(actions.below(position, "arguments"), expected[position], alike)
        else:
            yield Edit("remove", actions.below(position))
    for action, entry_id in zip(extra, _unused_ids(case.task, value_at(case.task, actions)), strict=False):
        call = action.wrapper or action
        entry = {"action_id": entry_id, "requestor": call.requestor, "name": call.name, "arguments": call.arguments}
        yield Edit("insert", actions.below(len(expected)), entry)


def _with_arguments(place: Place, expected: Action, made: Action) -> Iterator[Edit]:
    old, new = (expected.wrapper or expected).arguments, (made.wrapper or made).arguments
    yield from (Edit("remove", place.below(name)) for name in old if name not in new)
    yield from (Edit("set", place.below(name), value) for name, value in new.items() if old.get(name) != value)


def _unused_ids(task: Task, entries: list[Any]) -> Iterator[str]:
    used = [dig(entry, ["action_id"]) for entry in entries]
    return (name for number in count(len(entries)) if (name := f"{task.id}_{number}") not in used)
