"""`--ignore` and `[checks]`."""

from dataclasses import dataclass, field

import pytest

from auditor import AuditError, audit, gate
from auditor.benchmark import Finding
from auditor.judges.verdict import Verdict


@dataclass
class Listener:
    name: str = "own/listener"
    version: str = "1"
    heard: dict = field(default_factory=dict)

    def __call__(self, cases, findings):
        self.heard = {f.check: f.severity for found in findings.values() for f in found}
        claim = Finding(check="model-loophole", severity="warning", effect="none", message="m", advice="a")
        return [Verdict(findings=(claim,)) for _ in cases]


def found(report, check):
    return [(task, finding) for task, finding in report.all_findings() if finding.check == check]


@pytest.fixture(scope="module")
def plain():
    return audit("demo")


@pytest.mark.parametrize(("level", "severities"), [("off", set()), ("note", {"note"})])
def test_risk_and_the_gate_follow_a_lowered_check(plain, level, severities):
    report = audit("demo", checks={"policy-rule": level})
    assert {finding.severity for _, finding in found(report, "policy-rule")} == severities
    assert report.summary.flagged < plain.summary.flagged and report.check_levels == {"policy-rule": level}
    assert "policy-rule" not in {entry.finding.check for entry in gate(report).failing}


def test_a_raised_check_fails_the_gate_and_is_no_better_proven_to_a_judge(plain):
    judge = Listener()
    report = audit(
        "demo", checks={"inaction-passes": "error", "unknown-id": "warning"}, ignore="policy-rule", judges=[judge]
    )
    assert "inaction-passes" in {entry.finding.check for entry in gate(report).failing}
    assert all(task.flagged for task, _ in found(report, "inaction-passes") if task)
    assert judge.heard["inaction-passes"] != "error" and judge.heard["unknown-id"] == "warning"
    assert "policy-rule" not in judge.heard


def test_a_judges_checks_can_be_switched_off():
    assert found(audit("demo", judges=[Listener()]), "model-loophole")
    assert not found(audit("demo", judges=[Listener()], ignore=["model-loophole"]), "model-loophole")


def test_the_cap_on_fit_follows(plain):
    task, _ = found(plain, "unknown-id")[0]
    assert audit("demo", ignore=["unknown-id"]).task(task.id).scores["fit"] > task.scores["fit"]


def test_the_share_that_doing_nothing_passes_stands(plain):
    assert audit("demo", ignore=["inaction-passes"]).summary.do_nothing == plain.summary.do_nothing > 0


def test_a_mistyped_id_gets_a_suggestion_and_a_retired_one_is_valid():
    with pytest.raises(AuditError, match="Did you mean 'unknown-id'"):
        audit("demo", ignore=["unkown-id"])
    assert audit("demo", ignore=["request-mismatch"]).check_levels == {"request-mismatch": "off"}


@pytest.mark.parametrize("command", [["run"], ["check"], ["check", "--format", "markdown"]])
def test_the_summary_says_what_was_switched_off(cli, command):
    shown = cli(*command, "demo", "--task", "new-phone", "--ignore", "unknown-id").out
    assert "Switched off: unknown-id." in shown.replace("\\", "")


@pytest.mark.parametrize("level", ["off", "note"])
def test_a_diff_does_not_call_a_silenced_finding_fixed(cli, plain, tmp_path, level):
    (tmp_path / "old.json").write_text(plain.to_json())
    (tmp_path / "new.json").write_text(audit("demo", checks={"unknown-id": level}).to_json())
    findings = cli("diff", tmp_path / "old.json", tmp_path / "new.json", "--format", "json").json["findings"]
    assert (findings["fixed"], {entry["check"] for entry in findings["unchecked"]}) == ([], {"unknown-id"})
