import sys

from play.scripted import STOP, call, in_rounds, say

REPLAY = ("--replay", sys.executable)


def doorman(body):
    """The agent opens the door for all but flat 1."""
    messages = body["messages"]
    if body["model"].endswith("user"):
        return STOP if len(messages) > 2 else say(messages[0]["content"].split("You live in ")[1][:6])
    if "response_format" in body:
        return "no judge answers here"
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
    later = cli("runs", out, "--source", folder, "--format", "json").json
    assert later.keys() <= result.json.keys()
    assert later["runs"][0]["pass_hat"] == {"1": 0.5, "2": 0.5}
    assert "doors.front.open is unchanged" in cli(*command[:-2], "--answers", tmp_path / "answers.jsonl").out
