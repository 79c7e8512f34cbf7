"""Repairs to lists of accepted values. The model's answers are scripted, so they show no judgement."""

import json

import pytest
from bfcl_single import ANSWER, answers_of, entry, write
from repair.test_rewrite import Scripted, call, opinion, proposed, rewrite, text

from auditor.pipeline import examine, open_context
from auditor.repair.rewrite import Broken
from auditor.repair.rewrite_opinion import second_opinions
from auditor.repair.verify import Means, verify
from auditor.repair.verify_copy import repaired


def test_defaults_are_mended_with_no_model_unless_another_value_is_meant(cli, tmp_path):
    answers = [ANSWER | {"days": [1]}, ANSWER | {"days": [""]}, {"city": ["Oslo"]}, ANSWER | {"days": [3, ""]}]
    file = write(tmp_path, *(entry(answer, words=f"Oslo{'?' * n}") for n, answer in enumerate(answers)))
    repairs = cli("fix", file, "--write", "--format", "json").json["repairs"]
    assert [repair["verified"] for repair in repairs] == [True] * 3
    lines = map(json.loads, answers_of(file).read_text().splitlines())
    assert [line["ground_truth"][0]["forecast"]["days"] for line in lines] == [[1, ""], ["", 1], [1, ""], [3, ""]]


@pytest.fixture
def broken(tmp_path):
    file = write(tmp_path, entry(ANSWER | {"floor": [2]}, floor={"type": "string"}), category="parallel")
    result = examine(open_context(file).cases)
    return Broken(result.cases[0], tuple(result.report.tasks[0].findings))


def test_a_model_adds_an_accepted_value(broken):
    change = call("change", "action 1", "forecast", **ANSWER, floor=["2", 2])
    (repair,) = proposed(broken, rewrite(calls=[change])).repairs
    assert [(edit.place.path[-1], edit.value) for edit in repair.edits] == [("floor", ["2", 2])]
    means = Means(opinion=lambda tasks: second_opinions(tasks, Scripted(opinion()), "offline/model"))
    assert verify(broken.case.context, [repair], means)[0].verified


def test_a_model_adds_a_call_and_rewords_the_question(broken):
    edits = {
        "calls": [call("add", "", "forecast", city=["Bergen"])],
        "texts": [text("Oslo", "Oslo and Bergen", "turn 1")],
    }
    (repair,) = proposed(broken, rewrite(**edits)).repairs
    (task,) = repaired(broken.case.context.benchmark, repair.edits).tasks
    assert task.scenario.text.endswith("Oslo and Bergen?") and task.criteria.actions[1].accepted == {"city": ["Bergen"]}


def test_a_bare_value_is_refused(broken):
    result = proposed(broken, rewrite(calls=[call("change", "action 1", "forecast", city="Oslo")]))
    assert not result.repairs and "a list of accepted values" in repr(result)
