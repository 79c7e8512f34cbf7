"""The same two invented tasks in each format: ship a number of crates. `wanted` is what the first one expects."""

import csv
import json

import bfcl_single
import mcp_sets
import pytest
from support import call, task, write_benchmark

ASKED = {"first": 412, "second": 730}
SHIP = {"name": "ship_crates", "parameters": {"type": "dict", "properties": {"crates": {"type": "integer"}}}}


def pairs(wanted):
    """Each task's id, request and expected number."""
    expected = ASKED | {"first": wanted}
    return [(name, f"Hello. Ship {asked} crates.", expected[name]) for name, asked in ASKED.items()]


def write_lines(file, rows):
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return file


def write_csv(file, rows):
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([rows[0], *(row.values() for row in rows)])
    return file


def tau(folder, wanted):
    tasks = [task(ask, call("update_stock", crates=n), id=name) for name, ask, n in pairs(wanted)]
    return write_benchmark(folder, tasks, {"depots": {"D1": {"crates": 900}}}, "- Agents must count the crates.")


def first_tau(folder, wanted):
    entries = [
        f"    Task(user_id='u1', instruction={ask!r}, outputs=[],\n"
        f"         actions=[Action(name='update_stock', kwargs={{'crates': {n}}})]),\n"
        for _, ask, n in pairs(wanted)
    ]
    (folder / "tasks_test.py").write_text(f"TASKS = [\n{''.join(entries)}]\n", encoding="utf-8")
    (folder / "wiki.md").write_text("- Agents must count the crates.", encoding="utf-8")
    write_lines(folder / "data/depots.json", [{"D1": {"crates": 900}}])
    return folder


def single_turn(folder, wanted):
    entries = (bfcl_single.entry({"city": ["Oslo"], "days": [n]}, words=ask) for _, ask, n in pairs(wanted))
    return bfcl_single.write(folder, *entries)


def multi_turn(folder, wanted, turn=2):
    """The first task has one turn more than the second."""
    questions, answers = [], []
    for (name, ask, n), turns in zip(pairs(wanted), (3, 2), strict=True):
        words = ["Good day.", ask, "Thank you."][:turns]
        state = {"initial_config": {"Depot": {"crates": 900}}, "involved_classes": ["Depot"]}
        questions.append({"id": name, "question": [[{"role": "user", "content": text}] for text in words], **state})
        at = turn if name == "first" else 2
        answers.append({"id": name, "ground_truth": [[f"update_stock({n})"] * (t == at) for t in range(1, turns + 1)]})
    write_lines(folder / "multi_turn_func_doc/depot.json", [SHIP | {"name": "update_stock"}])
    write_lines(folder / "possible_answer/set.json", answers)
    return write_lines(folder / "set.json", questions)


def atlas(folder, wanted, **cells):
    rows = [
        mcp_sets.atlas_row(TASK=name, PROMPT=ask, GTFA_CLAIMS=json.dumps([f"It ships {n} crates."]))
        for name, ask, n in pairs(wanted)
    ]
    return write_csv(folder / "atlas.csv", [rows[0] | cells, rows[1]])


def live(folder, wanted):
    tasks = [
        {"task_id": name, "Question": ask, "category": "Work", "Annotator Metadata": {"Steps": f"1. Ship {n} crates"}}
        for name, ask, n in pairs(wanted)
    ]
    (folder / "live.json").write_text(json.dumps(tasks), encoding="utf-8")
    return folder / "live.json"


def inspect_log(folder, wanted):
    log = pytest.importorskip("inspect_ai.log")
    about = {"created": "2026-01-01T00:00:00+00:00", "task": "crates", "model": "mockllm/model", "dataset": {}}
    samples = [
        {"id": name, "epoch": 1, "input": ask, "target": str(n), "scores": {"match": {"value": "C"}}}
        for name, ask, n in pairs(wanted)
    ]
    spec = about | {"config": {}, "scorers": [{"name": "match"}]}
    log.write_eval_log(log.EvalLog(status="success", eval=spec, samples=samples), folder / "crates.json")
    return folder / "crates.json"


def table(folder, wanted):
    rows = [{"id": name, "scenario": ask, "expected": f"ship_crates(crates={n})"} for name, ask, n in pairs(wanted)]
    return write_csv(folder / "tasks.csv", rows)


WRITERS = {
    "tau": tau,
    "tau1": first_tau,
    "bfcl-single-turn": single_turn,
    "bfcl": multi_turn,
    "mcp-atlas": atlas,
    "livemcpbench": live,
    "inspect": inspect_log,
    "table": table,
}


def written(writer, folder, wanted=ASKED["first"], **changes):
    folder.mkdir()
    return writer(folder, wanted, **changes)
