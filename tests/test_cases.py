"""The invented benchmarks in ../shared/cases whose defects code or replay can show."""

import re
import shlex
import sys

import pytest

from auditor import audit

# By case and task: the check that must warn, and whether the task is flagged. Other tasks draw no flag.
EXPECTED = {
    "dictated-text-differs": dict.fromkeys(("bad-word", "bad-dot", "bad-escape"), ("dictated-text", True)),
    "needed-thing-unreachable": {"bad-ticket": ("incomplete-ticket", False), "bad-user-tool": ("withheld-tool", True)},
    "rare-tool-argument-name": {"bad": ("argument-shape", True)},
    "grader-gap": {
        "bad-handoff": ("ungraded-handoff", False),
        "bad-empty-gate": ("empty-part", False),
        "bad-side-writes": ("extra-write", False),
    },
    "omitted-free-text-default": {"bad": ("free-text-state", True)},
    "open-choice-twin-records": {"bad": ("open-choice", True)},
    "other-script": {},
    "false-alarm-counterparty": {},
}
REPLAYED = {"omitted-free-text-default"}


@pytest.fixture
def cases(data):
    return data.parent / "cases"


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_right_result(cases, name):
    report = audit(cases / name, replay=sys.executable if name in REPLAYED else None)
    assert {task.id for task in report.tasks if task.id.startswith("bad")} == EXPECTED[name].keys()
    for task in report.tasks:
        check, flagged = EXPECTED[name].get(task.id, (None, False))
        assert task.flagged == flagged, task.id
        assert check is None or check in {finding.check for finding in task.findings if finding.severity != "note"}


def test_overlapping_splits_are_one_warning_on_the_set(cases):
    report = audit(cases / "split-overlap")
    assert [(f.check, f.tasks) for f in report.findings if f.severity == "warning"] == [
        ("split-overlap", ("bad-1", "bad-2"))
    ]
    assert not any(task.flagged for task in report.tasks)


def test_looking_up_a_counterpartys_record_draws_no_finding(cases):
    [task] = audit(cases / "false-alarm-counterparty").tasks
    assert "foreign-record" not in {finding.check for finding in task.findings}


def test_a_card_id_that_many_customers_share_shows_only_the_user(cli, data):
    shown = cli("show", data / "domains" / "food_delivery_app", "23").out
    assert set(re.findall(r"^  users\.(\w+):", shown, re.MULTILINE)) == {"farhan_khan_1003"}
    assert "orders.#FD1004:" in shown


def test_a_single_turn_set_has_its_unknown_argument_and_its_unmatched_answer_reported(cases):
    tasks = audit(cases / "unread-single-turn").tasks
    [argument], [answer] = ([one for one in task.findings if one.severity != "note"] for task in tasks)
    assert argument.check == "answer-fails" and "cone is no parameter" in argument.message
    assert answer.check == "unmatched-answer" and "simple_python__1" in answer.message
    assert [task.flagged for task in tasks] == [True, False]


def test_a_lookalike_gets_one_message_whose_columns_read_it(cli, cases):
    refused = cli("run", cases / "unread-tau-lookalike")
    assert (refused.status, refused.out, refused.err.count("user_scenario.instructions: missing")) == (2, "", 1)
    [command] = re.findall(r"^  audit (.*--column.*)", refused.err, re.MULTILINE)
    tasks = cli(*shlex.split(command), "--format", "json").json["tasks"]
    assert [(task["id"], task["flagged"]) for task in tasks] == [("ok-0", False), ("ok-1", False)]
