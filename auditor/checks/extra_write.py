"""What reward_basis alone shows. With the tools, replay makes such a write and reports it under the same id."""

from collections.abc import Iterator

from auditor.benchmark import Citation, Criteria, Finding, Part, Weight
from auditor.checks.case import Case, Check, Context
from auditor.checks.habit import told_once

ADVICE = f"Add {Part.STATE} to reward_basis, or assert that the rest is as it was."


def sees_any_write(criteria: Criteria) -> bool:
    """A graded state catches any write, and a model that reads the conversation may."""
    return criteria.grades(Part.STATE) or (criteria.grades(Part.STATEMENTS) and bool(criteria.statements))


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    if context.toolbox is not None:
        return
    asserting = [c for c in context.cases if c.task.criteria.grades(Part.ASSERTIONS) and c.task.criteria.assertions]
    found = {case: _finding(case.task.criteria) for case in asserting if not sees_any_write(case.task.criteria)}
    yield from told_once(found, len(asserting), "a write that the assertions do not look at still passes")


def _finding(criteria: Criteria) -> Finding:
    names = dict.fromkeys(assertion.name for assertion in criteria.assertions)
    return CHECK.finding(
        Weight.MINOR,
        "passes-wrong",
        "Only assertions grade the end state, so a write that they do not look at still passes.",
        advice=ADVICE,
        subject="",
        evidence=[
            Citation(source="outcome", at="reward_basis", text=", ".join(sorted(criteria.basis))),
            Citation(source="outcome", at="env_assertions", text=", ".join(names)),
        ],
    )


CHECK = Check("extra-write", "The grader passes an agent that also makes a write of its own", on_set=inspect)
