"""Our grade of BFCL's multi-turn sets against that of its own checker."""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from auditor.benchmark import Action, Attempt
from auditor.replay.session import Session
from auditor.sources import grade, load
from auditor.sources.call_text import written

# By class, a call that changes its state and one that does not.
WRITES = {
    "GorillaFileSystem": Action("mkdir", {"dir_name": "extra"}),
    "TradingBot": Action("add_to_watchlist", {"stock": "ZETA"}),
    "TravelAPI": Action("set_budget_limit", {"access_token": "abc123xyz", "budget_limit": 7}),
    "VehicleControlAPI": Action("setHeadlights", {"mode": "on"}),
}
LOOKUPS = {
    "GorillaFileSystem": Action("pwd"),
    "TradingBot": Action("get_watchlist"),
    "TravelAPI": Action("list_all_airports"),
    "VehicleControlAPI": Action("get_current_speed"),
}


def dropped_call(task, calls, at):
    del calls[at]


def wrong_value(task, calls, at):
    name, value = next(reversed(calls[at].arguments.items()), ("unknown", 0))
    other = not value if isinstance(value, bool) else value + 1 if isinstance(value, int | float) else value * 2
    calls[at] = replace(calls[at], arguments=calls[at].arguments | {name: other})


def extra(by_class):
    def add(task, calls, at):
        call = next(by_class[name] for name in task.raw["involved_classes"] if name in by_class)
        idle = [number for number, turn in enumerate(task.turns, 1) if not turn.calls]
        calls.insert(at, replace(call, turn=idle[0] if idle else calls[at].turn))

    return add


def wrong_turn(task, calls, at):
    calls[at] = replace(calls[at], turn=calls[at].turn - 1 or min(2, len(task.turns)))


MUTATIONS = {
    "dropped call": dropped_call,
    "wrong value": wrong_value,
    "extra write": extra(WRITES),
    "wrong turn": wrong_turn,
    "extra lookup": extra(LOOKUPS),
}


def mutant(task):
    kind = list(MUTATIONS)[task.position % len(MUTATIONS)]
    calls = list(task.criteria.actions)
    MUTATIONS[kind](task, calls, task.position // len(MUTATIONS) % len(calls))
    return kind, Attempt(tuple(calls))


def as_text(task, attempt):
    return [[written(call) for call in attempt.calls if call.turn == n + 1] for n in range(len(task.turns))]


@pytest.mark.parametrize("name", ["base", "miss_func", "miss_param", "long_context"])
def test_the_grade_is_that_of_its_own_checker_on_every_answer_and_a_mutant_of_each(bfcl, bfcl_sets, name):
    file = bfcl_sets / f"BFCL_v4_multi_turn_{name}.json"
    benchmark = load(file)
    lines = (bfcl_sets / "possible_answer" / file.name).read_text(encoding="utf-8").splitlines()
    answers = {line["id"]: line["ground_truth"] for line in map(json.loads, lines)}
    cases = [(t, *one) for t in benchmark.tasks for one in (("expected", Attempt.expected(t)), mutant(t))]
    jobs = json.dumps([[task.raw, answers[task.id], as_text(task, attempt)] for task, _, attempt in cases])
    checker = [bfcl, Path(__file__).with_name("bfcl_checker.py")]

    with ThreadPoolExecutor() as pool, Session(bfcl, benchmark, 60) as toolbox:
        checked = pool.submit(subprocess.check_output, checker, input=jobs, text=True)
        ours = [grade(task, attempt, toolbox).reward for task, _, attempt in cases]
    theirs = json.loads(checked.result())

    assert [(task.id, kind) for (task, kind, _), a, b in zip(cases, ours, theirs, strict=True) if a != b] == []
    verdicts = Counter((kind, passes) for (_, kind, _), passes in zip(cases, theirs, strict=True))
    assert verdicts["expected", True] == 200
    assert all(verdicts[kind, kind == "extra lookup"] for kind in MUTATIONS)
