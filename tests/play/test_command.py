import json
import sys

import pytest
from play.scripted import STOP, call, in_rounds, played, say

from auditor import load
from auditor.cli.models import NO_MODELS
from auditor.cli.playing import PlayFlags

REPLAY = ("--replay", sys.executable)


def doorman(body):
    """The agent opens the door for all but flat 1."""
    messages = body["messages"]
    if body["model"].endswith("user"):
        return STOP if len(messages) > 2 else say(messages[0]["content"].split("You live in ")[1][:6])
    if messages[-1]["role"] == "tool" or messages[-1]["content"] == "flat 1":
        return say("That is all.")
    return call("open_door", {"door": "front"})


def test_rounds_of_requests_end_in_results_that_audit_runs_reads(cli, house, tmp_path):
    folder, out = house({}, {}), tmp_path / "out"
    command = ["play", folder, *REPLAY, "--trials", 2, "--out", out, "--format", "json"]
    result, models = in_rounds(cli, tmp_path, command, doorman)
    assert result.status == 0
    assert models == {"agent": 6, "user": 8}
    assert result.json["runs"][0]["pass_hat"] == {"1": 0.5, "2": 0.5}
    assert [(t["id"], t["trials"], t["passes"]) for t in result.json["tasks"]] == [("0", 2, 2), ("1", 2, 0)]
    assert "not leaderboard scores" in " ".join(result.json["conclusions"])
    assert "doors.front.open is unchanged" in (out / "play.html").read_text(encoding="utf-8")
    later = cli("runs", out, "--source", folder, "--format", "json").json
    assert later.keys() <= result.json.keys()
    assert later["runs"][0]["pass_hat"] == {"1": 0.5, "2": 0.5}
    assert "doors.front.open is unchanged" in cli(*command[:-2], "--answers", tmp_path / "answers.jsonl").out


def test_repeats_of_failures_reach_the_witness_and_no_score(cli, house, tmp_path):
    folder, out = house({}, {}, {}, {}), tmp_path / "out"
    command = ["run", folder, "--play", *REPLAY, "--trials", 3, "--repeat-failures", "--judge", "local"]
    result, _ = in_rounds(cli, tmp_path, [*command, "--out", out, "--format", "json"], doorman)
    assert result.status == 0
    tasks = {task["id"]: task for task in result.json["tasks"]}
    assert [tasks[n]["runs"]["trials"] for n in "0123"] == [1, 3, 1, 1]
    assert "always-fails" in {finding["check"] for finding in tasks["1"]["findings"]}
    assert result.json["runs"]["leaderboard"][0]["score"] == 0.75
    assert (out / "report.html").read_text(encoding="utf-8").count('"cut_short":false') == 6  # each conversation
    written = json.loads((out / "results.json").read_text())
    assert (len(written["simulations"]), written["info"]["num_trials"]) == (4, 1)
    later = cli("runs", out / "results.json", "--format", "json").json
    assert (later["runs"][0]["pass_hat"], later["always_failing"]) == ({"1": 0.75}, ["1"])


def test_a_repeat_that_passes_does_not_raise_the_score(cli, house, tmp_path):
    scripts = [[STOP], [say("Hi"), call("open_door", {"door": "front"}), say("Done."), STOP]]
    results, _ = played(load(house()), sys.executable, scripts, trials=2, repeat_failures=True)
    later = cli("runs", results.write(tmp_path), "--format", "json").json
    assert (later["runs"][0]["mean_reward"], later["runs"][0]["pass_hat"]) == (0, {"1": 0})
    assert (later["tasks"][0]["passes"], later["always_failing"]) == (1, [])


def test_a_dry_run_counts_whole_conversations_and_writes_nothing(cli, house, tmp_path):
    models = ["--agent", "openai/gpt-4.1", "--user", "openai/gpt-4.1-mini", "--dry-run", "--format", "json"]
    one, six = (
        cli("play", house({}, {}, {}), *REPLAY, *models, *more, "--out", tmp_path / "out").json
        for more in (["--task", "0"], ["--trials", 2])
    )
    assert (one["calls"], six["calls"]) == (18, 6 * 18)
    assert 0 < one["cost"] < six["cost"]
    assert not (tmp_path / "out").exists()


def test_own_prompts_and_guidelines_reach_their_side_only(cli, house, tmp_path):
    files = {"--agent-prompt": "Be curt.", "--user-prompt": "Be shy.", "--guidelines": "- Knock twice."}
    for option, text in files.items():
        (tmp_path / f"{option[2:]}.md").write_text(text, encoding="utf-8-sig")
    told = {}

    def answer(body):
        told[body["model"]] = body["messages"][0]["content"]
        return doorman(body)

    options = [word for option in files for word in (option, tmp_path / f"{option[2:]}.md")]
    in_rounds(cli, tmp_path, ["play", house(), *REPLAY, *options], answer)
    assert told["agent"].startswith("Be curt.")
    assert told["user"].startswith("Be shy.")
    assert ("Knock twice" in told["agent"], "Knock twice" in told["user"]) == (True, False)


def test_one_name_on_two_servers_is_two_models():
    flags = PlayFlags(agent="openai/m", user="openai/m", agent_url="http://a.test/v1", user_url="http://u.test/v1")
    models = flags.among(NO_MODELS)
    assert [models.servers[player].url for player in models.players] == ["http://a.test/v1", "http://u.test/v1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["play", "demo", "--export-requests", "r"], "audit play demo --export-requests r --replay "),
        (["run", "demo", "--play", "--export-requests", "r"], "audit run demo --play --export-requests r --replay "),
        (["play", "demo", *REPLAY, "--agent", "openai/m"], "Name both players"),
        (["play", "demo", *REPLAY, "--export-requests", "r", "--repeat-failures"], "needs --trials"),
        (["run", "demo", "--trials", 2], "need --play"),
    ],
)
def test_bad_usage_says_what_to_type(cli, arguments, message):
    result = cli(*arguments)
    assert result.status == 2
    assert message in result.err


def test_an_out_folder_that_gets_nothing_yet_is_mentioned(cli, house, tmp_path):
    result = cli("play", house(), *REPLAY, "--export-requests", tmp_path / "r.jsonl", "--out", tmp_path / "out")
    assert result.status == 3
    assert "no conversation has ended" in result.err


def test_a_dry_run_does_not_say_that_it_leaves_out_later_turns(cli, house, tmp_path):
    said = cli("play", house(), *REPLAY, "--export-requests", tmp_path / "r.jsonl", "--dry-run").out
    assert "counted to its end" in said
    assert "rounds that depend on these" not in said
