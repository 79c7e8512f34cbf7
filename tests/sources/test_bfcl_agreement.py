"""Our grade of single-turn tasks against BFCL's own, on all of its sets."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from auditor import load
from auditor.benchmark import Action, Attempt
from auditor.benchmark.accepted import examples
from auditor.sources import catalog, format_named, grade

SETS = {name: entry for name, entry in catalog.entries().items() if name.startswith("bfcl/")}
SINGLE_TURN = {name.removeprefix("bfcl/"): entry.file for name, entry in SETS.items() if "multi_turn" not in name}


@pytest.fixture(scope="module")
def folder(bfcl):
    return next(Path(bfcl).parents[1].glob("lib/*/site-packages/bfcl_eval/data"))


def deepest(change):
    """Makes a change to the last value inside a list or an object."""

    def changed(value):
        if isinstance(value, list) and value:
            return [*value[:-1], changed(value[-1])]
        if isinstance(value, dict) and value:
            key = list(value)[-1]
            return value | {key: changed(value[key])}
        return change(value)

    return changed


def of_text(change):
    return deepest(lambda value: change(value) if isinstance(value, str) else value)


VALUES = {
    "wrong value": deepest(lambda value: value + 1 if type(value) in (int, float) else f"{value}x"),
    "as text": deepest(json.dumps),
    "other number": deepest(lambda value: {int: float, float: int, bool: int}.get(type(value), lambda _: 7)(value)),
    "in a list": lambda value: [value],
    "emptied": lambda value: type(value)(),
    "null": lambda value: None,
    "case": of_text(str.swapcase),
    "ignored marks": of_text(lambda text: f" {text.replace(' ', '_')}."),
    "other marks": of_text(lambda text: f"{text}!"),
    "no quotes": of_text(lambda text: text.replace('"', "")),
    "members reversed": lambda value: value[::-1] if isinstance(value, list) else value,
    "first key dropped": lambda value: dict(list(value.items())[1:]) if isinstance(value, dict) else value,
}


def with_first(calls, arguments):
    return [Action(calls[0].name, arguments), *calls[1:]]


def mutants(task):
    """By kind, attempts that differ from the expected one."""
    calls = list(task.criteria.actions)
    yield "extra call", [*calls, calls[0] if calls else Action("anything")]
    if not calls:
        return
    given, tool = calls[0].arguments, task.tools.get(calls[0].name)
    yield "missing call", calls[1:]
    yield "other function", [Action(f"{calls[0].name}s", given), *calls[1:]]
    yield "unknown argument", with_first(calls, given | {"surplus": 1})
    if len(calls) > 1:
        yield "order", calls[::-1]
    for name, schema in tool.schema["properties"].items() if tool else ():
        if name not in given:
            yield "extra argument", with_first(calls, given | {name: schema.get("default", "")})
    for name, value in given.items():
        yield "missing argument", with_first(calls, {key: one for key, one in given.items() if key != name})
        for kind, change in VALUES.items():
            if json.dumps(changed := change(value)) != json.dumps(value):
                yield kind, with_first(calls, given | {name: changed})


def expected(task):
    """The expected attempt, and the same with each other accepted value."""
    calls, as_sent = list(task.criteria.actions), format_named(task.format).as_sent
    yield "expected", calls
    for at, call in enumerate(calls):
        for name, accepted in call.accepted.items():
            for value in examples(accepted):
                arguments = call.arguments | {name: as_sent(task, call.name, name, value)}
                if arguments != call.arguments:
                    yield "other accepted value", [*calls[:at], Action(call.name, arguments), *calls[at + 1 :]]


def rarest_mutant(task, made):
    kind, calls = min(mutants(task), key=lambda mutant: made[mutant[0]])
    made[kind] += 1
    return [(kind, calls)]


def compared(bfcl, folder, scratch, mutate):
    """For each attempt: its task, its kind, our verdict and BFCL's."""
    trials = {
        name: [(task, *one) for task in load(folder / file).tasks for one in (*expected(task), *mutate(task))]
        for name, file in SINGLE_TURN.items()
    }
    sent = {
        name: [(task.position, [{call.name: call.arguments} for call in calls]) for task, _, calls in made]
        for name, made in trials.items()
    }
    command = [bfcl, "-I", Path(__file__).with_name("bfcl_checker.py")]
    environment = os.environ | {"BFCL_PROJECT_ROOT": str(scratch)}
    done = subprocess.run(command, input=json.dumps(sent), capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    return [
        (task.id, kind, grade(task, Attempt(tuple(calls))).reward, theirs)
        for name, verdicts in json.loads(done.stdout).items()
        for (task, kind, calls), theirs in zip(trials[name], verdicts, strict=True)
    ]


def test_every_expected_answer_and_a_mutant_of_each_get_bfcl_s_grade(bfcl, folder, tmp_path):
    made = Counter()
    results = compared(bfcl, folder, tmp_path, lambda task: rarest_mutant(task, made))
    assert [result for result in results if result[2] != result[3]] == []
    assert made.total() == sum(kind == "expected" for _, kind, _, _ in results) == 3641
    assert made.keys() > VALUES.keys()
    assert {theirs for _, kind, _, theirs in results if kind in VALUES} >= {True, False}


def test_the_catalog_pins_the_files_of_the_package(folder):
    (pins,) = {tuple(entry.files.items()) for entry in SETS.values()}
    assert dict(pins) == {file: catalog.sha256((folder / file).read_bytes()) for file, _ in pins}
    assert {entry.file for entry in SETS.values()} < dict(pins).keys()


@pytest.mark.parametrize("name", ["memory", "web_search", "format_sensitivity"])
def test_a_set_with_no_expected_calls_gets_one_message(cli, folder, name):
    result = cli("run", folder / f"BFCL_v4_{name}.json")
    assert result.status == 2 and "no expected calls of their own" in " ".join(result.err.split())
