import ast
import json
import re
import subprocess
import sys

import pytest
from support import ROOT, call, found, task, write_benchmark

from auditor import Attempt, audit, grade, load
from auditor.benchmark import Action, Edit, Part
from auditor.benchmark.values import dig
from auditor.checks.case import Context
from auditor.judges.dossier import tool_lines
from auditor.judges.outcome import outcome_block
from auditor.report.sarif import as_sarif
from auditor.sources import format_named
from auditor.sources.tau_task import read_task

TAU = format_named("tau")
CANCEL = call("cancel_order", order_id="A1", reason="late")
ASSERTION = {"env_type": "assistant", "func_name": "assert_cancelled", "arguments": {}}
TOLD = {"domain": "shop", "reason_for_call": "Cancel A1.", "task_instructions": "Be brief."}


def bfcl(folder):
    turns = [[{"content": "List the files."}], [{"content": "Thanks."}], [{"content": "Twice more."}]]
    question = {"id": "a", "question": turns, "initial_config": {}, "involved_classes": []}
    answer = {"id": "a", "ground_truth": [["ls()"], [], ["ls()", "ls(all=True)"]]}
    write_benchmark(folder / "possible_answer", None, q_json=f"\n{json.dumps(answer)}\n" + '{"id": "b"}')
    write_benchmark(folder, None, q_jsonl=json.dumps(question), tools_json=[{"name": "ls", "parameters": {}}])
    (folder / "possible_answer/q.json").rename(folder / "possible_answer/q.jsonl")
    return load(folder / "q.jsonl", tools=folder / "tools.json").tasks[0]


def test_a_catalog_name_imports_no_other_format():
    code = "import auditor, sys; auditor.load('demo'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "auditor.sources.tau" in modules and not {"auditor.sources.bfcl", "auditor.sources.table"} & set(modules)


def test_only_taus_own_files_spell_its_reward_parts():
    name, spelling = re.compile(rf"\b({'|'.join(Part)})\b"), set()
    for file in [*ROOT.glob("auditor/**/*.py"), *ROOT.glob("perturbations/**/*.py")]:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        if any(isinstance(n, ast.Constant) and n not in docstrings and name.search(str(n.value)) for n in nodes):
            spelling.add(file.relative_to(ROOT).as_posix())
    assert {file for file in spelling if not file.startswith("auditor/sources/tau")} == {"auditor/benchmark/task.py"}


def test_bfcl_keeps_turns_and_places_and_grades_only_what_is_certain(tmp_path):
    one, kind = bfcl(tmp_path), format_named("bfcl")
    assert [(t.words, len(t.calls)) for t in one.turns] == [("List the files.", 1), ("Thanks.", 0), ("Twice more.", 2)]
    place = kind.locate(one, "action 3", ())
    assert place.file.parent.name == "possible_answer" and place.path == (1, "ground_truth", 2, 1)
    assert kind.lines([place]) == {place: 2}
    assert (grade(one, Attempt()).reward, grade(one, Attempt.expected(one)).reward) == (0, None)


def test_a_table_wants_every_argument_that_it_lists(tmp_path):
    write_benchmark(tmp_path, None, t_csv="scenario,expected\nCancel A1.,cancel(id='A1')\n")
    (one,) = load(tmp_path).tasks
    assert grade(one, Attempt.expected(one)).parts == {Part.STATE: None, Part.CALLS: True}
    assert grade(one, Attempt((Action("cancel"),))).reward == 0


def test_each_part_of_a_tau_task_has_its_place_and_can_be_edited(tmp_path):
    wrapped = call("call_agent_tool", tool_name="pay", arguments='{"amount": 5}')
    entry = task("Cancel A1.", wrapped, CANCEL, communicate_info=["done"], env_assertions=[ASSERTION])
    file = write_benchmark(tmp_path, {"tasks": [task("Hello.", id="0"), entry]}) / "tasks.json"
    one, document = load(tmp_path).tasks[1], json.loads(file.read_bytes())
    parts = {"task_instructions": "Cancel A1.", "action 2": CANCEL, "say 1": "done", "assertion 1": ASSERTION}
    assert {part: dig(document, TAU.locate(one, part, ()).path) for part in parts} == parts and one.raw == entry
    assert TAU.locate(one, "action 3", ()) is TAU.locate(one, "action 1", ("amount",)) is None
    reason = TAU.locate(one, "action 2", ("reason",))
    assert '"late"' in file.read_text().splitlines()[TAU.lines([reason])[reason] - 1]
    assert TAU.edit(file, [Edit("set", reason, "early")]) == file.read_bytes().replace(b"late", b"early")


@pytest.mark.parametrize(
    ("change", "place"),
    [
        ({"id": 7}, "id"),
        ({"description": "Easy."}, "description"),
        ({"user_scenario": {"instructions": TOLD | {"domain": None}}}, "user_scenario.instructions.domain"),
        ({"evaluation_criteria": {"reward_basis": None}}, "evaluation_criteria.reward_basis"),
        ({"evaluation_criteria": {"communicate_info": [1628]}}, "evaluation_criteria.communicate_info[0]"),
        (
            {"evaluation_criteria": {"actions": [{"name": "a", "arguments": {}}]}},
            "evaluation_criteria.actions[0].action_id",
        ),
        ({"initial_state": {"message_history": [{"role": "tool"}]}}, "initial_state.message_history[0].id"),
    ],
)
def test_what_tau_rejects_is_an_error_and_the_task_is_still_audited(tmp_path, change, place):
    (report,) = audit(write_benchmark(tmp_path, [task("Hello.") | change])).tasks
    (finding,) = found(report, "malformed-task")
    assert finding.severity == "error" and "τ cannot load the file" in finding.message
    assert [citation.at for citation in finding.evidence] == [place] and not load(tmp_path).tasks[0].malformed


def test_tau_skips_a_rejected_task_file(tmp_path):
    write_benchmark(tmp_path / "tasks", None, task_1_json=task("Hello.", id=1))
    assert "τ skips" in found(audit(tmp_path).tasks[0], "malformed-task")[0].message


def test_null_actions_leave_no_target_and_keep_the_fingerprint(tmp_path):
    null, empty = task("Hello.", id="0", actions=None), task("Hello.")
    assert read_task(null).fingerprint == read_task(empty).fingerprint
    assert grade(read_task(null), Attempt((Action("delete_all"),))).reward == 1
    reports = {one.id: found(one, "unscored-criteria") for one in audit(write_benchmark(tmp_path, [null, empty])).tasks}
    assert [(f.severity, f.effect) for f in reports["0"]] == [("warning", "passes-wrong")] and not reports["t"]


@pytest.mark.parametrize(
    ("text", "earlier", "by"),
    [("today", None, "greeting"), ("refund", "A Refund?", "earlier message"), ("today", "A Refund?", None)],
)
def test_a_string_that_is_already_said_tests_nothing(tmp_path, text, earlier, by):
    history = [{"role": "assistant", "content": earlier}] if earlier else None
    entry = task("Hello.", communicate_info=[text]) | {"initial_state": {"message_history": history}}
    (report,) = audit(write_benchmark(tmp_path, [entry])).tasks
    assert [by in finding.message for finding in found(report, "weak-substring")] == ([True] if by else [])
    assert bool(found(report, "inaction-passes")) is bool(by)


@pytest.mark.parametrize(
    ("basis", "compared", "note"),
    [
        (["ACTION"], None, "[call: any passed]"),
        (["ACTION"], [], "[call: no argument]"),
        (["ACTION", "DB"], ["order_id"], "[call: order_id only; effect]"),
        (["DB"], ["order_id"], "[effect]"),
        (["COMMUNICATE"], None, "[not graded]"),
    ],
)
def test_the_judge_is_told_what_is_graded_of_each_call(tmp_path, basis, compared, note):
    entry = task("Cancel A1.", CANCEL | {"compare_args": compared}, reward_basis=basis)
    assert outcome_block(Context(load(write_benchmark(tmp_path, [entry])), None).cases[0]).endswith(note)


def test_the_judge_is_shown_no_assertion_or_unknown_name_as_a_tool(tmp_path):
    write_benchmark(tmp_path, [task("Cancel A1.", CANCEL, call("invented"), env_assertions=[ASSERTION])])
    assert tool_lines(Context(load(tmp_path), None)) == ["cancel_order(order_id, reason)", "invented()"]
    write_benchmark(tmp_path, None, tools_json=[{"name": "cancel_order", "parameters": {}}])
    assert [line.split("(")[0] for line in tool_lines(Context(load(tmp_path), None))] == ["cancel_order"]


def test_sarif_points_at_the_cited_part(tmp_path):
    file = write_benchmark(tmp_path, [task("Cancel A1.", CANCEL, communicate_info=["done", "1,628"])]) / "tasks.json"
    benchmark = load(tmp_path)
    (run,) = json.loads(as_sarif(audit(tmp_path), Context(benchmark, None).cases))["runs"]
    (result,) = (result for result in run["results"] if result["ruleId"] == "weak-substring")
    line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
    assert file.read_text().splitlines()[line - 1].strip() == '"1,628"'
