"""Small builders that many tests share."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

from auditor import audit

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
DEMO = ROOT / "datasets" / "demo"


def call(name, /, **arguments):
    return {"action_id": name, "name": name, "arguments": arguments}


def task(scenario, *actions, id="t", **criteria):
    """A task in the τ format."""
    return {
        "id": id,
        "user_scenario": {"instructions": scenario},
        "evaluation_criteria": {"actions": list(actions), **criteria},
    }


def write_benchmark(folder, tasks, db=None, policy=None, **files):
    """A τ folder. Other files are given by name, with `_` for the dot: `rules_toml="..."`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {"tasks_json": tasks, "db_json": db, "policy_md": policy, **files}.items():
        if content is not None:
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            (folder / ".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")
    return folder


def read_tasks(folder):
    return json.loads((folder / "tasks.json").read_bytes())


def with_tasks(source, folder, tasks):
    """A copy of the benchmark in `source` that has these tasks."""
    write_benchmark(folder, tasks)
    for file in source.iterdir():
        if file.is_file() and not (folder / file.name).exists():
            (folder / file.name).write_bytes(file.read_bytes())
    return folder


@cache
def audited(folder):
    """The report on a benchmark that no test changes."""
    return audit(folder)


def found(task_report, check):
    return [finding for finding in task_report.findings if finding.check == check]


def provided(variable, script):
    """The value of a variable that a script in .ci/ prints. Without it, the test is skipped."""
    return os.environ.get(variable) or pytest.skip(f"needs {variable}, which .ci/{script} prints")
