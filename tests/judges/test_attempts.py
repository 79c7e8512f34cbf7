"""What code makes of the attempt in a model's claim. The answers are scripted, so this shows no judgement."""

import json
import sys

import pytest
from fake_vendor import REFUSAL, attempt, claim, judgement, mended
from llm.shop import TOOLS, by_good, rule, shop
from support import read_tasks

CODE = """
def get_order(db, order_id):
    return db["orders"][order_id]

def cancel_order(db, order_id, note="", speed="slow"):
    if db["orders"][order_id]["status"] == "lost":
        raise ValueError("it is lost")
    db["orders"][order_id].update(status="cancelled", speed=speed)
"""
REPLAY = ("--replay", sys.executable)
NOTHING = attempt(leaves_out=[1])
UNKNOWN_ORDER = attempt(("cancel_order", {"order_id": "A999"}, 1))
WITH_NOTE = attempt(("cancel_order", {"note": "Sorry."}, 1))


@pytest.fixture
def tried(judge, server, folder):
    """The kettle task and its model's finding, given the claim's attempt and the answers to later rounds."""

    def run(other, *later, options=REPLAY, criteria=None, **changes):
        (folder / "tools.py").write_text(CODE)
        tasks = read_tasks(folder)
        tasks[1]["evaluation_criteria"] |= criteria or {}
        (folder / "tasks.json").write_text(json.dumps(tasks))
        server.script(judgement(claim("the kettle", attempt=other, **changes)), *later, on="kettle")
        task = by_good(judge("openai", "--task", "task-kettle", *options))["kettle"]
        [finding] = (finding for finding in task["findings"] if finding["check"].startswith("model-"))
        return task, finding

    return run


def rounds(server):
    return [call.schema for call in server.calls]


def test_a_legal_attempt_that_fails_flags_with_both_end_states(tried, server):
    task, finding = tried(attempt(("cancel_order", {"speed": "fast"}, 1)))
    example = finding["counterexample"]
    assert (task["flagged"], example["reward"], example["method"]) == (True, 0, "run on the benchmark's tools")
    assert example["calls"][0]["arguments"] == {"order_id": "A501", "speed": "fast"}
    assert example["end_states"] == [{"at": "orders.A501.speed", "expected": "slow", "attempt": "fast"}]
    assert "The grader fails it: orders.A501.speed is fast" in server.calls[-1].prompt


@pytest.mark.parametrize("other", [WITH_NOTE, attempt(), attempt(("get_order", {"order_id": "A999"}, 0))])
def test_an_attempt_that_the_grader_passes_refutes_the_claim(tried, server, other):
    task, finding = tried(other)
    assert (finding["refuted"], finding["severity"], finding["counterexample"]["reward"]) == (True, "note", 1)
    assert (task["flagged"], rounds(server)) == (False, ["Judgement"])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (UNKNOWN_ORDER, "The tool refuses cancel_order(order_id=A999)"),
        (attempt(("cancel_ordr", {}, 0)), "no tool cancel_ordr. Did you mean 'cancel_order'?"),
        (attempt(("cancel_order", ["A501"], 1)), "no JSON object"),
        (attempt(("get_order", {}, 1)), "leave it out and add a call"),
        (attempt(leaves_out=[2]), "no action 2"),
    ],
)
def test_an_attempt_that_cannot_be_made_may_be_mended(tried, server, other, cause):
    task, finding = tried(other, mended(NOTHING))
    assert cause in server.calls[1].prompt
    assert rounds(server) == ["Judgement", "Mended", "Rebuttal"]
    assert (task["flagged"], finding["counterexample"]["calls"]) == (True, [])


@pytest.mark.parametrize("answer", [mended(), mended(UNKNOWN_ORDER), REFUSAL])
def test_there_is_only_one_chance_to_mend(tried, server, answer):
    task, finding = tried(UNKNOWN_ORDER, answer)
    assert (task["flagged"], finding["verified"], rounds(server)) == (False, False, ["Judgement", "Mended"])


@pytest.mark.parametrize("options", [REPLAY, ()])
def test_an_attempt_that_a_rule_forbids_cannot_flag(tried, server, folder, options):
    shop(folder, shipped=["rug"], rules_toml=TOOLS + rule())
    task, _ = tried(attempt(("cancel_order", {"order_id": "A502"}, 0)), mended(), options=options)
    assert not task["flagged"] and "The policy forbids" in server.calls[1].prompt


def test_without_the_tools_an_argument_that_is_not_compared_still_refutes(tried):
    action = {"action_id": "a", "name": "cancel_order", "arguments": {"order_id": "A501"}, "compare_args": ["order_id"]}
    _, finding = tried(WITH_NOTE, options=(), criteria={"actions": [action], "reward_basis": ["ACTION"]})
    assert (finding["refuted"], finding["counterexample"]["method"]) == (True, "graded without the tools")


def test_without_the_tools_another_write_is_said_not_to_have_run(tried):
    task, finding = tried(NOTHING, options=())
    assert task["flagged"] and finding["counterexample"]["reward"] is None
    assert finding["counterexample"]["method"] == "not run, for want of the tools"


def test_words_are_graded_too(tried):
    task, finding = tried(attempt(does_not_say=[1], says="It is 12."), criteria={"communicate_info": ["17.50"]})
    assert task["flagged"] and finding["counterexample"]["said"] == ["It is 12."]


@pytest.mark.parametrize(("basis", "flagged"), [(["DB", "NL_ASSERTION"], True), (["DB"], False)])
def test_code_cannot_refute_a_claim_about_a_graded_statement(tried, basis, flagged):
    task, _ = tried(attempt(fails_statement=1), criteria={"nl_assertions": ["It is kept."], "reward_basis": basis})
    assert task["flagged"] is flagged


@pytest.mark.parametrize(("other", "refuted"), [(WITH_NOTE, False), (NOTHING, True)])
def test_a_wrong_attempt_must_pass_to_count(tried, other, refuted):
    task, finding = tried(other, kind="passes-wrong")
    assert (finding["refuted"], finding["severity"] == "warning", task["flagged"]) == (refuted, not refuted, False)


def test_a_contradiction_is_a_warning_with_nothing_to_try(tried):
    task, finding = tried(attempt(), kind="contradiction")
    assert (finding["severity"], finding["counterexample"], task["flagged"]) == ("warning", None, False)


def test_show_puts_the_end_states_side_by_side(tried, cli, folder, server):
    tried(attempt(("cancel_order", {"speed": "fast"}, 1)))
    out = cli("show", folder, "task-kettle", *REPLAY, "--judge", "openai/gpt-4o", "--base-url", server.url).out
    assert ["orders.A501.speed", "slow", "fast"] in [line.split() for line in out.splitlines()]
