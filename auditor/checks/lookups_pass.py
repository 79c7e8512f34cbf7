from collections.abc import Iterator

from auditor.benchmark import Attempt, Citation, Finding, Part, Weight
from auditor.benchmark.environment import Lost
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.model import Call


def inspect(case: Case) -> Iterator[Finding]:
    criteria = case.task.criteria
    calls = case.evidence.calls[: len(criteria.actions)]
    if not (criteria.grades(Part.CALLS) and calls and all(_looks_up(case, call) for call in calls)):
        return
    if any(call.action.accepted is not None for call in calls):
        return  # no call is run, so the call is the whole answer
    try:
        tried = case.trials.of(Attempt(criteria.actions))
    except Lost:
        return  # replay says so
    # Without the tools the end state is unknown, but lookups leave it as it was.
    if tried.grade.failed or tried.grade.crash or set(tried.grade.unknown) - {Part.STATE}:
        return
    finding = CHECK.finding(
        Weight.MINOR,
        "passes-wrong",
        "Only lookups are graded, so an agent that makes them and concludes wrongly, or says nothing, passes.",
        advice="Also grade the conclusion: a string that must be said, or a statement for a model to check.",
        subject="",
        evidence=[
            Citation(source="outcome", at="reward_basis", text=", ".join(sorted(criteria.basis))),
            *map(cite_call, calls[:3]),
        ],
    )
    yield tried.confirm(finding) if tried.grade.reward == 1 else finding


def _looks_up(case: Case, call: Call) -> bool:
    """Whatever its verb, a tool that is known to change nothing and is given a record's id only fetches."""
    usage, action = case.context.usage, call.action
    return usage.looks_up(action) or (not usage.does_something(action) and bool(call.records))


CHECK = Check("lookups-pass", "Only lookups are graded, so a wrong conclusion passes", on_task=inspect)
