"""Telling a changed control from a judge's own noise."""

import json
import random

import pytest
from fake_vendor import claim, judgement, read_requests, rebuttal, write_answers
from llm.shop import shop
from support import DEMO

from auditor import stats
from auditor.benchmark import Finding
from auditor.benchmark.values import digest
from auditor.judges.schema import Rebuttal
from auditor.judges.verdict import Verdict
from auditor.llm.request import Request
from auditor.pipeline import open_context
from perturbations.mutate import mutation_study


class OwnJudge:
    """It knows each intact task, and complains of any other whose writes, words or records differ."""

    name, version = "test/own", "1"

    def __init__(self, cases, also):
        self._also, self._intact = also, {case.task.id: case for case in cases}

    def __call__(self, cases, findings):
        return [self._verdict(case, self._intact[case.task.id]) for case in cases]

    def _verdict(self, case, intact):
        broken = substance(case) != substance(intact)
        checks = ["broken"] * broken + ["hunch"] * self._also(case, intact)
        common = {"severity": "warning", "effect": "fails-correct", "message": "?", "advice": "?", "weight": 0.7}
        findings = tuple(Finding(check=check, witness=self.name, **common) for check in checks)
        return Verdict({"fit": 2 if broken else 10}, findings=findings)


def substance(case):
    task = case.task
    writes = [action.key for action in task.criteria.actions if case.context.usage.writes(action)]
    return writes, task.criteria.must_say, task.scenario.text, task.initial.data


def studied(also):
    cases = open_context(DEMO).cases
    return mutation_study(cases, [OwnJudge(cases, also)]).as_json()


def test_a_judge_that_is_only_noisy_passes_with_its_noise_reported():
    chance = random.Random(0)
    study = studied(lambda case, intact: chance.random() < 0.1)
    assert study["noise"]["changed"] and any(control["changed"] for control in study["controls"])
    assert study["passed"] is True


def test_a_judge_that_reacts_to_a_harmless_change_fails_however_much_it_catches():
    suspect = {case.task.id for case in open_context(DEMO).cases[:8]}
    study = studied(
        lambda case, intact: (
            case.task.id in suspect and len(case.task.criteria.actions) > len(intact.task.criteria.actions)
        )
    )
    removed, added, _ = study["controls"]
    assert (study["noise"]["changed"], removed["beyond_noise"], added["beyond_noise"]) == (0, False, True)
    assert study["overall"]["interval"][0] > 2 * added["changed"] / (added["made"] + removed["made"])
    assert study["passed"] is False
    assert study["conclusions"][-1] == "The judge fails: it reacts to harmless changes."


def test_only_the_pairs_that_differ_count():
    assert stats.more_often_p([(True, False)] * 4 + [(False, True)] + [(True, True)] * 9) == pytest.approx(6 / 32, 0.01)


def test_the_first_sample_keeps_the_key_that_users_caches_hold():
    first, second = (Request("a/b", "c", "d", Rebuttal, sample) for sample in (0, 1))
    assert second.id != first.id == digest(["a/b", "c", "d", json.dumps(Rebuttal.as_json_schema())], 64)


@pytest.mark.parametrize("stands", [True, False])
def test_the_second_sample_is_exported_saved_and_replayed(cli, tmp_path, stands):
    study = ("perturb", shop(tmp_path / "shop"), "--kind", "mutate", "--format", "json")
    requests, out, seen = tmp_path / "requests.jsonl", tmp_path / "out", set()

    def answer(call):
        """It complains only when it is asked the same thing again."""
        if call.schema == "Rebuttal":
            return rebuttal(stands)
        repeated = call.prompt in seen
        seen.add(call.prompt)
        return judgement(claim("You want to cancel")) if repeated else judgement()

    live = cli(*study, "--export-requests", requests)
    rows = read_requests(requests)
    assert len({row["custom_id"] for row in rows}) == len({json.dumps(row["body"]) for row in rows}) + 3
    for _ in ("verdicts", "rebuttals"):
        answers = write_answers(requests, tmp_path / "answers.jsonl", answer)
        live = cli(*study, "--export-requests", requests, "--answers", answers, "--out", out)
    assert (live.status, live.json["noise"]["made"], live.json["noise"]["changed"]) == (0, 3, 3 * stands)

    file = out / "verdicts.json"
    assert cli(*study, "--verdicts", file).json == live.json
    saved = json.loads(file.read_text(encoding="utf-8"))
    del saved["recordings"][0]["repeats"]
    file.write_text(json.dumps(saved))
    older = cli(*study, "--verdicts", file)
    assert (older.status, older.json["noise"], older.json["overall"]) == (0, None, live.json["overall"])
