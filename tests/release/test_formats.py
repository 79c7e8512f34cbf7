import csv
import io
import json
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from markdown_it import MarkdownIt
from support import DEMO, audited, provided

from auditor.report.markdown import as_markdown

MARKUP = "=1+1 | <b>x</b> [a](b) `c` **d** {0} @someone #12 www.example.com \x1b[31m"


@pytest.fixture
def sarif_schema():
    return json.loads(Path(provided("AUDIT_TEST_SARIF_SCHEMA", "sarif")).read_bytes())


@pytest.fixture
def marked_up(broken, version):
    broken["cancel-early"]["evaluation_criteria"]["actions"][-1]["arguments"]["rental_id"] = MARKUP
    return version([broken["cancel-early"] | {"id": MARKUP}])


def places(cli, source):
    """For each task with a finding, the file that SARIF names and its text from the line that SARIF names."""
    found = {}
    for result in cli("check", source, "--format", "sarif").json["runs"][0]["results"]:
        place = result["locations"][0]["physicalLocation"]
        uri = place["artifactLocation"]["uri"]
        lines = Path(unquote(uri)).read_text(encoding="utf-8").splitlines()
        found[result["properties"]["task"]] = uri, "\n".join(lines[place["region"]["startLine"] - 1 :])
    return found


@pytest.mark.parametrize(
    "command", [["run"], ["check", "--min", "clarity=5"], ["check", "--task", "swap-bike"]], ids=" ".join
)
def test_sarif_is_valid(cli, sarif_schema, command):
    log = cli(*command, "demo", "--format", "sarif").json
    jsonschema.validate(log, sarif_schema)
    run = log["runs"][0]
    assert {result["ruleId"] for result in run["results"]} == {rule["id"] for rule in run["tool"]["driver"]["rules"]}


def test_github_can_tell_alerts_apart_and_follow_them_when_tasks_move(cli, tasks, version):
    def fingerprints(listed):
        results = cli("run", version(listed), "--format", "sarif").json["runs"][0]["results"]
        assert all(result["partialFingerprints"]["audit/v1"] for result in results)
        return sorted(result["partialFingerprints"]["primaryLocationLineHash"] for result in results)

    listed = list(tasks.values())
    assert len(fingerprints(listed)) > 4 and fingerprints(listed) == fingerprints(listed[::-1])
    twice = fingerprints(listed * 2)
    assert len(set(twice)) == len(twice)


def test_sarif_lines_in_a_list_of_tasks(cli, tasks, version, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = places(cli, version(tasks.values(), "my tasks"))
    assert len(found) > 4
    for name, (uri, text) in found.items():
        assert uri == "my%20tasks/tasks.json"
        lines = Path(unquote(uri)).read_text(encoding="utf-8").splitlines()
        above = "\n".join(lines[: len(lines) - len(text.splitlines()) + 2])
        assert re.findall(r'(?m)^    "id": "(.*)"', above)[-1] == name


def test_sarif_lines_with_one_file_for_each_task(cli, tasks, version, tmp_path, monkeypatch):
    monkeypatch.chdir(version([]))
    Path("tasks.json").unlink()
    Path("tasks").mkdir()
    for number, name in enumerate(["cancel-early", "new-phone"]):
        Path(f"tasks/task_{number}.json").write_text("\n" + json.dumps(tasks[name], indent=2))
    uri, text = places(cli, ".")["new-phone"]
    assert uri == "tasks/task_1.json" and text.split()[:3] == ["{", '"action_id":', '"new-phone_1",']


def test_sarif_lines_in_a_table(cli, version, monkeypatch):
    monkeypatch.chdir(version([]))
    Path("tasks.json").unlink()
    Path("tasks.csv").write_text(
        "id,scenario,expected\n"
        'a,"Ask about\nopening hours.",The agent answers.\n'
        "b,Cancel your rental.,\"cancel_rental(rental_id='R9999', reason='plans_changed')\"\n"
    )
    uri, text = places(cli, "tasks.csv")["b"]
    assert uri == "tasks.csv" and text.startswith("b,Cancel")


def test_sarif_text_holds_no_link_or_placeholder(cli, marked_up):
    text = cli("check", marked_up, "--format", "sarif").json["runs"][0]["results"][0]["message"]["text"]
    assert r"\[a\](b)" in text and "{{0}}" in text


def test_markdown_keeps_text_as_text(cli, marked_up):
    out = cli("check", marked_up, "--format", "markdown").out
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(out)
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text"}
    assert any(span.content.startswith("=1+1 | <b>x</b> [a](b) `c` **d**") for span in spans)
    assert not re.search(r"@someone|#12|www\.example|\x1b", out)


def test_markdown_fits_in_a_comment():
    report = audited(DEMO).model_copy(deep=True)
    task = report.task("new-phone")
    task.findings = [task.findings[0].model_copy(update={"message": f"{n} {'<' * 2000}"}) for n in range(500)]
    text = as_markdown(report)
    assert len(text) < 65_536 and text.endswith("more are in the full report.\n")


def test_csv_holds_no_formula_or_escape_code(cli, marked_up):
    out = cli("check", marked_up, "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert rows[0]["task_id"].startswith("'=1+1 |") and "\x1b" not in out


def test_the_terminal_shows_markup_as_text(cli, marked_up):
    for out in (cli("check", marked_up).out, cli("diff", "demo", marked_up).out):
        assert "<b>x</b> [a](b)" in out and "\x1b" not in out


@pytest.mark.parametrize("format", ["sarif", "markdown", "csv"])
def test_every_format_names_only_what_fails_and_why(cli, broken, version, baseline, format):
    out = cli("check", version(broken.values()), "--baseline", baseline, "--min", "fit=10", "--format", format).out
    assert "cancel-early" in out and "below the minimum" in out and "new-phone" not in out
