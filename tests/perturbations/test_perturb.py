import copy
import csv
import json
import shutil
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DEMO, call, task, write_benchmark

from auditor.pipeline import open_context
from perturbations.foreign_policy import policy_study
from perturbations.levels import parse_rates
from perturbations.mutate import mutation_study
from perturbations.swap import swap_study

DOMAINS = [("tau3/retail", "tau3/airline"), ("tau3/airline", "tau3/retail")]


@pytest.fixture
def garden(tmp_path):
    """Another domain, which has no rule pack."""
    policy = "# Garden\n\n- Water the ferns at dawn.\n- Never prune roses in frost.\n"
    return write_benchmark(tmp_path / "garden", [task("Water them.", call("water"))], {}, policy)


@pytest.mark.parametrize("source", ["tau3/retail", "tau3/airline"])
def test_fit_falls_at_every_level_of_swaps(data, cli, source):
    study = cli("perturb", source, "--kind", "swap", "--format", "json").json
    fits = [level["metrics"]["fit"] for level in study["levels"]]
    assert [level["rate"] for level in study["levels"]] == [0, 0.2, 0.4, 0.6, 0.8]
    assert fits == sorted(set(fits), reverse=True)
    assert study["auroc_given_write"] >= 0.9 and study["passed"]


def test_hard_swaps_stay_with_one_customer(data):
    cases = open_context("tau3/airline").cases
    user = {case.task.id: case.evidence.user and case.evidence.user.id for case in cases}
    easy, hard = (swap_study(cases, rates=[1], hard=hard).data["swaps"] for hard in (False, True))
    assert sum(user[a] == user[b] for a, b in hard) > 5 > sum(user[a] == user[b] for a, b in easy)


@pytest.mark.parametrize(("source", "other"), DOMAINS)
def test_a_foreign_policy_leaves_the_local_judge_without_a_policy_score(data, cli, source, other):
    study = cli("perturb", source, "--kind", "policy", "--with", other, "--format", "json").json
    first, *between, last = (level["metrics"] for level in study["levels"])
    assert all(last[metric] < first[metric] for metric in ("complexity", "coverage"))
    assert first["policy"] > 9 and last["policy"] is None and last["fit"] == first["fit"]
    assert {metrics["coverage"] for metrics in between} == {None} and study["passed"] is None


def test_the_local_judge_catches_most_mutants_of_retail(data, cli):
    study = cli("perturb", "tau3/retail", "--kind", "mutate", "--per-operator", 40, "--format", "json").json
    assert all(operator["made"] for operator in study["operators"])
    assert study["rule_or_id"]["rate"] >= 0.95 and study["overall"]["rate"] >= 0.65 and study["passed"]
    assert [(bool(control["made"]), control["changed"]) for control in study["controls"]] == [(True, 0)] * 3


def test_the_controls_change_nothing_on_airline(data):
    controls = mutation_study(open_context("tau3/airline").cases, per_operator=15).data["controls"]
    assert [(bool(control["made"]), control["changed"]) for control in controls] == [(True, 0)] * 3


def test_a_random_judge_fails_the_swaps_and_sees_each_damaged_task_once(random_judge):
    cases = open_context(DEMO).cases
    study = swap_study(cases, [random_judge]).data
    assert study["passed"] is False
    assert set(Counter(case.task.fingerprint for case in random_judge.seen).values()) == {1}
    assert len(random_judge.seen) == len(cases) + study["levels"][-1]["damaged"]


def test_a_random_judge_fails_the_foreign_policy_and_sees_none_of_the_own(random_judge, garden):
    cases = open_context(DEMO).cases
    assert policy_study(cases, open_context(garden), [random_judge]).data["passed"] is False
    damaged = random_judge.seen[len(cases) :]
    assert len(damaged) == len(cases) and any(step.rulings for case in cases for step in case.steps)
    for case in damaged:
        assert "ferns" in case.context.benchmark.policy.text and "ferns" in case.context.gather.policy.raw
        assert case.context.rules is None and not any(step.rulings for step in case.steps)


def test_a_random_judge_gets_no_credit_for_the_mutants_that_the_checks_catch(random_judge):
    study = mutation_study(open_context(DEMO).cases, [random_judge]).data
    assert study["overall"]["rate"] > 0.5 and study["passed"] is False


@settings(derandomize=True, database=None, deadline=None, max_examples=3)
@given(st.integers(), st.booleans())
def test_a_study_leaves_the_benchmark_as_it_was(seed, hard):
    context = open_context(DEMO)
    before = copy.deepcopy((context.benchmark.tasks, context.benchmark.database))
    swap_study(context.cases, rates=[1], seed=seed, hard=hard)
    mutation_study(context.cases[:8], seed=seed, per_operator=2)
    assert (context.benchmark.tasks, context.benchmark.database) == before


def test_a_seed_gives_the_same_study_again():
    first, again, other = (mutation_study(open_context(DEMO).cases[:8], seed=n, per_operator=2) for n in (1, 1, 2))
    assert first == again and first.tables != other.tables


def test_two_rates_that_damage_the_same_tasks_are_no_step():
    study = swap_study(open_context(DEMO).cases, rates=[0.6, 0.61]).data
    assert study["levels"][1]["damaged"] == study["levels"][2]["damaged"] and study["falls_at_every_step"]


@pytest.mark.parametrize(
    ("kind", "tables"),
    [("swap", ["levels", "tasks"]), ("policy", ["levels", "tasks"]), ("mutate", ["controls", "mutants", "operators"])],
)
def test_out_gets_json_tables_and_a_plot_and_the_source_nothing(cli, tmp_path, garden, kind, tables):
    source, out = shutil.copytree(DEMO, tmp_path / "demo", ignore=shutil.ignore_patterns("__*")), tmp_path / "out"
    before = {file: file.read_bytes() for file in source.iterdir()}
    more = {"policy": ["--with", garden], "mutate": ["--per-operator", 2]}.get(kind, [])
    result = cli("perturb", source, "--kind", kind, *more, "--out", out, "--format", "json")
    assert result.status == 0 and json.loads((out / f"{kind}.json").read_bytes()) == result.json
    assert sorted(file.name for file in out.glob("*.csv")) == [f"{kind}-{name}.csv" for name in tables]
    assert all(list(csv.DictReader(file.read_text().splitlines())) for file in out.glob("*.csv"))
    assert ElementTree.parse(out / f"{kind}.svg").getroot().tag.endswith("svg")
    assert {file: file.read_bytes() for file in source.iterdir()} == before


@pytest.mark.parametrize("text", ["0.2,0.4", "40, 20", "20%,40%", "0,20,40"])
def test_rates_as_people_type_them(text):
    assert parse_rates(text) == [0.2, 0.4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kind", "policy"], "--with SOURCE"),
        (["--kind", "policy", "--with", "demo"], "the same policy"),
        (["--kind", "mutate", "--hard"], "--hard does not go"),
        (["--kind", "swap", "--rates", "150"], "between 0 and 100%"),
        (["--kind", "swap", "--rates", "nan"], "between 0 and 100%"),
        (["--kind", "swap", "--rates", "1%"], "too low"),
        (["--kind", "swap", "--task", "move-july-rental"], "Nothing can be swapped"),
    ],
)
def test_bad_usage_names_the_cause(cli, arguments, message):
    result = cli("perturb", "demo", *arguments)
    assert result.status == 2 and message in result.err
