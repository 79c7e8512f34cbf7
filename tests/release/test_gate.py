import copy
import re

import pytest
from support import DEMO, audited, read_tasks, with_tasks

from auditor import AuditError, audit, gate


def failing(verdict):
    return {entry.task for entry in verdict.failing}


def decide(file, task_id, broken="no", findings=""):
    fingerprint = audited(DEMO).task(task_id).fingerprint
    file.write_text(f"task_id,broken,task_fingerprint,findings\n{task_id},{broken},{fingerprint},{findings}\n")
    return file


def test_retail_fails_passes_its_own_baseline_and_names_only_the_newly_broken_task(cli, data, tmp_path):
    assert cli("check", "tau3/retail", "--out", tmp_path).status == 1
    assert cli("check", "tau3/retail", "--baseline", tmp_path / "report.json").status == 0

    tasks = read_tasks(data / "tau3/retail")
    tasks[0]["evaluation_criteria"]["actions"][-1]["arguments"]["order_id"] = "#W0000001"
    folder = with_tasks(data / "tau3/retail", tmp_path / "next", tasks)
    result = cli("check", folder, "--baseline", tmp_path / "report.json")
    assert result.status == 1
    assert set(re.findall(r"^Tasks? (.*)$", result.out, re.MULTILINE)) == {"0"}
    assert "in 1 task: 0." in result.out and "105" not in result.out


@pytest.mark.parametrize(
    ("task", "flags", "status"),
    [
        ("new-phone", [], 1),
        ("add-panniers", [], 0),
        ("add-panniers", ["--fail-on", "warning"], 1),
        ("cancel-early", ["--fail-on", "warning"], 0),
        ("cancel-early", ["--fail-on", "note"], 2),
    ],
)
def test_fail_on(cli, task, flags, status):
    assert cli("check", "demo", "--task", task, *flags).status == status


def test_a_baseline_survives_reordering_and_renumbering(tasks, version, baseline):
    ids = list(tasks)
    folder = version(task | {"id": name} for task, name in zip(reversed(tasks.values()), ids, strict=True))
    (folder / "split_tasks.json").unlink()
    verdict = gate(audit(folder), fail_on="warning", baseline=baseline)
    assert verdict.passed and verdict.in_baseline > 8


def test_a_baseline_survives_an_edit_elsewhere_in_the_task(tasks, version, baseline):
    tasks["new-phone"]["user_scenario"]["persona"] = "In a hurry."
    assert gate(audit(version(tasks.values())), baseline=baseline).passed


def test_a_copy_of_a_known_broken_task_is_new(tasks, version, baseline):
    folder = version([*tasks.values(), tasks["new-phone"] | {"id": "copy"}])
    assert failing(gate(audit(folder), baseline=baseline)) == {"copy"}


def test_a_new_task_does_not_inherit_the_findings_of_the_id_it_takes(tasks, version, baseline):
    newcomer = copy.deepcopy(tasks["new-phone"])
    newcomer["user_scenario"]["persona"] = "In a hurry."
    tasks["new-phone"]["id"] = "moved"
    assert failing(gate(audit(version([*tasks.values(), newcomer])), baseline=baseline)) == {"new-phone"}


def test_a_warning_that_became_an_error_is_new():
    earlier = audited(DEMO).model_copy(deep=True)
    task = earlier.task("new-phone")
    task.findings = [finding.model_copy(update={"severity": "warning"}) for finding in task.findings]
    assert failing(gate(audited(DEMO), baseline=earlier)) == {"new-phone"}


def test_out_never_overwrites_the_baseline(cli, broken, version, baseline, tmp_path):
    kept = baseline.rename(tmp_path / "report.json")
    before = kept.read_bytes()
    result = cli("check", version(broken.values()), "--baseline", kept, "--out", tmp_path)
    assert (result.status, kept.read_bytes()) == (2, before)


def test_a_dismissal_follows_a_renumbered_task(tasks, version, tmp_path):
    tasks["new-phone"]["id"], tasks["cancel-early"]["id"] = "cancel-early", "new-phone"
    verdict = gate(audit(version(tasks.values())), decisions=decide(tmp_path / "d.csv", "new-phone"))
    assert (verdict.dismissed, verdict.lapsed) == (1, [])
    assert "cancel-early" not in failing(verdict)


def test_a_dismissal_lapses_when_its_task_changes(cli, tasks, version, tmp_path):
    flags = "--task", "new-phone", "--decisions", decide(tmp_path / "d.csv", "new-phone")
    assert cli("check", "demo", *flags).status == 0
    tasks["new-phone"]["user_scenario"]["persona"] = "In a hurry."
    result = cli("check", version(tasks.values()), *flags)
    assert result.status == 1 and "dismissals lapsed: new-phone" in result.out


def test_a_dismissal_covers_only_the_findings_that_were_seen(tmp_path):
    seen, *unseen = (f for f in audited(DEMO).task("cancel-work-trip").findings if f.severity != "note")
    file = decide(tmp_path / "d.csv", "cancel-work-trip", findings=seen.fingerprint)
    left = [
        entry.finding
        for entry in gate(audited(DEMO), fail_on="warning", decisions=file).failing
        if entry.task == "cancel-work-trip"
    ]
    assert left == unseen != []


def test_a_confirmation_overrides_a_dismissal(tmp_path):
    files = [decide(tmp_path / "a.csv", "new-phone"), decide(tmp_path / "b.csv", "new-phone", broken="yes")]
    assert "new-phone" in failing(gate(audited(DEMO), decisions=files))


def test_a_decision_needs_a_fingerprint(tmp_path):
    (tmp_path / "d.csv").write_text("task_id,broken,task_fingerprint\nnew-phone,no,\n")
    with pytest.raises(AuditError, match=r"line 2.*no task_fingerprint"):
        gate(audited(DEMO), decisions=tmp_path / "d.csv")


@pytest.mark.parametrize(
    ("minimum", "status", "says"),
    [
        ("coverage=0.5", 0, "Passed"),
        ("coverage=50%", 0, "Passed"),
        ("local:fit=5", 0, "Passed"),
        ("coverage=0.99", 1, "below the minimum of 0.99"),
        ("clarity=0", 1, "clarity was not assessed"),
        ("openai/other:fit=1", 1, "was not assessed"),
        ("coverage=70", 2, "write 0.7"),
        ("covrage=0.7", 2, "Did you mean 'coverage'?"),
        ("coverage", 2, "METRIC=VALUE"),
        ("fit=-inf", 2, "must be a number"),
    ],
)
def test_minimums(cli, baseline, minimum, status, says):
    result = cli("check", "demo", "--baseline", baseline, "--min", minimum)
    assert result.status == status and says in result.out + result.err


def test_a_null_metric_misses_even_a_minimum_of_zero(tasks, version):
    folder = version([tasks["cancel-early"]])
    (folder / "policy.md").unlink()
    verdict = gate(audit(folder), minimums={"coverage": 0})
    assert not verdict.passed and verdict.unmet == ["coverage was not assessed, and must be at least 0"]


@pytest.mark.parametrize(
    ("task", "flags", "status"),
    [("cancel-early", [], 3), ("cancel-early", ["--min", "fit=5"], 3), ("new-phone", [], 1)],
)
def test_an_incomplete_audit_never_passes_and_a_finding_wins(cli, tmp_path, task, flags, status):
    result = cli("check", "demo", "--task", task, "--export-requests", tmp_path / "requests.jsonl", *flags)
    assert result.status == status
    assert "Incomplete: " in result.out and ("Not passed" if status == 3 else "Failed") in result.out
