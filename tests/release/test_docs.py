"""The examples in docs/ci.md, run in a project that is laid out as they say."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT


def examples(language):
    text = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def project(baseline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("audit.toml").write_text(examples("toml")[0])
    Path("decisions.csv").write_text("task_id,broken,task_fingerprint\n")


def pytest_example():
    names = {}
    exec(examples("python")[0], names)
    return names["test_no_task_is_newly_broken"]


def test_the_pytest_example_passes(project, tasks, version):
    version(tasks.values())
    assert pytest_example()() is None


def test_the_pytest_example_names_a_newly_broken_task(project, broken, version):
    version(broken.values())
    with pytest.raises(AssertionError, match=r"cancel-early: .*R9999"):
        pytest_example()()


def test_the_github_job_fails_and_leaves_what_it_uploads(project, broken, version):
    version(broken.values())
    steps = yaml.safe_load(examples("yaml")[0])["jobs"]["audit"]["steps"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "summary.md"}
    commands = [step["run"] for step in steps if step.get("run", "").startswith("audit ")]
    assert [subprocess.run(["bash", "-ec", command], env=env).returncode for command in commands] == [1, 0]
    page, sarif = Path(steps[-2]["with"]["path"], "report.html"), Path(steps[-1]["with"]["sarif_file"])
    assert all("R9999" in file.read_text(encoding="utf-8") for file in (Path("summary.md"), page, sarif))


def test_the_github_job_may_upload_from_a_private_repository():
    permissions = yaml.safe_load(examples("yaml")[0])["permissions"]
    assert permissions == {"actions": "read", "contents": "read", "security-events": "write"}


def test_the_pre_commit_entry_names_a_hook_that_runs(cli, project, tasks, version):
    version(tasks.values())
    (wanted,) = yaml.safe_load(examples("yaml")[1])["repos"][0]["hooks"]
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    assert hook["id"] == wanted["id"] and re.search(hook["files"], "benchmark/tasks.json")
    assert cli(*shlex.split(hook["entry"])[1:]).status == 0
