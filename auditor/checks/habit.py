"""A gap that most tasks share is the set's way of grading, and is told once."""

from collections.abc import Iterator, Mapping

from auditor.benchmark import Finding
from auditor.benchmark.values import count
from auditor.checks.case import Case

# From this many tasks, and half of those that could have the gap, it is no longer a task's slip.
_HABIT = 3


def told_once(
    found: Mapping[Case, Finding], possible: int, gap: str, subject: str = "set"
) -> Iterator[tuple[Case | None, Finding]]:
    """Each task's finding or, for a habit, a note on each and one on the set. `gap` follows "In 9 tasks,"."""
    if len(found) < _HABIT or 2 * len(found) < possible:
        yield from found.items()
        return
    notes = {one: one.model_copy(update={"severity": "note", "weight": 0.0}) for one in set(found.values())}
    yield from ((case, notes[one]) for case, one in found.items())
    case, example = next(iter(found.items()))
    message = f"In {count(len(found), 'task')}, {gap}. Task {case.task.id} is an example."
    tasks = tuple(case.task.id for case in found)
    yield None, example.model_copy(update={"message": message, "subject": subject, "tasks": tasks})
