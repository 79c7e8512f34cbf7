from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.checks.case import Case, Check
from auditor.evidence.text import clip


def inspect(case: Case) -> Iterator[Finding]:
    criteria = case.task.criteria
    basis = criteria.basis
    if Part.STATE in basis and not criteria.has_target:
        yield CHECK.finding(
            Weight.WEAK,
            "passes-wrong",
            f"The grader compares no end state, so {Part.STATE} passes even after a forbidden write.",
            advice='Write `"actions": []` in evaluation_criteria to require that nothing changes.',
            subject="no target",
            evidence=[Citation(source="outcome", at="actions", text="null or absent, and so is env_assertions")],
        )
    # Writes are graded by the end state, by the calls, or by assertions on their result.
    writes_count = bool(basis & {Part.STATE, Part.CALLS} or (Part.ASSERTIONS in basis and criteria.assertions))
    writes = [] if writes_count else [call.action for call in case.evidence.writes]
    groups: tuple[tuple[str, str, list[object], float], ...] = (
        ("the expected writes", Part.STATE, [*writes], Weight.WEAK),
        ("env_assertions", Part.ASSERTIONS, [*criteria.assertions], Weight.MINOR),
        ("communicate_info", Part.WORDS, [*criteria.must_say], 0),
        ("nl_assertions", Part.STATEMENTS, [*criteria.statements], 0),
    )
    for name, part, written, weight in groups:
        if written and part not in basis:
            yield CHECK.finding(
                weight,
                "passes-wrong",
                f"The grader ignores {name}, because reward_basis lacks {part}.",
                advice=f"Add {part} to reward_basis, or remove what is not meant to count.",
                subject=part,
                evidence=[
                    Citation(source="outcome", at="reward_basis", text=", ".join(sorted(basis)) or "empty"),
                    Citation(source="outcome", at=name, text=clip(str(written[0]))),
                ],
            )


CHECK = Check("unscored-criteria", "Criteria that are written down but outside reward_basis", on_task=inspect)
