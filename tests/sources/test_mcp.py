"""LiveMCPBench and MCP-Atlas: their tasks, grades, checks and runs."""

import csv
import json

import pytest
from mcp_sets import CLAIMS, atlas, atlas_row, live, trajectory
from support import found

from auditor import audit
from auditor.benchmark import Attempt, Edit
from auditor.sources import format_named, grade, load


def findings(file, check):
    return [(f.severity, f.effect, f.message) for f in found(audit(file).tasks[0], check)]


@pytest.mark.parametrize(
    ("name", "file"), [("mcp-atlas", "sample_tasks.csv"), ("livemcpbench", "all_annotations.json")]
)
def test_the_real_sets_keep_the_ids_and_fingerprints_of_a_table(data, name, file):
    own = load(data / name / file).tasks
    plain = load(data / name / file, columns={"id": "TASK" if name == "mcp-atlas" else "task_id"}).tasks
    assert ({t.format for t in own}, {t.format for t in plain}) == ({name}, {"table"})
    assert [(t.id, t.fingerprint) for t in own] == [(t.id, t.fingerprint) for t in plain]


@pytest.mark.parametrize(
    ("said", "scores", "reward"),
    [
        ((), [1, 1, 1, 1], 0),
        (("ERROR: timeout",), [], 0),
        (("Here.",), [], None),
        (("Here.",), [1, 1, 1, 0], 1),
        (("Here.",), [1, 1, 0.5, 0], 0),
        (("Here.",), [1, 1, 1], 1),
        (("Here.",), [0, 0], 0),
        (("Here.",), [0, 1], None),
    ],
)
def test_coverage_passes_from_three_quarters(tmp_path, said, scores, reward):
    (task,) = load(atlas(tmp_path)).tasks
    assert grade(task, Attempt(said=said, scores=dict(zip(CLAIMS, scores, strict=False)))).reward == reward


@pytest.mark.parametrize(
    ("claims", "read"),
    [
        ("['It is old.', 'f(x=1) is 2']", ("It is old.", "f(x=1) is 2")),
        ("It is old; it is long", ("It is old", "it is long")),
        ('["It is old.", "42"]', ("It is old.",)),
    ],
)
def test_claims_are_parted_as_the_scorer_parts_them(tmp_path, claims, read):
    (task,) = load(atlas(tmp_path, GTFA_CLAIMS=claims)).tasks
    assert (format_named(task.format).statements(task), task.criteria.actions, task.malformed) == (read, (), None)


def test_one_claim_of_a_cell_is_edited(tmp_path):
    file = atlas(tmp_path)
    (task,), kind = load(file).tasks, format_named("mcp-atlas")
    second, last = (kind.locate(task, f"statement {n}", ()) for n in (2, 4))
    assert kind.lines([second]) == {second: 2}
    file.write_bytes(kind.edit(file, [Edit("set", second, 'It is "new".'), Edit("remove", last)]))
    (edited,) = load(file).tasks
    assert edited.criteria.statements == (CLAIMS[0], 'It is "new".', CLAIMS[2])
    assert edited.reference == task.reference


def test_the_steps_are_edited(tmp_path):
    file = live(tmp_path)
    (task,), kind = load(file).tasks, format_named("livemcpbench")
    file.write_bytes(kind.edit(file, [Edit("set", kind.locate(task, "statement 1", ()), "1. Look.")]))
    assert load(file).tasks[0].criteria.statements == ("1. Look.",)


@pytest.mark.parametrize("write", [atlas, live])
def test_a_sound_task_has_no_finding_and_is_not_called_assessed(tmp_path, write):
    report = audit(write(tmp_path))
    assert (report.tasks[0].findings, report.tasks[0].assessed) == ([], False)
    assert [finding.subject for finding in report.findings] == ["prose"]


@pytest.mark.parametrize(
    ("cells", "check", "expected"),
    [
        ({"ENABLED_TOOLS": "maps_route"}, "reference-call", ("warning", "fails-correct", "does not enable")),
        ({"TRAJECTORY": trajectory("Error: no key")}, "reference-call", ("warning", "fails-correct", "No later call")),
        ({"TRAJECTORY": trajectory('{"error": "busy"}', "Fine.")}, "reference-call", ("note", "none", "A later call")),
        ({"TRAJECTORY": trajectory("Fine.")[:50]}, "reference-call", ("warning", "none", "cannot be read")),
        ({"GTFA_CLAIMS": "[]"}, "misread-statement", ("warning", "none", "gets no score")),
        ({"GTFA_CLAIMS": '["It is old.", "42"]'}, "misread-statement", ("warning", "passes-wrong", "drops")),
        ({"GTFA_CLAIMS": '["It is old.", "it is old."]'}, "misread-statement", ("warning", "none", "2 times")),
        ({"GTFA_CLAIMS": '["It is "old".", "Long."]'}, "misread-statement", ("warning", "none", "cannot be parsed")),
    ],
)
def test_a_planted_defect_is_the_only_finding(tmp_path, cells, check, expected):
    (finding,) = audit(atlas(tmp_path, **cells)).tasks[0].findings
    assert (finding.check, finding.severity, finding.effect) == (check, *expected[:2])
    assert expected[2] in finding.message


@pytest.mark.parametrize("cells", [{"ENABLED_TOOLS": "[]"}, {"TRAJECTORY": trajectory("Error bars are lines.")}])
def test_what_only_looks_like_a_defect(tmp_path, cells):
    assert findings(atlas(tmp_path, **cells), "reference-call") == []


def test_a_recorded_call_is_held_to_its_schema(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps([{"name": "maps_find", "inputSchema": {"properties": {"at": {}}}}]))
    ((severity, effect, message),) = findings(atlas(tmp_path), "reference-call")
    assert (severity, effect, "passes name" in message) == ("warning", "none", True)


def test_faults_in_the_authors_notes_fail_no_agent(tmp_path):
    report = audit(live(tmp_path, answer="412 m", Tools="1. find\n2. finds"))
    assert {(f.check, f.effect) for f in report.tasks[0].findings} == {
        ("miscounted", "none"),
        ("unlisted-tool", "none"),
        ("misread-statement", "passes-wrong"),
    }


def test_show_has_the_tools_by_server_and_the_recorded_results(tmp_path, cli):
    shown = cli("show", atlas(tmp_path), "t1").out
    assert all(text in shown for text in ("enabled: maps", "maps_find(name=Old Bridge)", "412 m long"))
    assert "find (maps)" in cli("show", live(tmp_path), "t1").out


def scored(folder, *trials):
    rows = []
    for scores in trials:
        details = json.dumps({"per_claim": [{"claim": "Reworded.", "score": score} for score in scores]})
        own = {"trajectory": "[]", "raw_conversation_history": trajectory("Fine."), "response": "It is stone."}
        rows.append(
            atlas_row() | own | {"coverage_score": sum(scores) / 4 if scores else "", "coverage_details_json": details}
        )
    with (folder / "scored_m.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "scored_m.csv"


def test_scored_rows_are_trials_and_are_regraded_on_the_claims_that_remain(tmp_path, cli):
    run = scored(tmp_path, [1, 1, 1, 0], [1, 1, 0, 0], [])
    (task,) = cli("runs", run, "--format", "json").json["tasks"]
    assert (task["id"], task["trials"], task["passes"]) == ("t1", 2, 1)
    assert cli("run", atlas(tmp_path), "--runs", run, "--format", "json").json["tasks"][0]["runs"]["passes"] == 1
    for claims, rewards in [(CLAIMS, [1, 0]), (CLAIMS[:2], [1, 1]), ([CLAIMS[0], "It is new."], [None, None])]:
        result = cli("regrade", atlas(tmp_path, GTFA_CLAIMS=json.dumps(claims)), "--runs", run, "--format", "json")
        assert [(trial["reward"], trial["cause"]) for trial in result.json["trials"]] == [(r, None) for r in rewards]


def test_completions_that_were_not_scored_say_so(tmp_path, cli):
    (tmp_path / "out.csv").write_text("task_id,raw_conversation_history,response\nt1,[],Stone.\n")
    result = cli("runs", tmp_path / "out.csv")
    assert (result.status, "scored_" in result.err) == (2, True)


def test_a_failure_that_the_evaluator_recorded_as_a_pass(tmp_path, cli):
    entry = {"task_id": "t1", "judge_reason": "", "reward": 1, "messages": [{"role": "assistant", "content": "No."}]}
    verdicts = ['Not done successfully.\nStatus: "failure"', 'No failure.\nStatus: "success"', "success"]
    (tmp_path / "run.json").write_text(json.dumps([entry | {"judge": v, "trial": n} for n, v in enumerate(verdicts)]))
    trials = cli("regrade", live(tmp_path), "--runs", tmp_path / "run.json", "--format", "json").json["trials"]
    assert [(trial["cause"], trial["corrected"]) for trial in trials] == [("grader", 0), (None, 1), (None, 1)]
