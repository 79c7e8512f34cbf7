"""A recorded reward that does not follow from its conversation, on the task as the run embeds it."""

from typing import Any

from auditor.benchmark import Attempt, Task
from auditor.benchmark.environment import Reply, Toolbox
from auditor.benchmark.values import leaves
from auditor.regrade.grader import Grader, reason_for
from auditor.regrade.model import Blame, Regraded
from auditor.runs.conversation import attempt_of, decoded, results_of
from auditor.runs.model import Record, is_pass
from auditor.sources import grade

MISREAD = "misread-verdict"


def misgraded(one: Regraded, record: Record, grader: Grader) -> Blame | None:
    if record.misread:
        explanation = "The run records a pass, but the verdict of its own grader is failure."
        return Blame("grader", MISREAD, explanation, place="verdict", quote=record.misread, deserved=0.0)
    if (task := record.task) is None or task.malformed:
        return None
    attempt = attempt_of(record.messages, record.ending, task)
    for thorough in (False, True):
        earned = grader.grade(task, record, attempt, thorough)
        if earned.reward is None or is_pass(earned.reward) == one.trial.passed:
            return None
    rests_on_tools = grade(task, attempt).reward is None
    if grader.toolbox and rests_on_tools and not _same_world(task, record, attempt, grader.toolbox):
        return None
    return Blame(
        "grader",
        "misgraded",
        f"The run records {one.recorded:g}, but on the run's own task the conversation earns {earned.reward:g}.",
        place="reward",
        quote=reason_for(earned) or f"every part passes: {', '.join(earned.parts)}",
    )


def _same_world(task: Task, record: Record, attempt: Attempt, toolbox: Toolbox) -> bool:
    """Whether the calls still go as they went. If not, the database or the tools have changed, not the grade."""
    with toolbox.open(task) as environment:
        replies = environment.run(attempt.calls, watched=False)
    results = results_of(record.messages, task)
    return all(_agrees(reply, *result) for reply, result in zip(replies, results, strict=True))


def _agrees(reply: Reply, refused: bool, result: Any) -> bool:
    """Another version of a tool may word its result otherwise, so only the fields that both have are compared."""
    if refused or reply.raised:
        return refused == bool(reply.error)
    then = dict(leaves(result))
    return all(then.get(path, value) == value for path, value in leaves(decoded(reply.text)) if path)
