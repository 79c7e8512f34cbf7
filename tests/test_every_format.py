"""Every format under every command that needs no tools or runs."""

import sys

import pytest
from every_format import ASKED, WRITERS, atlas, multi_turn, written
from mcp_sets import trajectory

from auditor import Edit, Finding, load
from auditor.pipeline import examine, open_context
from auditor.repair.model import Repair, Step
from auditor.repair.rewrite_opinion import SERVES
from auditor.repair.verify import Means, verify
from auditor.sources.formats import FORMATS
from perturbations.mutate import mutation_study
from perturbations.swap import swap_study

JSON = ("--format", "json")
INSPECT = pytest.param("inspect", marks=pytest.mark.install)


@pytest.fixture(params=[INSPECT if kind == "inspect" else kind for kind in WRITERS])
def kind(request):
    return request.param


@pytest.fixture
def source(kind, tmp_path):
    return written(WRITERS[kind], tmp_path / "old")


def test_no_format_is_left_out():
    assert WRITERS.keys() >= FORMATS.keys()


def test_run_show_and_check(cli, kind, source):
    assert {task.format for task in load(source).tasks} == {kind}
    ran = cli("run", source, *JSON)
    assert ran.status == 0 and (ran.json["summary"]["tasks"], ran.json["summary"]["errors"]) == (2, 0)
    outcome = cli("show", source, ran.json["tasks"][0]["id"], *JSON).json["outcome"]
    assert str(ASKED["first"]) in str(outcome)
    assert cli("check", source).status == 0


def test_the_diff_shows_a_changed_outcome(cli, kind, source, tmp_path):
    assert cli("diff", source, source, *JSON).json["comparable"]
    changes = cli("diff", source, written(WRITERS[kind], tmp_path / "new", wanted=555), *JSON).json
    [changed] = changes["tasks"]["changed"]
    assert changed["kind"] == "outcome" and "[-412-] {+555+}" in str(changed["edits"]) and not changes["comparable"]


@pytest.mark.parametrize(
    ("writer", "change", "kind", "edit"),
    [
        (multi_turn, {"turn": 3}, "outcome", "update_stock(crates=412) in turn [-2-] {+3+}"),
        (atlas, {"ENABLED_TOOLS": '["maps_find", "maps_draw"]'}, "tools", "[-maps_route-] {+maps_draw+}"),
        (atlas, {"TRAJECTORY": trajectory("It is gone.")}, "reference", "maps_find has another result"),
    ],
)
def test_the_diff_shows_what_fingerprints_leave_out(cli, tmp_path, writer, change, kind, edit):
    changes = cli("diff", written(writer, tmp_path / "old"), written(writer, tmp_path / "new", **change), *JSON).json
    [changed] = changes["tasks"]["changed"]
    assert (changed["kind"], list(changed["edits"].values())) == (kind, [[edit]])
    assert changes["comparable"] == (kind == "reference")


@pytest.mark.parametrize("study", [swap_study, mutation_study])
def test_damage_changes_what_is_graded_and_leaves_the_task_consistent(source, study):
    cases, audited = open_context(source).cases, []

    def watched(cases, judges):
        audited.extend(case.task for case in cases)
        return examine(cases, judges)

    study(cases, rates=[1], examine=watched) if study is swap_study else study(cases, examine=watched)
    intact = {case.task.id: case.task for case in cases}
    assert {task.id for task in audited if task.criteria != intact[task.id].criteria} == intact.keys()
    for task in (task for task in audited if task.turns):
        assert tuple(call for turn in task.turns for call in turn.calls) == task.criteria.actions
        assert [turn.words for turn in task.turns] == list(task.scenario.parts.values())
        for call in (call for call in task.criteria.actions if call.accepted):
            assert all(value in call.accepted[name] for name, value in call.arguments.items())


@pytest.mark.parametrize("study", ["swap", "mutate", "policy"])
def test_a_study_that_cannot_decide_says_why(cli, kind, source, study, tmp_path):
    command = ("perturb", source, "--kind", study, *JSON, *(("--with", "demo") if study == "policy" else ()))
    result = cli(*command)
    if study == "policy" and kind not in ("tau", "tau1"):
        assert result.status == 2 and "has no policy, so this study does not apply" in result.err
        (policy := tmp_path / "rules.md").write_text("- Agents must count the crates.", encoding="utf-8")
        result = cli(*command, "--policy", policy)
    assert result.status == 0 and result.json["passed"] is None
    assert result.json["conclusions"][-1].startswith("No verdict on so little evidence: ")


@pytest.mark.parametrize("kind", ["tau1", "bfcl-single-turn", "mcp-atlas", "livemcpbench", INSPECT])
def test_a_format_with_no_tools_to_run_says_so(cli, kind, source):
    refused = [cli("run", source, "--replay", sys.executable)]
    if kind != "bfcl-single-turn":
        refused += [cli("play", source, *flags) for flags in ([], ["--replay", sys.executable])]
    assert all(result.status == 2 and "has no tools to run" in result.err for result in refused)


@pytest.mark.parametrize("kind", ["mcp-atlas", "livemcpbench"])
def test_a_corrected_statement_is_verified(kind, tmp_path):
    context = open_context(written(WRITERS[kind], tmp_path / "set", wanted=555))
    task = context.cases[0].task
    wrong = Finding(
        check="model-wrong-statement", severity="warning", effect="fails-correct", message="", advice="", witness="m"
    )
    edit = Edit("set", task.places["statement 1"], "It ships 412 crates.")
    repair = Repair(task=task.id, findings=(wrong,), edits=(edit,), summary="", proposer="m")
    [result] = verify(context, [repair], Means(opinion=lambda tasks: [Step(SERVES, True, "", needed=True)]))
    assert result.verified
