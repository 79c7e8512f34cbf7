from collections.abc import Iterator

from auditor.benchmark import Attempt, Finding, Weight
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.text import clip


def inspect(case: Case) -> Iterator[Finding]:
    """Each expected argument is an accepted value that passes, if any does. So no other choice of them passes."""
    calls = [call for call in case.evidence.calls if call.action.accepted is not None]
    if not calls:
        return
    tried = case.trials.of(Attempt.expected(case.task))
    if not (tried.grade.failed or tried.grade.crash):
        yield from _in_another_order(case)
        return
    reason = tried.grade.crash or "; ".join(tried.grade.reasons.values())
    at_fault = [call for call in calls if reason.startswith(f"{call.label}:")] or calls
    finding = CHECK.finding(
        Weight.ERROR,
        "fails-correct",
        f"The grader {'crashes on' if tried.grade.crash else 'fails'} the task's own answer, whichever of its "
        f"accepted values are passed: {clip(reason, 400)}.",
        advice="Make the accepted values agree with the function's parameters, in their names, types and shapes.",
        subject="",
        evidence=map(cite_call, at_fault),
    )
    yield tried.confirm(finding)


def _in_another_order(case: Case) -> Iterator[Finding]:
    """A grader that gives each expected call the first that fits can use up the one that another needed."""
    actions = case.task.criteria.actions
    if len(actions) > 1 and (tried := case.trials.of(Attempt(actions[::-1]))).grade.failed:
        finding = CHECK.finding(
            Weight.ERROR,
            "fails-correct",
            "The task's own calls fail in another order, since one expected call also accepts the values of another.",
            advice="Give each expected call only its own values.",
            subject="order",
            evidence=[tried.citation("in reverse order"), *map(cite_call, case.evidence.calls)],
        )
        yield tried.confirm(finding)


CHECK = Check("answer-fails", "A task's own accepted values fail its grader", on_task=inspect)
