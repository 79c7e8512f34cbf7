import json
import os
import re
import subprocess
import sys

import pytest
from support import ROOT, task, write_benchmark

import auditor

CHECK = "left-placeholder"


@pytest.fixture
def quiz(example):
    return example / "rivers.quiz.toml"


def checks_of(report, task_id):
    return [f["check"] for one in report["tasks"] if one["id"] == task_id for f in one["findings"]]


def test_the_manual_shows_the_example_as_it_is(example):
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("\n## Plug-ins\n")[2]
    modules = {file.stem: file.read_text(encoding="utf-8") for file in example.glob("audit_example/*.py")}
    assert re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL) == [
        modules[name] for name in ("placeholder", "quiz", "hedges")
    ]
    [entry_points] = re.findall(r"^```toml\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert (example / "pyproject.toml").read_text(encoding="utf-8").endswith(entry_points)
    assert not any("auditor." in code for code in modules.values()), "only names that `auditor` exports"


def test_the_check_reaches_every_output_and_obeys_the_settings(cli, quiz, tmp_path):
    [result] = cli("check", quiz, "--format", "sarif").json["runs"][0]["results"]
    assert result["ruleId"] == CHECK
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith(quiz.name)
    assert (cli("check", quiz).status, cli("check", quiz, "--ignore", CHECK).status) == (1, 0)
    (settings := tmp_path / "audit.toml").write_text(f'[checks]\n{CHECK} = "warning"\n')
    assert cli("check", quiz, "--config", settings).status == 0
    assert cli("check", quiz, "--config", settings, "--fail-on", "warning", "--ignore", "described-answer").status == 1


def test_the_check_speaks_when_the_other_checks_are_spread_over_workers(example, tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.witnesses.checks._LEAST_SPREAD", 1)
    monkeypatch.setattr("auditor.workers.processes", lambda: 2)
    report = auditor.audit(write_benchmark(tmp_path, [task(f"Ask {{{{x}}}} {n}.", id=str(n)) for n in range(30)]))
    assert all(one.findings[0].check == CHECK for one in report.tasks) and not report.incomplete


def test_the_judge_is_chosen_by_name(cli, quiz):
    report = cli("run", quiz, "--judge", "hedges", "--format", "json").json
    assert report["judges"] == ["local", "hedges"]
    assert [one["scores"]["clarity"] for one in report["tasks"]] == [10, 10, 7]
    assert auditor.audit(quiz, judges=["hedges"]).metrics == report["metrics"]
    assert cli("run", quiz, "--format", "json").json["judges"] == ["local"]
    refused = cli("generate", "demo", "--judge", "hedges")
    assert refused.status == 2 and "needs a model" in refused.err


def test_the_format_grades_its_own_tasks(quiz):
    vienna = auditor.load(quiz).tasks[0]
    rewards = [auditor.grade(vienna, auditor.Attempt(said=(words,))).reward for words in ("The DANUBE.", "The Inn.")]
    assert rewards == [1, 0]


def test_a_finding_is_not_fixed_by_switching_its_plug_in_off(cli, example, tmp_path, monkeypatch):
    folder = write_benchmark(tmp_path / "set", [task("Book {{hotel}}.")])
    cli("run", folder, "--out", tmp_path)
    monkeypatch.setenv("AUDIT_SKIP_PLUGINS", CHECK)
    findings = cli("diff", tmp_path / "report.json", folder, "--format", "json").json["findings"]
    assert not findings["fixed"] and [entry["check"] for entry in findings["unchecked"]] == [CHECK]


@pytest.mark.install
def test_installed_from_wheels_outside_the_checkout(tmp_path):
    wheels, site = tmp_path / "wheels", tmp_path / "site"
    environment = {name: value for name, value in os.environ.items() if name != "AUDIT_SKIP_PLUGINS"}

    def python(*words, cwd=tmp_path):
        done = {"capture_output": True, "encoding": "utf-8", "env": environment | {"PYTHONPATH": str(site)}}
        return subprocess.run([sys.executable, *map(str, words)], cwd=cwd, **done)

    for project in (ROOT, ROOT / "examples/plugin"):
        python("-m", "hatchling", "build", "-t", "wheel", "-d", wheels, cwd=project).check_returncode()
    offline = ("--no-index", "--no-deps", "--no-compile")
    python("-m", "pip", "install", *offline, "--target", site, *wheels.iterdir()).check_returncode()
    assert python("-c", "import auditor; print(auditor.__file__)").stdout.startswith(str(site))

    listed = json.loads(python("-m", "auditor", "list", "--format", "json").stdout)
    assert [check["package"] for check in listed["checks"] if check["id"] == CHECK] == ["audit-example"]
    assert "demo" in [entry["name"] for entry in listed["catalog"]]
    gated = python("-m", "auditor", "check", ROOT / "examples/plugin/rivers.quiz.toml", "--format", "json")
    report = json.loads(gated.stdout)
    assert CHECK in checks_of(report, "cairo")
    assert gated.returncode == 1 and [entry["finding"]["check"] for entry in report["gate"]["failing"]] == [CHECK]
