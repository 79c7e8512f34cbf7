"""`audit play` on the demo, from the command line to a server and back."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from demo_players import players
from fake_vendor import HANG, VENDORS, FakeVendor
from llm.fixtures import MODELS

TASKS = ("cancel-early", "add-helmet", "swap-bike")


def command(server, model):
    models = ("--agent", model, "--user", model, "--base-url", server.url)
    return ["play", "demo", "--replay", sys.executable, *models, *(f"--task={task}" for task in TASKS), "--format=json"]


@pytest.mark.parametrize("vendor", VENDORS)
@pytest.mark.server
def test_each_sdk_plays_the_demo_to_a_pass(cli, vendor):
    with FakeVendor(players) as server:
        result = cli(*command(server, MODELS[vendor]), "--trials", 2)
    [run] = result.json["runs"]
    assert (result.status, run["trials"], run["pass_hat"]) == (0, 6, {"1": 1, "2": 1})
    assert run["cost"] > 0
    assert {call.vendor for call in server.calls} == {vendor}


@pytest.mark.server
def test_after_a_kill_only_the_calls_in_flight_are_repeated(cli):
    def hang_after_two_results(call):
        return HANG if sum(role == "tool" for role, _, _ in call.history) == 2 else players(call)

    with FakeVendor(hang_after_two_results) as server:
        arguments = command(server, MODELS["openai"])
        with subprocess.Popen([Path(sys.executable).with_name("audit"), *arguments]) as running:
            try:
                server.wait_for_calls(4 * len(TASKS))  # the user's, two of the agent's, and the one that hangs
            finally:
                running.kill()
        before = list(server.calls)
        server.answer = players
        result = cli(*arguments)
    in_flight = {json.dumps(call.body) for call in before if hang_after_two_results(call) is HANG}
    repeated = {json.dumps(call.body) for call in before} & {json.dumps(c.body) for c in server.calls[len(before) :]}
    assert (len(in_flight), repeated) == (len(TASKS), in_flight)
    assert (result.status, result.json["runs"][0]["pass_hat"]) == (0, {"1": 1})
