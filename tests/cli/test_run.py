import json
import os
import re
import subprocess
import sys

import pytest
from support import DEMO, ROOT, audited

from auditor import AuditError, Report, audit


def test_the_json_has_the_keys_that_scripts_rely_on(cli):
    result = cli("run", "demo", "--format", "json")
    report = result.json
    assert (result.status, result.err) == (0, "")
    assert (report["format_version"], report["source"], report["judges"]) == (1, "demo", ["local"])
    assert list(report["metrics"]) == ["fit", "policy", "complexity", "coverage"]
    assert report["by_judge"] == {"local": report["metrics"]} and isinstance(report["findings"], list)
    for task in report["tasks"]:
        assert task["flagged"] == (task["risk"] >= 0.5) and isinstance(task["id"], str)
        assert list(task["scores"]) == ["fit", "policy", "complexity"]
        assert task["not_assessed"].keys() == {name for name, score in task["scores"].items() if score is None}
    findings = [finding for task in report["tasks"] for finding in task["findings"]]
    assert findings
    for finding in findings:
        assert finding.keys() >= {"check", "severity", "effect", "message", "advice", "evidence"}
        assert finding["evidence"] and all(list(one) == ["source", "at", "text"] for one in finding["evidence"])


def test_python_the_json_and_the_file_agree(cli, tmp_path):
    result = cli("run", "demo", "--format", "json", "--out", tmp_path / "new")
    file = tmp_path / "new" / "report.json"
    assert result.json == json.loads(file.read_bytes()) == audit("demo").model_dump(mode="json")
    assert Report.load(file) == audit("demo") and str(file) in result.err


def test_the_report_is_the_same_in_another_process_and_an_ascii_terminal():
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "auditor", "run", "demo", "--format", "json"]
    output = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, check=True).stdout
    assert json.loads(output) == audited("demo").model_dump(mode="json")


def test_nothing_is_written_without_out(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("run", "demo").status == 0 and list(tmp_path.iterdir()) == []


def test_out_must_be_a_folder(cli, tmp_path):
    (tmp_path / "file").write_text("kept")
    result = cli("run", "demo", "--out", tmp_path / "file")
    assert result.status == 2 and "is a file, not a folder" in result.err


def test_a_report_from_a_newer_release_is_refused(tmp_path):
    (tmp_path / "report.json").write_text('{"format_version": 99}')
    with pytest.raises(AuditError, match="format version 99"):
        Report.load(tmp_path / "report.json")


def test_a_task_alone_is_reported_as_in_the_whole_set(cli):
    whole = audited("demo")
    chosen = [task for task in whole.tasks if task.flagged][:2]
    result = cli("run", "demo", "--task", chosen[1].id, "--task", chosen[0].id, "--format", "json")
    assert result.json["tasks"] == [task.model_dump(mode="json") for task in chosen]


def test_split(cli):
    wanted = json.loads((DEMO / "split_tasks.json").read_bytes())["test"]
    report = cli("run", "demo", "--split", "test", "--format", "json").json
    assert sorted(task["id"] for task in report["tasks"]) == sorted(wanted)
    assert report["summary"]["tasks"] == len(wanted)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--task", "absent", "no task 'absent'"),
        ("--split", "absent", "Its splits: "),
        ("--coverage-k", "0", "--coverage-k"),
    ],
)
def test_bad_options_exit_2(cli, option, value, message):
    result = cli("run", "demo", option, value)
    assert (result.status, result.out) == (2, "") and message in result.err


def test_all_lists_every_finding_and_gap(cli):
    report, out = audited("demo"), cli("run", "demo", "--all").out
    assert all(finding.message in out for task in report.tasks for finding in task.findings)
    assert all(item in out for item in (*report.policy.unexercised, *report.policy.without_rule))


def test_the_policy_line_gives_the_counts_behind_the_coverage(cli):
    report = audited("demo")
    line = (
        r"(\d+) policy items: ~(\d+) covered \(in 3\+ tasks\), ~(\d+) in fewer, ~(\d+) in no task\. Rules decide (\d+)"
    )
    total, covered, fewer, none, ruled = map(int, re.search(line, " ".join(cli("run", "demo").out.split())).groups())
    assert covered + fewer + none == total and round(covered / total, 3) == report.metrics["coverage"]
    assert (none, ruled) == (len(report.policy.unexercised), sum(bool(item.rules) for item in report.policy.items))
