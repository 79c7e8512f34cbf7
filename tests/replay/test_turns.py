"""Invented tasks on BFCL's own classes: what replay finds, what a judge sees and tries, and what a repair writes."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from support import found

from auditor import AuditError, audit, load
from auditor.benchmark import Action, Attempt
from auditor.judges.attempts import try_attempt
from auditor.judges.dossier import dossier
from auditor.judges.schema import CallEdit, OtherAttempt
from auditor.pipeline import examine, open_context
from auditor.repair.model import Unusable
from auditor.repair.rewrite_edits import edits_of
from auditor.repair.rewrite_schema import CallChange, Rewrite
from auditor.repair.verify_copy import repaired
from auditor.replay.hearing import on_tools
from auditor.sources import grade

NOTE = {"type": "file", "content": "Buy more green tea today.\nCall Bo."}
STATE = {"GorillaFileSystem": {"root": {"home": {"type": "directory", "contents": {"note.txt": NOTE}}}}}
FILES, CAR = ["GorillaFileSystem"], ["VehicleControlAPI"]
READ = ("Show me note.txt.", ["cat('note.txt')"])
# By id: the classes, each turn's words and calls, and further keys.
TASKS = {
    "sound": (
        FILES,
        [READ, ("Make a folder called trips.", ["mkdir(dir_name='trips')"])],
        {"excluded_function": ["cp"]},
    ),
    "waits": (FILES, [("Make a folder.", []), ("Call it trips.", ["mkdir('trips')"])], {}),
    "early": (
        FILES,
        [READ, ("Count its lines.", []), ("", ["wc('note.txt')"])],
        {"missed_function": {"2": ["cat", "wc"]}},
    ),
    "asked": (FILES, [("Delete gone.txt.", ["rm('gone.txt')"])], {}),
    "refused": (FILES, [("Delete the note.", ["rm('notes.txt')"])], {}),
    "absent": (FILES, [("Add 1 and 2.", ["add(a=1, b=2)"])], {}),
    "late": (FILES, [("Make a folder.", ["mkdir('zanzibar')"]), ("Is zanzibar there?", ["ls()"])], {}),
    "copy": (
        FILES,
        [READ, ("Write that to note.txt again.", ["echo('Buy more green tea today. Call Bo.', 'note.txt')"])],
        {},
    ),
    "prose": (FILES, [("Write a greeting to note.txt.", ["echo('Lovely morning, everyone', 'note.txt')"])], {}),
    "quoted": (FILES, [("Write 'See you at noon' to note.txt.", ["echo('See you at noon!', 'note.txt')"])], {}),
    "chance": (CAR, [("Speed and temperature?", ["get_current_speed()", "get_outside_temperature_from_google()"])], {}),
}


@pytest.fixture(scope="module")
def file(tmp_path_factory, bfcl_sets):
    folder = tmp_path_factory.mktemp("turns")
    shutil.copytree(bfcl_sets / "multi_turn_func_doc", folder / "multi_turn_func_doc")
    (folder / "possible_answer").mkdir()
    with (folder / "set.json").open("w") as questions, (folder / "possible_answer/set.json").open("w") as answers:
        for id, (classes, turns, more) in TASKS.items():
            said = [[{"role": "user", "content": words}] if words else [] for words, _ in turns]
            entry = {"id": id, "question": said, "initial_config": STATE, "involved_classes": classes, **more}
            print(json.dumps(entry), file=questions)
            print(json.dumps({"id": id, "ground_truth": [calls for _, calls in turns]}), file=answers)
    return folder / "set.json"


@pytest.fixture(scope="module")
def cases(file, bfcl):
    with on_tools(open_context(file).cases, bfcl, 60) as opened:
        yield {case.task.id: case for case in opened}


def test_what_replay_finds(cases):
    report = examine(list(cases.values())).report
    assert {task.id: {(f.check, f.weight) for f in task.findings if f.weight} for task in report.tasks} == {
        "sound": set(),
        "waits": {("ungraded-turn", 0.1)},
        "early": {("withheld-tool", 0.95)},
        "asked": {("replay-fails", 0.3)},
        "refused": {("replay-fails", 0.7)},
        "absent": {("replay-fails", 0.95)},
        "late": {("ungrounded-value", 0.7)},
        "copy": {("dictated-text", 0.7)},
        "prose": {("free-text-state", 0.7)},
        "quoted": {("dictated-text", 0.7)},
        "chance": {("lookups-pass", 0.1), ("unrepeatable-state", 0.3)},
    }
    tasks = {task.id: task for task in report.tasks}
    assert "only in turn 2" in found(tasks["late"], "ungrounded-value")[0].message
    assert found(tasks["waits"], "ungraded-turn")[0].counterexample.difference == (
        "adds mkdir(dir_name=trips) in turn 1",
    )


def test_a_task_offers_its_classes_functions_and_the_held_back_ones_from_their_turn(cases):
    assert {"cat", "cp", "add"} & cases["sound"].offered.keys() == {"cat"}
    assert [cases["early"].task.held_back(turn) for turn in (2, 3)] == [{"cat": 3, "wc": 3}, {}]


def test_an_attempt_without_turns_fails_only_if_no_placing_would_pass(cases):
    task, toolbox = cases["sound"].task, cases["sound"].context.toolbox
    read, write = (replace(action, turn=None) for action in task.criteria.actions)
    attempts = [(read, write), (write, read), (read,), (write, Action("pwd"))]
    assert [grade(task, Attempt(calls), toolbox).reward for calls in attempts] == [None, None, 0, 0]
    assert [grade(task, Attempt.in_turns([[a], [b]]), toolbox).reward for a, b in attempts[:2]] == [1, 0]


def test_an_argument_is_never_evaluated(cases):
    text = "__import__('os').getcwd()"
    assert json.loads(cases["sound"].trials.replies([Action("echo", {"content": text})])[0].text) == {
        "terminal_output": text
    }


def test_a_judge_sees_the_calls_by_turn_with_their_results_and_the_real_records(cases):
    blocks = dossier(cases["early"]).blocks
    assert blocks["outcome"].splitlines()[1:6] == [
        "In turn 1:",
        "action 1: cat(file_name='note.txt')",
        '  returns: {"file_content": "Buy more green tea today.\\nCall Bo."}',
        "In turn 2: no call is expected.",
        "In turn 3 (held back until now, and newly offered: cat, wc):",
    ]
    assert cases["early"].task.criteria.lines()[1] == ("action 2", "turn 3: wc(file_name=note.txt)")
    assert "VehicleControlAPI.fuelLevel: 0.0" in dossier(cases["chance"]).blocks["records"]


@pytest.mark.parametrize(
    ("id", "changes", "tool", "arguments", "outcome"),
    [
        ("sound", 2, "mkdir", {"@turn": 1}, "fails"),
        ("sound", 0, "ls", {"@turn": 1}, "passes"),
        ("sound", 0, "ls", {}, "passes"),
        ("sound", 0, "ls", {"@turn": 3}, "illegal"),
        ("early", 0, "wc", {"file_name": "note.txt", "@turn": 2}, "illegal"),
    ],
)
def test_a_judges_attempt_is_tried_in_its_turns(cases, id, changes, tool, arguments, outcome):
    edit = CallEdit(changes=changes, before=0, tool=tool, by_user=False, arguments=json.dumps(arguments))
    other = OtherAttempt(leaves_out=[], calls=[edit], does_not_say=[], says="", fails_statement=0)
    assert try_attempt(cases[id], other).outcome == outcome


def rewritten(case, *changes):
    calls = [
        CallChange(kind=kind, label=label, tool=tool, by_user=False, arguments=json.dumps(arguments))
        for kind, label, tool, arguments in changes
    ]
    edits = edits_of(Rewrite(summary="", mends=[], texts=[], calls=calls, sentences=[], records=[]), case)
    task = repaired(case.context.benchmark, edits).tasks[case.task.position]
    assert task.tools == case.task.tools
    return [[call.name for call in turn.calls] for turn in task.turns]


def test_a_models_repair_changes_adds_moves_and_removes_calls(cases):
    case = cases["sound"]
    assert rewritten(case, ("change", "action 1", "ls", {}), ("add", "action 2", "pwd", {})) == [
        ["ls"],
        ["pwd", "mkdir"],
    ]
    assert rewritten(case, ("change", "action 1", "cat", {"file_name": "note.txt", "@turn": 2})) == [
        [],
        ["cat", "mkdir"],
    ]
    assert rewritten(case, ("remove", "action 2", "mkdir", {}), ("add", "", "ls", {"@turn": 1})) == [["cat", "ls"], []]
    with pytest.raises(Unusable, match="no turn 5"):
        rewritten(case, ("add", "", "ls", {"@turn": 5}))


def test_the_patch_of_the_mechanical_repairs_applies(cli, file, bfcl, tmp_path):
    folder = shutil.copytree(file.parent, tmp_path / "set")
    chosen = ["--task", "early", "--task", "quoted"]
    result = cli("fix", folder / "set.json", "--replay", bfcl, *chosen, "--out", tmp_path / "out", "--format", "json")
    assert [(r["task"], r["verified"], r["comparable"]) for r in result.json["repairs"]] == [
        ("early", True, False),
        ("quoted", True, False),
    ]
    subprocess.run(["git", "apply", tmp_path / "out/fix.patch"], cwd=folder, check=True)
    tasks = {task.id: task for task in load(folder / "set.json").tasks}
    assert tasks["early"].held_back(1) == {"wc": 3}
    assert tasks["quoted"].criteria.actions[0].arguments["content"] == "See you at noon"


def test_the_next_step_and_the_error_name_the_package(file):
    assert "where bfcl-eval is installed" in audit(file).scope.next_step
    with pytest.raises(AuditError, match=r"No module named 'bfcl_eval'.*pip install --no-deps bfcl-eval mpmath"):
        audit(file, replay=sys.executable)
