"""`audit learn --play` on the demo, with scripted models."""

import json
import shutil
import sys

import pytest
from demo_players import TASKS, players, task_of
from fake_vendor import FakeVendor, Status, write_answers
from guidelines.scripted import lesson, merge_equal, reviewing

from auditor.files import datasets_dir

COMMON, RARE = "Carry the request out.", "Look the rental up."
TRAIN = ["cancel-early", "book-city-weekend", "add-panniers"]
NEEDS = {"add-helmet": COMMON, "cancel-august": RARE, "swap-bike": "what nobody teaches", "upcoming-rentals": ""}
"""The held-out tasks, and the words without which the agent gives up."""


def models(call):
    if call.schema == "Lessons":
        taught = [COMMON, RARE] if "about cancel-early" in call.prompt else [COMMON]
        return {"analysis": "Read.", "lessons": [lesson(text, "I am calling about") for text in taught]}
    if call.schema:
        return {"Groups": merge_equal, "Reviews": reviewing()}[call.schema](call.prompt)
    return "I cannot." if call.tools and NEEDS.get(task_of(call), "") not in call.prefix else players(call)


@pytest.fixture
def source(tmp_path):
    folder = shutil.copytree(datasets_dir() / "demo", tmp_path / "bikes")
    (folder / "tasks.json").write_text(json.dumps([TASKS[name] for name in (*TRAIN, *NEEDS)]))
    (folder / "split_tasks.json").write_text(json.dumps({"train": TRAIN, "test": list(NEEDS)}))
    return folder


@pytest.fixture
def server():
    with FakeVendor(models) as running:
        yield running


@pytest.fixture
def loop(cli, source, server):
    live = ("--agent", "openai/gpt-4o", "--user", "openai/gpt-4o-mini", "--base-url", server.url, "--retries", 0)
    return lambda *options: cli("learn", source, "--play", "--replay", sys.executable, *live, *options)


def rewards(result):
    return {one["guidelines"]: one["mean_reward"] for one in result.json["held_out"]["conditions"]}


def test_the_loop_measures_each_set_and_keeps_its_trials(loop, cli, source, server, tmp_path):
    out = tmp_path / "out"
    result = loop("--trials", 2, "--out", out, "--format", "json")
    assert (result.status, rewards(result)) == (0, {"none": 0.25, "compact": 0.5, "full": 0.75})
    held_out = result.json["held_out"]
    assert held_out["still_failing"] == ["swap-bike"]
    assert {change["measure"] for change in held_out["changes"]} == {"reward", "Pass^1", "Pass^2", "cost", "turns"}
    assert not any(change["shown"] for change in held_out["changes"])
    assert not [call for call in server.calls if call.schema and any(name in call.prompt for name in NEEDS)]

    asked = len(server.calls)
    assert "The full set shows no gain" in loop("--trials", 2, "--out", out).out
    assert len(server.calls) == asked

    runs = ("--runs", out / "none", "--runs-compact", out / "compact", "--runs-full", out / "full")
    audited = cli("run", source, *runs, "--guidelines", out / "guidelines.json", "--format", "json").json
    assert audited["runs"]["held_out"] == held_out["conditions"]
    assert [task["id"] for task in cli("runs", out / "train", "--format", "json").json["tasks"]] == sorted(TRAIN)


def test_a_rejection_is_kept_and_equal_sets_share_their_trials(loop, server, tmp_path):
    loop("--out", tmp_path)
    stored = json.loads((tmp_path / "guidelines.json").read_bytes())
    stored["guidelines"][1]["status"] = "rejected"
    (tmp_path / "guidelines.json").write_text(json.dumps(stored))
    asked, result = len(server.calls), loop("--out", tmp_path, "--format", "json")
    assert (rewards(result), len(server.calls)) == ({"none": 0.25, "compact": 0.5, "full": 0.5}, asked)
    assert "The compact set is the full set, so they share their trials." in result.json["conclusions"]


def test_a_task_that_one_condition_lost_is_compared_in_none(loop, server):
    def is_lost(call):
        return call.tools and RARE in call.prefix and task_of(call) == "swap-bike"

    server.answer = lambda call: Status(500) if is_lost(call) else models(call)
    result = loop("--format", "json")
    assert (result.status, rewards(result)) == (3, pytest.approx({"none": 1 / 3, "compact": 2 / 3, "full": 1}, 1e-4))
    assert (result.json["held_out"]["left_out"], result.json["held_out"]["still_failing"]) == (["swap-bike"], [])


def test_rounds_of_request_files_reach_the_same_result(cli, source, tmp_path):
    requests, answers = tmp_path / "requests.jsonl", []
    command = ("learn", source, "--play", "--replay", sys.executable, "--format", "json", "--export-requests", requests)
    while (result := cli(*command, *answers)).status == 3:
        assert "held_out" not in result.json and requests.read_text()
        answers = ["--answers", write_answers(requests, tmp_path / "answers.jsonl", models)]
    assert (result.status, rewards(result)) == (0, {"none": 0.25, "compact": 0.5, "full": 0.75})


def test_the_budget_stops_the_loop_and_the_next_run_repeats_no_call(loop, server):
    assert loop("--max-cost", 0.1).status == 3
    assert rewards(loop("--format", "json"))["full"] == 0.75
    assert len({json.dumps(call.body) for call in server.calls}) == len(server.calls)


def test_a_dry_run_counts_every_step(loop, cli, source, server):
    models = ("--agent", "openai/gpt-4o", "--user", "openai/gpt-4o-mini", "--dry-run", "--format", "json")
    one_each = cli("play", source, "--replay", sys.executable, *models).json["calls"] // len([*TRAIN, *NEEDS])
    # The user's first message is the same under every condition, so it is paid for once.
    conversations = (len(TRAIN) + 3 * len(NEEDS)) * one_each
    assert conversations * 0.8 < loop("--dry-run", "--format", "json").json["calls"] <= conversations + len(TRAIN) + 2
    assert server.calls == []


def test_with_no_splits_it_says_how_to_hold_tasks_out(loop, source):
    (source / "split_tasks.json").unlink()
    refused = loop()
    assert refused.status == 2 and "--hold-out" in refused.err
    result = loop("--hold-out", 0.3, "--format", "json").json
    assert (len(result["learned_from"]), len(result["held_out"]["passes"])) == (5, 2)


@pytest.mark.parametrize("options", [(), ("--runs", "runs.json", "--trials", 2)])
def test_options_for_playing_need_play(cli, options):
    result = cli("learn", "demo", *options)
    assert result.status == 2 and "--play" in result.err
