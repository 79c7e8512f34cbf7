"""The policy itself, read once for the set by the first judge that can."""

from collections.abc import Sequence

from auditor.benchmark import Finding
from auditor.checks.case import Case, Check
from auditor.judges.verdict import POLICY_CONTRADICTION, review_by
from auditor.witnesses.witness import Findings, Options, Testimony, Witness

CHECK = Check(POLICY_CONTRADICTION, "A model judge: the policy contradicts itself or the tools")


def _hear(cases: Sequence[Case], earlier: Findings, options: Options) -> Testimony:
    context = cases[0].context
    wanted = options.whole_set and options.levels.get(CHECK.id) != "off"
    if not (wanted and options.judges and context.benchmark.policy.items):
        return Testimony()
    for judge in options.judges:
        if review := review_by(judge, context):
            incomplete = [f"{judge.name}, the policy: {review.failure}"] if review.failure else []
            return Testimony(findings={None: list(review.findings)}, incomplete=incomplete)
    unread = Finding(
        check=CHECK.id,
        severity="note",
        effect="none",
        message="The policy was not read for contradictions: no judge here has a review of it.",
        advice="Name a model with --judge, without its saved verdicts.",
        subject="not reviewed",
    )
    return Testimony(findings={None: [unread]})


WITNESS = Witness(_hear, lambda: [CHECK])
