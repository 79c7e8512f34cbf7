"""`ungraded-handoff`, `empty-part` and `extra-write`, which share their way of telling a habit."""

import json
import re
import sys

import pytest
from checks.library import assertion
from support import call, found, task, write_benchmark

from auditor import audit

DB = {"lamps": {f"LA{n}0": {"lamp_id": f"LA{n}0", "lit": False} for n in range(4)}, "queue": []}
TOOLS = """
def set_lit(db, lamp_id):
    db["lamps"][lamp_id]["lit"] = True

def assert_lit(db, lamp_id):
    return db["lamps"][lamp_id]["lit"]

def escalate_to_human(db):
    {}
"""
HANDOFF = call("escalate_to_human")
GAPS = {
    "ungraded-handoff": lambda lamp: ([HANDOFF], {}),
    "empty-part": lambda lamp: ([], {"reward_basis": ["DB", "ENV_ASSERTION"]}),
    "extra-write": lambda lamp: (
        [],
        {"reward_basis": ["ENV_ASSERTION"], "env_assertions": [assertion("assert_lit", lamp_id=lamp)]},
    ),
}


def lighting(lamp, more=(), criteria=None):
    return task(f"Have {lamp} lit.", call("set_lit", lamp_id=lamp), *more, id=lamp, **criteria or {})


def report_on(folder, check, with_gap, handoff="pass", replay=None):
    tasks = [lighting(lamp, *(GAPS[check](lamp) if n < with_gap else ())) for n, lamp in enumerate(DB["lamps"])]
    return audit(write_benchmark(folder, tasks, DB, tools_py=TOOLS.format(handoff)), replay=replay)


@pytest.mark.parametrize("replay", [None, sys.executable])
@pytest.mark.parametrize("check", GAPS)
@pytest.mark.parametrize(("with_gap", "severity", "on_the_set"), [(1, "warning", 0), (3, "note", 1)])
def test_a_slip_is_told_on_its_task_and_a_habit_once(tmp_path, check, replay, with_gap, severity, on_the_set):
    report = report_on(tmp_path, check, with_gap, replay=replay)
    assert [finding.severity for one in report.tasks for finding in found(one, check)] == [severity] * with_gap
    assert len(found(report, check)) == on_the_set
    assert not any(one.flagged for one in report.tasks)


def test_a_handoff_that_changes_the_state_is_graded(tmp_path):
    report = report_on(tmp_path, "ungraded-handoff", 1, 'db["queue"].append(1)', sys.executable)
    assert not found(report.tasks[0], "ungraded-handoff")


def test_the_counterexample_names_the_handoff_that_it_leaves_out(cli, tmp_path):
    report = report_on(tmp_path / "lamps", "ungraded-handoff", 1, replay=sys.executable)
    [finding] = found(report.tasks[0], "ungraded-handoff")
    assert finding.counterexample.difference == ("leaves out action 2, escalate_to_human()",)
    cli("run", tmp_path / "lamps", "--replay", sys.executable, "--out", tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])
    shown = [json.loads(data["shared"][place]) for place in data["tasks"][0]["findings"]]
    [calls] = [one["tried"]["calls"] for one in shown if one["check"] == "ungraded-handoff"]
    assert [(row["made"], row["is_lookup"]) for row in calls[1:]] == [(None, False)]


@pytest.mark.parametrize(
    "criteria",
    [
        {"reward_basis": ["DB", "ACTION"]},
        {"reward_basis": ["NL_ASSERTION", "ENV_ASSERTION"], "nl_assertions": ["The agent does no more."]},
    ],
)
def test_a_grader_that_looks_draws_none(tmp_path, criteria):
    asserted = {"env_assertions": [assertion("assert_lit", lamp_id="LA00")]}
    report = audit(write_benchmark(tmp_path, [lighting("LA00", [HANDOFF], criteria | asserted)], DB))
    assert not GAPS.keys() & {finding.check for finding in report.tasks[0].findings}
