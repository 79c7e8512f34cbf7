"""Why a trial with a scripted user failed. Lookups and turns count there, so its writes alone do not say."""

from collections.abc import Iterator, Sequence

from auditor.benchmark import Action, Attempt, Task
from auditor.benchmark.environment import Lost
from auditor.checks.case import Case
from auditor.runs.conversation import attempt_of
from auditor.runs.model import Trial
from auditor.sources import grade


def fault_of(case: Case, trial: Trial) -> str | None:
    """The grader's reason. None if it cannot be had, as without the benchmark's tools."""
    record = trial.record
    attempt = attempt_of(record.messages, record.ending, case.task) if record else Attempt(trial.calls or ())
    try:
        graded = grade(case.task, attempt, case.context.toolbox)
    except Lost:
        return None
    return "; ".join(graded.reasons.get(part, part) for part, passes in graded.parts.items() if passes is False) or None


def not_made(task: Task, calls: Sequence[Action]) -> Iterator[tuple[int, Action]]:
    """Each expected call, with its turn, that had not been made with the same arguments when that turn ended."""
    for number, turn in enumerate(task.turns, 1):
        made = {call.key for call in calls if (call.turn or 1) <= number}
        yield from ((number, call) for call in turn.calls if call.key not in made)
