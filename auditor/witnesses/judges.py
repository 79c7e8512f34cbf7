"""The judges that the user named. None sees another's verdicts, so a panel's agreement means something."""

from collections.abc import Iterator, Sequence

from auditor.benchmark import Finding
from auditor.benchmark.values import count
from auditor.checks.case import Case, Check
from auditor.judges.verdict import Judge
from auditor.witnesses.witness import Findings, Options, Testimony, Witness, readable, standing

SELF_JUDGED = Check("self-judged", "A model judges tasks that it wrote")
CHECKS = (
    Check("model-wrong-outcome", "A model judge: the outcome is not what the scenario asks for"),
    Check("model-policy-violation", "A model judge: the policy forbids the outcome"),
    Check("model-open-choice", "A model judge: several values fit the user's words"),
    Check("model-missing-fallback", "A model judge: a request cannot be met, and nothing says what then"),
    Check("model-request-order", "A model judge: the order of the requests changes the end state"),
    Check("model-loophole", "A model judge: the policy leaves another route to what the user wants"),
    Check("model-passes-wrong", "A model judge: an agent that gets the point of the task wrong still passes"),
    Check("model-contradiction", "A model judge: the scenario or a record contradicts itself or the other"),
    Check("model-unasked", "A model judge: a claim or step needs what the request does not ask for"),
    Check("model-wrong-statement", "A model judge: a claim or step goes against the request or the recorded results"),
    Check("model-unsupported-statement", "A model judge: no recorded result bears a claim out"),
    Check("model-stale-statement", "A model judge: a claim or step fixes a value that a live source will change"),
    Check("model-other-answer", "A model judge: the request allows another right answer, which would fail"),
    Check("model-impossible", "A model judge: the request lacks an input, or no tool can do it"),
    SELF_JUDGED,
)


def _hear(cases: Sequence[Case], earlier: Findings, options: Options) -> Testimony:
    judged = readable(cases)
    # Each gets its own copy of the findings, since a judge may be the user's code.
    verdicts = {
        judge.name: dict(zip(judged, judge(judged, standing(earlier)), strict=True)) for judge in options.judges
    }
    versions = {judge.name: judge.version for judge in options.judges}
    return Testimony(
        findings={None: [finding for judge in options.judges for finding in _self_judged(judge, cases)]},
        verdicts=verdicts,
        section=lambda flagged: {"prompt_versions": versions},
    )


def _self_judged(judge: Judge, cases: Sequence[Case]) -> Iterator[Finding]:
    model = judge.name.partition("/")[2]
    own = [case.task.id for case in cases if model and (case.task.generated_by or "").partition("/")[2] == model]
    if own:
        yield Finding(
            check=SELF_JUDGED.id,
            severity="warning",
            effect="none",
            message=f"{judge.name} scores {count(len(own), 'task')} that the same model wrote, and may favour them.",
            advice="Judge generated tasks with another model, or with a panel.",
            subject=judge.name,
            tasks=tuple(own),
        )


WITNESS = Witness(_hear, lambda: CHECKS)
