import json

import pytest
from scripted_sets import ovens, results, sums, user, write_lines

from auditor import AuditError, load
from auditor.runs.bfcl.replies import Unreadable, written_calls
from auditor.runs.read import read_runs

SIMPLE, MULTI = "simple_python", "multi_turn_miss_func"


def heat(degrees):
    return [{"oven_heat": json.dumps({"degrees": degrees})}]


def wrong(degrees):
    return {"model_result_decoded": [{"oven_heat": {"degrees": degrees}}]}


def rewards(path, source=None):
    (run,) = read_runs([path], load(source) if source else None)
    return [trial.reward for trial in run.trials]


def logged(*turns):
    """Each turn is the one call that a prompting model made in it, or None."""
    said = [[f"I will call {call}", "Done."] if call else ["No."] for call in turns]
    made = [[{"model_response_decoded": [call]}, {"role": "tool", "content": "{}"}] if call else [] for call in turns]
    logs = [{"begin_of_turn_query": [user("Go on.")], "step_0": step, "step_1": []} for step in made]
    return {"result": said, "inference_log": [[{"role": "state_info"}], *logs]}


def test_what_the_score_file_does_not_list_passed_and_a_failed_request_is_no_failure(tmp_path):
    replies = [heat(100), heat(7), "Error during inference: timed out"]
    file = results(tmp_path, "chef-FC", SIMPLE, replies, {1: wrong(7), 2: {}})
    (tmp_path / "score" / "data_overall.csv").write_text("Rank,Model\n1,chef\n")
    ovens(tmp_path / "data")
    for path in (file, tmp_path / "result" / "chef-FC", tmp_path):
        (run,) = read_runs([path])
        assert (run.name, [t.reward for t in run.trials], run.unscored) == ("chef-FC/simple_python", [1, 0], 1)
    with pytest.raises(AuditError, match="lists only failures"):
        read_runs(list(tmp_path.glob("score/*/*/*.json")))


def test_other_sets_are_passed_over_with_one_message(cli, tmp_path):
    for name in (SIMPLE, "parallel", "multiple"):
        results(tmp_path, "chef", name, [heat(100)], {})
    result = cli("runs", tmp_path, "--source", ovens(tmp_path / "data"), "--format", "json")
    assert [run["name"] for run in result.json["runs"]] == ["chef/simple_python"]
    assert result.err == "Passed over 2 runs of other sets: multiple, parallel.\n"
    assert "No run of" in cli("runs", tmp_path, "--source", sums(tmp_path / "data")).err


@pytest.mark.parametrize(
    ("model", "replies"),
    [
        ("chef-FC", [heat(100), [{"oven_heat": "{"}], "oven.heat(degrees=102)"]),
        ("chef", ["```\noven.heat(degrees=100)\n```", "[oven.heat(101)]", "Which oven?"]),
        ("chef-FC", ['<tool_call>\n{"name": "oven.heat", "arguments": {"degrees": 100}}\n</tool_call>', "", "No."]),
    ],
)
def test_without_a_score_file_the_reward_is_computed_or_unknown(tmp_path, capsys, model, replies):
    file = results(tmp_path, model, SIMPLE, replies)
    assert rewards(file, ovens(tmp_path / "data")) == [1, 0, 0]
    assert "computed here, since it has no score file" in capsys.readouterr().err
    with pytest.raises(AuditError, match="the rewards are unknown"):
        rewards(file)


@pytest.mark.parametrize("text", ['{"name": "oven_heat"}', "Sure: oven.heat(degrees=1)", "oven.heat(degrees=1+1)"])
def test_a_call_in_another_syntax_is_not_taken_for_prose(text):
    with pytest.raises(Unreadable):
        written_calls(text, ["oven.heat"], is_tagged=False)


def test_a_few_unknown_rewards_are_left_out_and_many_leave_no_score(tmp_path, capsys):
    source, odd = ovens(tmp_path / "data", 10), '{"name": "oven.heat"}'
    assert rewards(results(tmp_path, "chef", SIMPLE, [odd, *["No."] * 9]), source) == [0] * 9
    assert "Unknown for 1 trial" in capsys.readouterr().err
    with pytest.raises(AuditError, match="Unknown for 2 trials"):
        rewards(results(tmp_path, "chef", SIMPLE, [odd, odd, *["No."] * 8]), source)


@pytest.mark.parametrize(
    ("later", "kept", "cause"),
    [([heat(100), heat(101)], 2, "another answer"), ([heat(100)], 2, "scores 2 results"), (None, 1, "is damaged")],
)
def test_a_score_file_that_is_stale_or_cut_short_is_not_believed(tmp_path, later, kept, cause):
    first = [heat(100), heat(7)]
    results(tmp_path, "chef", SIMPLE, first, {1: wrong(7)})
    (score,) = tmp_path.glob("score/*/*/*.json")
    score.write_text("\n".join(score.read_text().splitlines()[:kept]))
    with pytest.raises(AuditError, match=cause):
        rewards(results(tmp_path, "chef", SIMPLE, later or first))


def test_a_damaged_result_file_names_its_line(tmp_path):
    file = write_lines(tmp_path / "renamed.json", [{"id": "simple_0", "result": "No."}, {"id": "simple_1"}])
    with pytest.raises(AuditError, match="line 2: it needs an id and a result"):
        read_runs([file])


def test_agents_that_agree_get_the_graders_reason_and_a_model_reads_the_question(cli, tmp_path):
    source, requests = ovens(tmp_path / "data"), tmp_path / "requests.jsonl"
    for model in "abc":
        results(tmp_path, model, SIMPLE, [heat(100), heat(214), heat(102)], {1: wrong(214)})
    findings = cli("run", source, "--runs", tmp_path, "--format", "json").json["tasks"][1]["findings"]
    (message,) = [finding["message"] for finding in findings if finding["check"] == "agents-agree"]
    assert "3 of 3 trials fail in the same way" in message and "214" in message
    assert cli("learn", source, "--runs", tmp_path, "--export-requests", requests).status == 3
    assert "[1] user: Heat to 101.\\n[2] agent: CALLS oven.heat(degrees=214)" in requests.read_text()


def test_turns_are_graded_from_the_calls_that_the_log_holds(cli, tmp_path, bfcl):
    add, multiply = "add(a=2,b=3)", "multiply(a=4,b=5)"
    source = sums(tmp_path / "data", 3)
    file = results(tmp_path, "chef", MULTI, [logged(add, None, multiply), logged(None, add, multiply), logged(add)])
    assert "grading needs --replay" in cli("runs", file, "--source", source).err
    trials = cli("regrade", source, "--runs", file, "--replay", bfcl, "--format", "json").json["trials"]
    assert [trial["reward"] for trial in trials] == [1, 0, 0]
    assert "turn 1" in trials[1]["reason"] and "cut short" in trials[2]["reason"]
