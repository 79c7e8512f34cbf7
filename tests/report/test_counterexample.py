import csv
import io

import pytest
from support import DEMO

from auditor import Report, audit, gate
from auditor.benchmark import Action, Attempt, Criteria, Finding, Grade
from auditor.benchmark.finding import Counterexample
from auditor.report.counterexample import explained, trial_lines
from auditor.report.merge import merge_findings, settle_refuted
from auditor.witnesses import witness
from auditor.witnesses.registry import WITNESSES

LOOK, PAY, TIP = Action("look", {"id": 1}), Action("pay", {"id": 1, "card": "A"}), Action("pay", {"id": 2, "card": "A"})
EXPECTED = Criteria(actions=(LOOK, PAY, TIP), must_say=("12",))
CLAIM = Finding(
    check="claim", severity="warning", effect="fails-correct", message="It fails.", advice="Mend it.", weight=0.7
)


def tried(*calls, said=("12",), grade=None, **changes):
    proof = Counterexample.of(Attempt(calls, said), grade or Grade({"DB": False}))
    return CLAIM.model_copy(update={"counterexample": proof, **changes})


@pytest.mark.parametrize(
    ("finding", "lines"),
    [
        (tried(LOOK, PAY, TIP), ["is the expected outcome itself"]),
        (tried(LOOK, PAY, Action("pay", {"id": 2, "card": "B"})), ["changes action 3, pay: card=B instead of A"]),
        (tried(LOOK, Action("pay", {"id": 1, "n": 3}), TIP), ["changes action 2, pay: with n=3, without card"]),
        (tried(Action("look", {"id": "1"}), PAY, TIP), ["changes action 1, look: id='1' instead of 1"]),
        (tried(LOOK, PAY, TIP, PAY), ["adds pay(id=1, card=A)"]),
        (tried(LOOK, TIP), ["leaves out action 2, pay(id=1, card=A)"]),
        (tried(Action("quit")), ["adds quit()", "leaves out actions 1, 2, 3"]),
        (tried(LOOK, TIP, PAY), ["makes the actions in the order 1, 3, 2"]),
        (tried(said=()), ["makes no call", "says nothing"]),
        (tried(LOOK, PAY, TIP, said=("twelve",)), ['says "twelve"', 'does not say "12"']),
    ],
)
def test_only_what_differs_from_the_expected_outcome_is_shown(finding, lines):
    assert trial_lines(explained(finding, EXPECTED, lambda call: True)) == ["reward 0 for an attempt that", *lines]


def test_a_crash_is_not_shown_as_a_reward_of_zero():
    assert trial_lines(tried(grade=Grade(crash="no such tool")))[0].startswith("no reward")


def test_merged_findings_keep_the_counterexample_and_the_graver_severity():
    proved = tried(witness="replay", severity="error", weight=0.95)
    (merged,) = merge_findings([proved, CLAIM])
    assert (merged.witness, merged.confirmed_by, merged.severity) == ("checks", ("replay",), "error")
    assert merged.counterexample == proved.counterexample


def test_a_refutation_outranks_another_witness_but_not_a_counterexample():
    refuted = tried(witness="replay", refuted=True)
    (left,) = merge_findings(settle_refuted([CLAIM, refuted]))
    assert (left.refuted, left.severity, left.weight) == (True, "note", 0)
    assert merge_findings(settle_refuted([refuted, tried(PAY)])) == [tried(PAY)]


@pytest.fixture
def testify(monkeypatch):
    """Have a first witness report a finding on a demo task that has no other, and give that task's id."""
    clean = next(task.id for task in audit(DEMO).tasks if not task.findings)

    def install(finding):
        def hear(cases, earlier, options):
            return witness.Testimony(findings={case: [finding] for case in cases if case.task.id == clean})

        monkeypatch.setattr("auditor.pipeline.WITNESSES", [witness.Witness(hear, tuple), *WITNESSES])
        return clean

    return install


def test_every_full_view_shows_the_attempt_and_its_reward(testify, cli, tmp_path):
    task = testify(tried(Action("quit"), severity="error", weight=0.95))
    gated = ("check", DEMO, "--task", task, "--format")
    for command in (("show", DEMO, task), (*gated, "text"), (*gated, "markdown")):
        shown = cli(*command).out
        assert "reward 0 for an attempt that" in shown and "adds quit()" in shown
    (row,) = csv.DictReader(io.StringIO(cli(*gated, "csv").out))
    assert row["counterexample"].startswith("reward 0 for an attempt that adds quit()")
    report = audit(DEMO)
    (tmp_path / "report.json").write_text(report.to_json(), encoding="utf-8")
    assert Report.load(tmp_path / "report.json").task(task) == report.task(task)


def test_a_refuted_claim_is_a_note_that_nothing_builds_on(testify, cli):
    before = audit(DEMO)
    task = testify(tried(check="inaction-passes", severity="error", weight=0.95, refuted=True))
    told = []

    def judge(cases, findings):
        told.extend(finding for case in cases for finding in findings[case])
        return [witness.Verdict() for _ in cases]

    judge.name, judge.version = "own", "1"
    report = audit(DEMO, tasks=[task], judges=[judge])
    assert [finding.severity for finding in report.task(task).findings] == ["note"] and not told
    assert report.task(task).risk == report.summary.do_nothing == 0 and gate(report).passed
    assert report.task(task).by_judge["local"] == before.task(task).scores
    shown = cli("show", DEMO, task).out
    assert "refuted by the grader" in shown and "Mend it" not in shown


def test_a_lookup_that_is_left_out_counts_only_where_calls_are_graded():
    actions = (Action("get_order"), Action("cancel_order"))
    attempt = Counterexample.of(Attempt(actions[1:]), Grade())
    finding = Finding(check="c", severity="note", effect="none", message="", advice="", counterexample=attempt)

    def lines(basis):
        return trial_lines(explained(finding, Criteria(actions, basis=basis), actions[1].__eq__))[1:]

    assert lines({"DB"}) == ["is the expected outcome itself"]
    assert lines({"ACTION"}) == ["leaves out action 1, get_order()"]
