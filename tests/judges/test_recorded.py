"""verdicts.json, and replaying it with --verdicts."""

import json
import shlex

import pytest
from fake_vendor import REFUSAL, claim, judgement
from llm.shop import by_good, shop, unassessed


@pytest.fixture
def file(tmp_path):
    return tmp_path / "out" / "verdicts.json"


@pytest.fixture
def replay(cli, folder, file, monkeypatch, tmp_path):
    def run():
        monkeypatch.setenv("AUDIT_CACHE_DIR", str(tmp_path / "empty"))
        return cli("run", folder, "--verdicts", file, "--format", "json")

    return run


def test_saved_verdicts_give_the_same_report_after_the_prompts_change(judge, server, replay, file, monkeypatch):
    server.script(judgement(claim("the kettle"), clarity=4), on="kettle")
    live = judge("openai", "--out", file.parent)
    monkeypatch.setattr("auditor.judges.model._instructions", lambda name: "Other instructions.")
    again = replay()
    assert (again.status, again.json) == (0, live.json)
    assert by_good(again)["kettle"]["flagged"]
    assert judge("openai").json["prompt_versions"] != again.json["prompt_versions"]


def test_the_evidence_command_shows_a_judges_finding_or_says_what_it_lacks(cli, judge, server, folder, file):
    server.script(judgement(claim("the kettle")), on="kettle")
    lacking = "Add this run's judge options"
    assert lacking in judge("openai", "--format", "text").out
    for run in judge("openai", "--format", "text", "--out", file.parent), cli("run", folder, "--verdicts", file):
        command = run.out.split("Evidence: audit ")[1].splitlines()[0]
        assert cli(*shlex.split(command), "--format", "json").json["flagged"]
        assert lacking not in run.out


def test_a_task_that_failed_or_has_changed_has_no_verdict(judge, server, replay, file, folder):
    server.script(REFUSAL, on="rug")
    judge("openai", "--out", file.parent)
    shop(folder, said={"kettle": "You are in a hurry."})
    result = replay()
    assert (result.status, list(unassessed(result))) == (3, ["kettle", "rug"])


def test_a_judge_whose_verdicts_are_given_is_not_asked(judge, server, file, monkeypatch, tmp_path):
    live = judge("openai", "--out", file.parent)
    monkeypatch.setenv("AUDIT_CACHE_DIR", str(tmp_path / "empty"))
    assert (judge("openai", "--verdicts", file).json, len(server.calls)) == (live.json, 4)


@pytest.mark.parametrize(("data", "message"), [({"format_version": 9}, "Upgrade"), ([], "not a file of verdicts")])
def test_a_newer_or_foreign_file_is_refused(replay, file, data, message):
    file.parent.mkdir()
    file.write_text(json.dumps(data))
    result = replay()
    assert (result.status, message in result.err) == (2, True)


def test_a_verdict_lapses_when_a_record_that_it_read_changes(judge, replay, file, folder, cli, tmp_path):
    judge("openai", "--out", file.parent)
    shop(folder, shipped=["kettle"])
    assert unassessed(replay()) == {"kettle": "the records have changed since the verdict was given"}
    # Saving the verdicts again must not make the others rest on nothing.
    cli("run", folder, "--verdicts", file, "--out", file.parent)
    shop(folder, shipped=["rug"])
    assert "records have changed" in unassessed(replay())["rug"]
