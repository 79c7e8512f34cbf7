import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import found

from auditor import AuditError, audit, load
from auditor.sources.lines import task_lines

SIZES = {"type": "array", "items": {"type": "float"}}
PACK = {"name": "pack", "parameters": {"type": "dict", "properties": {"type": {"type": "string"}, "sizes": SIZES}}}


def question(id, **changes):
    turns = [[{"role": "user", "content": text}] for text in ("Pack a crate.", "Make it 2.5 wide.")]
    state = {"Depot": {"crates": 3}, "Unused": {"x": 1}}
    return {"id": id, "question": turns, "initial_config": state, "involved_classes": ["Depot"], **changes}


def answer(id, text="pack('crate', sizes=[2.5])"):
    return {"id": id, "ground_truth": [[], [text]]}


def write(folder, questions, answers):
    for name, rows in (
        ("set.json", questions),
        ("possible_answer/set.json", answers),
        ("multi_turn_func_doc/depot.json", [PACK]),
    ):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))
    return folder / "set.json"


def test_a_task_has_its_turns_its_state_and_its_calls(tmp_path):
    benchmark = load(write(tmp_path, [question("a")], [answer("a")]).parent)
    (task,) = benchmark.tasks
    assert task.scenario.parts == {"turn 1": "Pack a crate.", "turn 2": "Make it 2.5 wide."}
    assert task.initial.data == {"Depot": {"crates": 3}}
    assert [(a.name, a.arguments) for a in task.criteria.actions] == [("pack", {"type": "crate", "sizes": [2.5]})]
    schema = benchmark.tools["pack"].schema
    assert (schema["type"], schema["properties"]["sizes"]["items"]) == ("object", {"type": "number"})


def test_calls_are_checked_against_the_schemas(tmp_path):
    report = audit(write(tmp_path, map(question, "ab"), [answer("b", "pack(sizes=['wide'])"), answer("a")]))
    assert [[f.severity for f in found(task, "argument-shape")] for task in report.tasks] == [[], ["error"]]


@pytest.mark.parametrize(
    ("asked", "answered", "cause"),
    [
        (question("b"), answer("b", "pack('crate'"), "is not a call"),
        (question("b"), answer("other"), "no readable line with this id"),
        (question("b"), '{"id": "b", ', "no readable line with this id"),
        (question("b"), {"id": "b", "ground_truth": [[]]}, "question has 2 turns, and ground_truth has 1"),
        (question("b", question="Hello"), answer("b"), "question: should be a list"),
        ('{"id": "b", ', answer("b"), "not valid JSON"),
    ],
)
def test_one_bad_line_costs_one_task(tmp_path, asked, answered, cause):
    benchmark = load(write(tmp_path, [question("a"), "", asked], [answer("a"), answered]))
    assert benchmark.tasks[0].malformed is None and cause in benchmark.tasks[1].malformed
    assert list(task_lines(benchmark).values()) == [1, 3]


@pytest.mark.parametrize(
    ("folder", "message"), [("possible_answer", "answers are not at"), ("multi_turn_func_doc", "--tools")]
)
def test_a_missing_folder_is_named(tmp_path, folder, message):
    file = write(tmp_path, [question("a")], [answer("a")])
    shutil.rmtree(tmp_path / folder)
    with pytest.raises(AuditError, match=message):
        load(file)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda v: st.lists(v) | st.dictionaries(st.text(), v),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from([*question("b"), "ground_truth"]), VALUES)
def test_any_value_in_one_task_leaves_the_other_whole(tmp_path_factory, key, value):
    change = {key: value}
    file = write(
        tmp_path_factory.mktemp("set"), [question("a"), question("b") | change], [answer("b") | change, answer("a")]
    )
    report = audit(file)
    assert len(report.tasks) == 2 and not found(report.tasks[0], "malformed-task")


@pytest.mark.parametrize("name", ["base", "miss_param"])
def test_the_public_sets(data, name):
    report = audit(data / "bfcl" / f"BFCL_v4_multi_turn_{name}.json")
    assert len(report.tasks) == 200
    assert [report.metrics[key] for key in ("policy", "complexity", "coverage")] == [None] * 3
    flagged = {task.id.rpartition("_")[2]: task.findings[0].check for task in report.tasks if task.flagged}
    dictated = dict.fromkeys(["171", "184", *["143"] * (name == "miss_param")], "dictated-text")
    assert flagged == {"173": "argument-shape", **dictated}
    assert found(report.tasks[173], "argument-shape") and not report.tasks[198].findings


def test_a_folder_with_several_sets_names_them(data, cli):
    result = cli("run", data / "bfcl")
    assert result.status == 2 and "BFCL_v4_multi_turn_base.json, BFCL_v4_multi_turn_miss_param.json" in result.err
