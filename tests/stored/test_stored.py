"""What a release has stored opens whole in every later one. Add a folder for a new version; never edit an old one."""

import json
import shutil
import sqlite3
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from auditor import AuditError, Report, audit, gate
from auditor.benchmark.values import dig, leaves
from auditor.guidelines.model import Guidelines
from auditor.judges.recorded import read_verdicts
from auditor.llm.cache import Cache
from auditor.release.decisions import read_decisions
from auditor.release.settings import read_settings
from auditor.rules.pack import read_pack

V1 = Path(__file__).parent / "v1"


def lost(stored, opened):
    """The places whose values did not survive opening."""
    return [path for path, value in leaves(stored) if dig(opened, path) != value]


@pytest.mark.parametrize(
    ("name", "read"),
    [("report.json", Report.load), ("replayed-report.json", Report.load), ("guidelines.json", Guidelines.load)],
)
def test_json_opens_whole(name, read):
    assert lost(json.loads((V1 / name).read_bytes()), read(V1 / name).model_dump(mode="json")) == []


def test_a_rule_pack_opens_whole():
    stored = tomllib.loads((V1 / "rules.toml").read_text(encoding="utf-8"))
    assert lost(stored, read_pack(V1 / "rules.toml").model_dump(mode="json")) == []


def test_a_stored_baseline_and_dismissal_still_match_their_findings():
    report = audit("demo", tasks=["book-mountain-trail"])
    assert not gate(report).passed
    assert gate(report, baseline=V1 / "report.json").passed
    assert gate(report, decisions=V1 / "decisions.csv").passed


def test_stored_verdicts_still_match_their_task():
    [task] = audit("demo", tasks=["add-panniers"], verdicts=[V1 / "verdicts.json"]).tasks
    assert task.scores["clarity"] == 4 and task.reasoning == {"offline/model": "Two cards are valid."}


def test_a_baseline_of_the_whole_demo_still_accepts_what_it_held():
    baseline, report = V1 / "replayed-report.json", audit("demo", replay=sys.executable)
    held = {(task and task.id, f.check) for task, f in Report.load(baseline).all_findings() if f.severity != "note"}

    def failing(**options):
        return held & {(e.task, e.finding.check) for e in gate(report, fail_on="warning", **options).failing}

    assert len(failing()) > 10 and failing(baseline=baseline) == set()


def test_stored_verdicts_keep_their_findings_on_every_task():
    report = audit("demo", verdicts=[V1 / "demo-verdicts.json"])
    assert not report.incomplete and {task.scores["fit"] for task in report.tasks} == {4}
    assert all(any(finding.witness == "openai/m" for finding in task.findings) for task in report.tasks)


def test_settings_open():
    settings = read_settings(V1 / "audit.toml")
    assert (settings.fail_on, settings.baseline, settings.min) == ("warning", V1 / "report.json", {"coverage": 0.5})


def test_the_cache_keeps_its_answers_and_open_batches(tmp_path):
    with closing(Cache(Path(shutil.copy(V1 / "answers.sqlite", tmp_path)), "")) as cache:
        assert json.loads(cache.get("a" * 64))["claim_stands"] is True
        assert cache.batches("openai/model") == {"batch_1": ["b" * 64]}


@pytest.mark.parametrize(
    ("name", "old", "new", "read"),
    [
        ("report.json", '"format_version": 1', '"format_version": 99', Report.load),
        ("guidelines.json", '"format_version": 1', '"format_version": 99', Guidelines.load),
        ("verdicts.json", '"format_version": 1', '"format_version": 99', lambda file: read_verdicts([file])),
        ("rules.toml", "format_version = 1", "format_version = 99", read_pack),
        ("audit.toml", "format_version = 1", "format_version = 99", read_settings),
        ("decisions.csv", ',"1"', ',"99"', lambda file: read_decisions([file])),
    ],
)
def test_a_newer_file_asks_for_an_upgrade(tmp_path, name, old, new, read):
    (tmp_path / name).write_bytes((V1 / name).read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(AuditError, match=r"version 99.*Upgrade"):
        read(tmp_path / name)


def test_a_newer_cache_asks_for_an_upgrade(tmp_path):
    file = Path(shutil.copy(V1 / "answers.sqlite", tmp_path))
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(AuditError, match=r"version 99.*Upgrade"):
        Cache(file, "")
