from collections.abc import Iterator

from auditor.benchmark import Attempt, Citation, Finding, Part, Weight
from auditor.benchmark.environment import Lost
from auditor.checks.case import Case, Check, cite_call


def inspect(case: Case) -> Iterator[Finding]:
    criteria, usage = case.task.criteria, case.context.usage
    if not (criteria.grades(Part.CALLS) and criteria.actions and all(map(usage.looks_up, criteria.actions))):
        return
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
            *map(cite_call, case.evidence.calls[: min(len(criteria.actions), 3)]),
        ],
    )
    yield tried.confirm(finding) if tried.grade.reward == 1 else finding


CHECK = Check("lookups-pass", "Only lookups are graded, so a wrong conclusion passes", on_task=inspect)
