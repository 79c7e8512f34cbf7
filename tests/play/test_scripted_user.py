import json

import pytest
from fake_vendor import FakeVendor, Turn
from play.scripted import Scripted, call, in_rounds, played, say
from scripted_sets import ovens, sums, user

from auditor import load
from auditor.play.options import PlayOptions
from auditor.play.trials import play

ADD, MULTIPLY = call("add", {"a": 2, "b": 3}), call("multiply", {"a": 4, "b": 5})
DONE = say("Done.")


def baker(request):
    """It always heats to 100, which only the first task wants."""
    return Turn(calls=[(request.tools[0], {"degrees": 100})])


@pytest.mark.parametrize("vendor", ["openai", "anthropic"])
@pytest.mark.server
def test_one_turn_is_played_with_no_user_and_no_replay(cli, tmp_path, vendor):
    earlier = [{"role": "system", "content": "Be brief."}, user("Hello."), {"role": "assistant", "content": "Yes?"}]
    source, out = ovens(tmp_path, 2, earlier), tmp_path / "out"
    with FakeVendor(baker) as server:
        url = server.url if vendor == "openai" else server.url.removesuffix("/v1")
        agent = "--agent", f"{vendor}/m", "--agent-url", url
        result = cli("play", source, *agent, "--user", "openai/u", "--out", out, "--format", "json")
    assert result.status == 0 and "--user and the other options for the user are not used" in result.err
    assert [(task["id"][-1], task["passes"]) for task in result.json["tasks"]] == [("0", 1), ("1", 0)]
    first, _ = sorted(server.calls, key=lambda request: request.history)
    assert first.history == [("user", "Hello.", []), ("assistant", "Yes?", []), ("user", "Heat to 100.", [])]
    assert "Be brief." in json.dumps(first.body) and '"type": "number"' in json.dumps(first.body["tools"])
    again = cli("regrade", source, "--runs", out, "--format", "json").json
    assert [(trial["recorded"], trial["reward"]) for trial in again["trials"]] == [(1, 1), (0, 0)]


def test_only_the_agent_must_be_named(cli, tmp_path):
    assert "Name the agent" in cli("play", ovens(tmp_path)).err
    assert "needs --replay" in cli("play", sums(tmp_path), "--agent", "openai/m").err


def test_run_plays_through_request_files(cli, tmp_path):
    command = ["run", ovens(tmp_path), "--play", "--judge", "local", "--format", "json"]
    result, models = in_rounds(cli, tmp_path, command, lambda body: call("oven.heat", {"degrees": 101}))
    assert (result.status, models) == (0, {"agent": 3})
    assert [task["runs"]["passes"] for task in result.json["tasks"]] == [0, 1, 0]


def test_guidelines_are_all_that_is_added_to_the_prompt(tmp_path):
    benchmark, client = load(ovens(tmp_path, 1)), Scripted([[DONE], [DONE]])
    for guidelines in ("", "Preheat."):
        play(benchmark, benchmark.tasks, None, client, PlayOptions(guidelines=guidelines))
    plain, guided = client.asked
    assert plain.system == "" and "Preheat." in guided.system


def test_turns_are_sent_in_order_and_graded_one_by_one(cli, tmp_path, bfcl):
    source = sums(tmp_path, 2)
    right, late = [ADD, DONE, say("I cannot."), MULTIPLY, DONE], [DONE, ADD, DONE, MULTIPLY, DONE]
    results, client = played(load(source), bfcl, [right, late])
    assert [trial.reward for trial in results.trials] == [1, 0]
    assert [[tool.name for tool in chat.tools] for chat in client.asked[2:4]] == [["add"], ["add", "multiply"]]
    heard = [message.text for message in client.asked[2].messages if message.role != "assistant"]
    assert heard == ["Add 2 and 3.", '{"result": 5}', "Multiply 4 by 5."]
    again = cli("regrade", source, "--runs", results.write(tmp_path / "out"), "--replay", bfcl, "--format", "json").json
    assert [trial["reward"] for trial in again["trials"]] == [1, 0]
    assert "turn 1" in again["trials"][1]["reason"]


def test_an_endless_turn_fails_unless_it_is_the_last(tmp_path, bfcl):
    results, _ = played(load(sums(tmp_path, 2)), bfcl, [[ADD] * 21, [ADD, DONE, DONE, *[MULTIPLY] * 21]])
    assert [(trial.ending, trial.reward) for trial in results.trials] == [("max_steps", 0), ("agent_stop", 1)]


def test_a_dry_run_counts_each_expected_call_and_each_answer(cli, tmp_path, bfcl):
    dry = "--agent", "openai/m", "--dry-run", "--format", "json"
    assert cli("play", ovens(tmp_path), *dry).json["calls"] == 3
    assert cli("play", sums(tmp_path), "--replay", bfcl, *dry).json["calls"] == 2 + 3
