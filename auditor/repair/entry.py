"""From a finding to the part of a task's entry that it is about."""

from typing import Any

from auditor.benchmark import Finding, Place, Task
from auditor.benchmark.values import Steps, dig
from auditor.checks.case import Case
from auditor.evidence.model import Call
from auditor.sources.formats import format_named


def cited_call(case: Case, finding: Finding) -> Call | None:
    """The expected action that a check cites last, which is the one at fault."""
    actions = {call.label: call for call in case.evidence.calls[: len(case.task.criteria.actions)]}
    cited = [one.at for one in finding.evidence if one.source == "outcome" and one.at in actions]
    return actions[cited[-1]] if cited else None


def place_of(task: Task, part: str, argument: Steps = ()) -> Place | None:
    return format_named(task.format).locate(task, part, argument)


def inside(task: Task, place: Place) -> Steps | None:
    """The steps from the task's entry to a place, or None for a place elsewhere."""
    entry = task.place
    if entry is None or place.file != entry.file or place.path[: len(entry.path)] != entry.path:
        return None
    return place.path[len(entry.path) :]


def value_at(task: Task, place: Place) -> Any:
    steps = inside(task, place)
    return None if steps is None else dig(task.raw, steps)
