"""The benchmark's grader, for recorded conversations."""

from collections.abc import Mapping
from dataclasses import replace

from auditor.benchmark import Attempt, Grade, Part, Task
from auditor.benchmark.environment import Toolbox
from auditor.runs.conversation import attempt_of
from auditor.runs.model import Record
from auditor.sources import grade


class Grader:
    def __init__(self, toolbox: Toolbox | None) -> None:
        self.toolbox = toolbox

    def grade(self, task: Task, record: Record, attempt: Attempt | None = None) -> Grade:
        """The grade of the recorded conversation, or of `attempt` in its place."""
        attempt = attempt or attempt_of(record.messages, record.ending, task)
        return _with_verdicts(grade(task, attempt, self.toolbox), task, record.verdicts)


def _with_verdicts(graded: Grade, task: Task, verdicts: Mapping[str, bool]) -> Grade:
    """A statement keeps its recorded verdict only if it is the same, word for word."""
    part = Part.STATEMENTS.value
    if part not in graded.unknown:
        return graded
    statements = task.criteria.statements
    reasons = {name: why for name, why in graded.reasons.items() if name != part}
    met: bool | None = True
    if unmet := [statement for statement in statements if verdicts.get(statement) is False]:
        met, reasons[part] = False, f'the recorded grader found "{unmet[0]}" not met'
    elif any(statement not in verdicts for statement in statements):
        met, reasons[part] = None, "a statement has no recorded verdict, and only a model can check it"
    return replace(graded, parts={**graded.parts, part: met}, reasons=reasons)


def reason_for(graded: Grade) -> str | None:
    """Why a grade is no pass: a part that fails, or else one that is unknown."""
    failed = [part for part, passes in graded.parts.items() if passes is False]
    if graded.crash:
        return f"the grader stops: {graded.crash}"
    return next((f"{part}: {graded.reasons.get(part, 'not met')}" for part in (*failed, *graded.unknown)), None)
