"""No study flatters a judge on too little evidence."""

import pytest
from support import DEMO, audited, call, task, write_benchmark

from auditor.judges.verdict import Verdict
from auditor.pipeline import open_context
from perturbations.agreement import agreement_study
from perturbations.foreign_policy import policy_study
from perturbations.labels import Label
from perturbations.mutate import mutation_study
from perturbations.rank import rank_study
from perturbations.sufficiency import too_few_compared
from perturbations.swap import swap_study


class Knowing:
    """Perfect on the metrics and the tasks that it scores, and silent on the others."""

    name, version = "test/knowing", "1"

    def __init__(self, cases, metrics=("fit", "policy", "complexity"), only=None):
        self._intact, self._metrics = {case.task.fingerprint for case in cases}, metrics
        self._policy, self._ids = cases[0].context.benchmark.policy, {case.task.id for case in cases[:only]}

    def __call__(self, cases, findings):
        return [self._verdict(case) if case.task.id in self._ids else Verdict.none("unsure") for case in cases]

    def _verdict(self, case):
        own = case.context.benchmark.policy == self._policy
        scores = {"fit": 10 if case.task.fingerprint in self._intact else 1, "policy": 1 + 9 * own, "complexity": own}
        return Verdict({m: float(scores[m]) for m in self._metrics}, items=(self._policy.items[0].id,) * own)


@pytest.fixture(scope="module")
def cases():
    return open_context(DEMO).cases


@pytest.fixture
def garden(tmp_path):
    policy = "# Garden\n\n- Water the ferns at dawn.\n"
    return open_context(write_benchmark(tmp_path / "garden", [task("Water them.", call("water"))], {}, policy))


def validated(broken, risk):
    """The demo's first tasks are broken and have this risk. The others are fine and have none."""
    report = audited(DEMO)
    risks = [risk * (n < broken) for n in range(len(report.tasks))]
    tasks = [t.model_copy(update={"risk": r, "flagged": r >= 0.5}) for t, r in zip(report.tasks, risks, strict=True)]
    labels = [Label(t.id, broken=n < broken) for n, t in enumerate(tasks)]
    return agreement_study([(report.model_copy(update={"tasks": tasks}), labels)])


@pytest.mark.parametrize(
    ("broken", "risk", "passed", "words"),
    [
        (1, 0.3, None, "label 4 more broken"),
        (4, 0.9, None, "label 1 more broken"),
        (5, 0.3, False, "flags none"),
        (5, 0.9, True, "passes"),
    ],
)
def test_agreement_takes_enough_labels_and_a_flag(broken, risk, passed, words):
    study = validated(broken, risk)
    assert study.data["kendall_p"] < 0.05 and study.data["passed"] is passed and words in study.conclusions[-1]


def test_one_score_among_ties_gives_no_verdict():
    report = audited(DEMO)
    tasks = [t.model_copy(update={"scores": {"fit": 10 if n else 1}}) for n, t in enumerate(report.tasks)]
    labels = [Label(t.id, scores=t.scores) for t in tasks]
    study = agreement_study([(report.model_copy(update={"tasks": tasks}), labels)])
    assert study.data["metrics"]["fit"]["kendall_p"] < 0.05 and study.data["passed"] is None
    assert "at least 4 more" in study.conclusions[-1]


@pytest.mark.parametrize(("only", "passed"), [(None, True), (8, None), (0, None)])
def test_a_judge_that_scores_few_tasks_gets_no_verdict(cases, garden, only, passed):
    judges = [Knowing(cases, only=only)]
    mutated = mutation_study(cases, judges, per_operator=5)
    studies = swap_study(cases, judges), policy_study(cases, garden, judges), mutated
    assert [study.data["passed"] for study in studies] == [passed] * 3


def test_the_policy_study_is_not_passed_without_fit(cases, garden):
    study = policy_study(cases, garden, [Knowing(cases, metrics=("policy", "complexity"))])
    assert study.data["passed"] is None and "for fit" in study.conclusions[-1]


def test_a_set_that_nothing_assessed_is_not_sound_and_not_in_order(cases, tmp_path):
    unread = open_context(write_benchmark(tmp_path / "unread", [task("Say hello.")])).cases
    study = rank_study([unread, cases], expected=[c[0].context.benchmark.name for c in (unread, cases)]).data
    assert study["sets"][0]["metrics"]["sound"] is None and study["ordering"]["sound"] is None
    assert "too few to rank" in study["warnings"][0]


def test_damage_that_mostly_went_unassessed_gives_no_verdict():
    assert too_few_compared([(10, 1)] * 10 + [(10, None)] * 10) is None
    assert "10 of the 21" in too_few_compared([(10, 1)] * 10 + [(10, None)] * 11)


def test_an_incomplete_mutate_study_says_nothing_of_what_the_judge_would_miss(cli, tmp_path):
    asked = ("--export-requests", tmp_path / "requests.jsonl", "--format", "json")
    result = cli("perturb", "demo", "--kind", "mutate", *asked)
    first, *between, last = result.json["conclusions"]
    assert (result.status, last) == (3, "No verdict until the study is complete.")
    assert first.endswith("so far.") and not any("miss" in line or "p =" in line for line in between)
