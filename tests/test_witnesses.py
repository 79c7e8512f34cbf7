import sys

import pytest
from support import DEMO

from auditor import Report, audit
from auditor.benchmark import Weight
from auditor.checks.case import Check
from auditor.pipeline import examine, open_context
from auditor.witnesses import witness
from auditor.witnesses.registry import WITNESSES

LAST = Check("last-task", "It is the last task", witness="counter")


def count_findings(cases, earlier, options):
    finding = LAST.finding(Weight.FIRM, "fails-correct", "It is last.", advice="Move it.", subject="")
    return witness.Testimony(
        findings={cases[-1]: [finding]},
        not_assessed={cases[0]: {"counting": "it is first"}},
        incomplete=["counting, 1 task: it is first"],
        task_sections={case: {"found_before": len(earlier[case])} for case in cases},
        section=lambda flagged: {"counter": {"flagged": list(flagged)}},
    )


@pytest.fixture
def add():
    listed = list(WITNESSES)
    yield WITNESSES.append
    WITNESSES[:] = listed


def test_a_witness_needs_only_its_line_in_the_list(add, cli, tmp_path):
    add(witness.Witness(count_findings, lambda: [LAST]))
    assert {"id": LAST.id, "summary": LAST.summary} in cli("list", "--format", "json").json["checks"]
    result = cli("run", "demo", "--format", "json", "--out", tmp_path)
    report, (first, *_, last) = result.json, result.json["tasks"]
    assert last["flagged"] and LAST.id in [finding["check"] for finding in last["findings"]]
    assert report["counter"] == {"flagged": [task["id"] for task in report["tasks"] if task["flagged"]]}
    assert any(task["found_before"] for task in report["tasks"])
    assert (first["not_assessed"]["counting"], report["summary"]["not_assessed"]["counting"]) == ("it is first", 1)
    assert (result.status, report["incomplete"]) == (3, ["counting, 1 task: it is first"])
    assert Report.load(tmp_path / "report.json").counter == report["counter"]


def test_a_witness_cannot_change_what_the_others_found(add):
    def vandal(cases, earlier, options):
        for found in earlier.values():
            found.clear()
        return witness.Testimony()

    before = audit("demo")
    add(witness.Witness(vandal, tuple))
    assert audit("demo") == before


def test_replay_leaves_the_cases_that_it_was_given_as_they_were():
    cases = open_context(DEMO).cases[:3]
    before = examine(cases).report
    replayed = examine(cases, replay=sys.executable)
    assert all(task.changes is not None for task in replayed.report.tasks)
    assert all(case.changes is None for case in cases) and examine(cases).report == before
