"""`answer-fails`, `default-fails`, and what other checks make of lists of accepted values."""

import pytest
from bfcl_single import ANSWER, entry, write

from auditor import audit

TEXTS = {"type": "array", "items": {"type": "string"}}
UNIT = {"type": "string", "enum": ["celsius", "kelvin"]}


@pytest.fixture
def found(tmp_path):
    def findings(*entries, **options):
        task = audit(write(tmp_path, *entries, **options)).tasks[0]
        shown = [finding for finding in task.findings if finding.severity != "note"]
        rewards = [finding.counterexample.reward if finding.counterexample else "untried" for finding in shown]
        return [(one.check, one.weight, reward) for one, reward in zip(shown, rewards, strict=True)]

    return findings


@pytest.mark.parametrize(
    "sound",
    [
        entry(),
        entry(ANSWER | {"hour": ["", 9]}),
        entry(ANSWER | {"unit": ["C", "celsius"]}, unit=UNIT),
        entry(ANSWER | {"unit": ["Celsius"]}, unit=UNIT),
        entry(ANSWER | {"tags": ["my_tags"]}, tags=TEXTS, words="Oslo, with the tags in my_tags."),
        entry(ANSWER | {"gap": [" "]}, gap={"type": "string", "default": ""}),
        entry(ANSWER | {"unit": [""]}, unit={"type": "string", "description": "Default is the local unit."}),
        entry(ANSWER | {"log": ["C:/logs/oslo.csv"]}, log={"type": "string"}, words="Oslo, to C:/logs/oslo.csv"),
        entry({"city": ["Oslo harbours", "Oslo harbour"], "days": [1, ""]}, words="Look up 'Oslo harbour'."),
    ],
)
def test_a_task_that_a_right_agent_passes_has_no_finding(found, sound):
    assert found(sound) == []


@pytest.mark.parametrize(
    ("broken", "finding"),
    [
        (entry(ANSWER | {"hour": [9]}), ("answer-fails", 0.95, 0)),
        (entry({"days": [1]}), ("answer-fails", 0.95, 0)),
        (entry(ANSWER | {"days": []}), ("answer-fails", 0.95, 0)),
        (entry(name="weather"), ("answer-fails", 0.95, 0)),
        (entry(days={"type": "number"}, required=["days"]), ("answer-fails", 0.95, None)),
        (entry(ANSWER | {"floor": [2]}, floor={"type": "string"}), ("argument-shape", 0.95, 0)),
        (entry(ANSWER | {"unit": ["rankine"]}, unit=UNIT), ("argument-shape", 0.7, "untried")),
        (entry(ANSWER | {"city": [""]}), ("argument-shape", 0.7, 0)),
        (entry(ANSWER | {"days": [1]}), ("default-fails", 0.7, 0)),
        (entry(ANSWER | {"days": [1]}, words="Oslo for 1 day"), ("default-fails", 0.3, 0)),
        (entry({"city": ["Oslo"]}), ("default-fails", 0.7, 0)),
        (entry(unit={"type": "string", "description": "Default is 'celsius'."}), ("default-fails", 0.3, 0)),
        (entry(ANSWER | {"days": [3, ""]}, words="Oslo for 3 days"), ("default-fails", 0.3, 1)),
    ],
)
def test_a_fault_is_shown_on_the_grader(found, broken, finding):
    assert found(broken) == [finding]


def test_a_function_that_is_not_on_offer_crashes_the_grader(found):
    assert found(entry(name="weather"), category="multiple") == [("answer-fails", 0.95, None)]


def test_calls_that_pass_in_one_order_only(found):
    either, oslo, bergen = (ANSWER | {"city": cities} for cities in (["Oslo", "Bergen"], ["Oslo"], ["Bergen"]))
    assert found(entry(either, bergen), category="parallel") == [("answer-fails", 0.95, 0)]
    assert found(entry(oslo, bergen), category="parallel") == []


def test_the_same_question_with_another_answer(found):
    other = ANSWER | {"city": ["Oslo, NO"]}
    assert found(entry(), entry(other)) == [("duplicate-task", 0.7, 0)]
    assert found(entry(), entry(other, unit=UNIT)) == []


def test_fit_is_not_a_mean_over_the_tasks_with_findings(tmp_path):
    report = audit(write(tmp_path, entry(ANSWER | {"hour": [9]}), entry(words="And tomorrow, in Oslo?")))
    assert report.tasks[0].flagged and report.metrics["fit"] is None
    assert all("no database" in task.not_assessed["fit"] for task in report.tasks)
