"""The end state is the expected one, but for the order of a list that is not a sequence."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Part
from auditor.benchmark.environment import Change
from auditor.benchmark.values import Steps, brief, dig, field_of, merged
from auditor.errors import dotted
from auditor.evidence.text import clip
from auditor.regrade.grader import Grader
from auditor.regrade.model import Blame, Regraded
from auditor.replay.right_attempts import is_sequence
from auditor.runs.conversation import attempt_of
from auditor.runs.model import Record


def order_only(one: Regraded, record: Record, grader: Grader, database: dict[str, Any]) -> Blame | None:
    if one.grade is None or one.grade.parts.get(Part.STATE) is not False:
        return None
    otherwise = replace(one.grade, parts={**one.grade.parts, Part.STATE: True})
    if otherwise.failed:
        return None
    if not (states := grader.end_states(one.task, attempt_of(record.messages, record.ending, one.task))):
        return None
    # Set-up calls can have changed the database, so the old values that the tools report are laid over it.
    olds = [(path, None, old) for state in states for path, old, _ in state.changes if old is not None]
    start = _after(merged(database, one.task.initial.data), olds)
    ours, wanted = (_after(start, state.changes) for state in states)
    found = list(_differences(ours, wanted, ()))
    if not found or not all(only_order for _, only_order in found):
        return None
    place = found[0][0]
    return Blame(
        "grader",
        "order-only",
        f"The end state differs only in the order of {field_of(place)}.",
        place=dotted(place),
        quote=f"{clip(brief(dig(ours, place)))}; expected: {clip(brief(dig(wanted, place)))}",
        deserved=otherwise.reward,
    )


def _after(state: Any, changes: Sequence[Change]) -> Any:
    for path, _, new in changes:
        state = _put(state, path, new)
    return state


def _put(node: Any, path: Steps, new: Any) -> Any:
    """A copy that shares whatever is off the path. A list grows as far as it must."""
    if not path:
        return new
    step, child = path[0], _put(dig(node, path[:1]), path[1:], new)
    if isinstance(step, int) and not isinstance(node, dict):
        entries = node if isinstance(node, list) else []
        return [*entries[:step], *[None] * (step - len(entries)), child, *entries[step + 1 :]]
    return {**(node if isinstance(node, dict) else {}), step: child}


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def _differences(ours: Any, wanted: Any, path: Steps) -> Iterator[tuple[Steps, bool]]:
    """Each place where they differ, and whether it is only by an order that means nothing."""
    if ours is wanted:
        return
    if isinstance(ours, dict) and isinstance(wanted, dict) and ours.keys() == wanted.keys():
        for key in ours:
            yield from _differences(ours[key], wanted[key], (*path, key))
    elif _text(ours) == _text(wanted):
        return
    elif not (isinstance(ours, list) and isinstance(wanted, list) and len(ours) == len(wanted)):
        yield path, False
    elif sorted(map(_text, ours)) == sorted(map(_text, wanted)):
        yield path, not is_sequence(field_of(path), wanted)
    else:
        for place, pair in enumerate(zip(ours, wanted, strict=True)):
            yield from _differences(*pair, (*path, place))
