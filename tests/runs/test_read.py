import json

import pytest
from runs.recordings import TASKS, Bench, results, returning, trial, write_json
from support import task

from auditor.runs.read import read_conversations, read_runs


def rewards(path):
    [run] = read_runs([path])
    return [(found.task_id, found.reward) for found in run.trials]


def table(tmp_path, text):
    (tmp_path / "rewards.csv").write_text(text, encoding="utf-8", newline="")
    return tmp_path / "rewards.csv"


def test_the_folder_form_reads_as_the_file_does(tmp_path):
    trials = [trial("0", 1), trial("1", 0)]
    write_json(tmp_path / "agent" / "results.json", {"tasks": TASKS, "simulation_index": []})
    for number, simulation in enumerate(trials):
        write_json(tmp_path / "agent" / "simulations" / f"{number}.json", simulation)
    [single] = read_runs([results(tmp_path / "one.json", trials)])
    for path in (tmp_path / "agent", tmp_path / "agent" / "results.json"):
        [run] = read_runs([path])
        assert (run.name, run.trials) == ("agent", single.trials)
        assert "Goodbye" in read_conversations(run, run.trials[1:])[1][-1].text


def test_the_first_benchmarks_list(tmp_path):
    made = {"id": "a", "function": {"name": "return_loan", "arguments": '{"loan_id": "L700"}'}}
    traj = [{"role": "assistant", "tool_calls": [made]}, {"role": "tool", "tool_call_id": "a", "content": "ok"}]
    entries = [
        {"task_id": 0, "trial": 0, "reward": 1.0, "info": {}, "traj": traj},
        {"task_id": 0, "trial": 1, "reward": 0.0, "info": {"error": "timeout"}, "traj": []},
    ]
    [run] = read_runs([write_json(tmp_path / "old.json", entries)], keep_calls=True)
    assert (run.pass_rates, run.unscored) == ({"0": 1}, 1)
    assert [str(made) for made in run.trials[0].calls] == ["return_loan(loan_id=L700)"]


def test_a_results_file_is_never_held_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.runs.tau_file.read_json", None)
    late = {"simulations": [trial("0", 0), trial("1", 1)], "repeats": [trial("0", 1, number=1)], "tasks": TASKS}
    [run] = read_runs([write_json(tmp_path / "run.json", late)])
    assert [(one.task_id, one.sampled) for one in run.trials] == [("0", True), ("1", True), ("0", False)]
    assert all(one.fingerprint for one in run.trials)
    assert "Goodbye" in read_conversations(run, run.trials[2:])[2][-1].text
    assert rewards(write_json(tmp_path / "first.json", [{"task_id": 4, "reward": 1}])) == [("4", 1)]


@pytest.mark.parametrize(
    ("encoding", "cost"),
    [("utf-8", "0"), ("utf-8-sig", "0"), ("utf-16", "0"), ("cp1252", "0"), ("utf-8", "NaN"), ("utf-8", "9" * 30)],
)
def test_what_only_the_last_trial_shows_of_a_file_loses_nothing(tmp_path, encoding, cost):
    plain = '{"task_id": 1, "reward": 1},' * 5000
    said = '[{"role": "user", "content": "Schöne Grüße, und für später viel Glück"}]'
    last = f'{{"task_id": 2, "reward": 0, "agent_cost": {cost}, "messages": {said}}}'
    (tmp_path / "run.json").write_text(f'{{"simulations": [{plain}{last}]}}', encoding=encoding)
    [run] = read_runs([tmp_path / "run.json"])
    assert len(run.trials) == 5001 and "Schöne Grüße" in read_conversations(run, run.trials[-1:])[5000][0].text


def test_half_an_emoji_takes_no_letter_with_it(tmp_path):
    said = [{"role": "user", "content": "\ud83déclair"}]
    (tmp_path / "run.json").write_text(json.dumps([{"task_id": 1, "reward": 1, "traj": said}]), encoding="ascii")
    [run] = read_runs([tmp_path / "run.json"])
    assert read_conversations(run, run.trials)[0][0].text == "?éclair"


def test_nulls_and_infrastructure_errors_are_not_failures(tmp_path):
    trials = [
        trial("0", 1, messages=None),
        trial("0", 0, number=1, reward_info=None),
        trial("0", 0, number=2, termination_reason="infrastructure_error"),
        trial("1", 0, termination_reason="max_steps"),
    ]
    [run] = read_runs([results(tmp_path / "run.json", trials)])
    assert (run.pass_rates, run.unscored, run.trials[0].turns) == ({"0": 1, "1": 0}, 2, None)


def test_a_call_that_failed_is_no_write(tmp_path):
    file = results(tmp_path / "run.json", [trial("0", 0, returning(1) | {"result": "Error: no"}, returning(2))])
    [run] = read_runs([file], keep_calls=True)
    assert [made.arguments["loan_id"] for made in run.trials[0].calls] == ["L702"]


def test_a_folder_gives_each_run_once_under_its_own_name(tmp_path, capsys):
    for name in ("a/agent.json", "b/agent.json", "c/results.json", "c/second.json", "c/logs/old.json", ".hidden.json"):
        results(tmp_path / name, [trial("0", 1)])
    results(tmp_path / "outage.json", [trial("0", 0, termination_reason="infrastructure_error")])
    write_json(tmp_path / "settings.json", {"seed": 1})
    runs = read_runs([tmp_path, tmp_path / "a" / "agent.json"])
    assert [run.name for run in runs] == ["a/agent", "b/agent", "c", "second"]
    skipped = capsys.readouterr().err
    assert "outage.json: no trial has a reward" in skipped and "settings.json: not τ results" in skipped


@pytest.mark.parametrize(
    "text",
    [
        "task_id,trial,reward\n1,0,1\n2,0,0\n",
        "Results of May\r\n\r\nTask ID;Trial;Reward\r\n1.0;1;1,0\r\n\r\n2.0;1;0,0\r\n",
        "task\tpassed\n1\tTRUE\n2\tfail\n",
        "task,trial,reward\n1,0,1\n2,0,0\nAverage,,0.5\n",
        "task,trial,reward\n1,0,1\n2,0,0\nTotal:,,1\nExported on Monday\n",
        "model,task,reward\nm,1,1\n,2,0\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert rewards(table(tmp_path, text)) == [("1", 1), ("2", 0)]
    assert read_runs([tmp_path])[0].unscored == 0


def test_a_table_row_with_no_reward_is_not_a_failure(tmp_path):
    text = "task,reward,termination_reason\n1,1,\n1,,\n1,n/a,\n1,0,infrastructure_error\n"
    [run] = read_runs([table(tmp_path, text)])
    assert (run.pass_rates, run.unscored) == ({"1": 1}, 3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "task,reward\n1,85\n", "line 2: the reward is 85"),
        ("a.csv", "task,trial,reward\n1,0,1\n1,0,0\n", "line 3: task 1 has trial 0 twice"),
        ("a.csv", "model,task,reward\nx,1,1\ny,1,0\n", "line 3: y is a second agent"),
        ("a.csv", "task,reward\n,1\n", "the task id is missing"),
        ("a.csv", "task,result\n1,1\n", "no column 'reward'"),
        ("a.csv", "task,reward\n", "no trial has a reward"),
        ("a.json", '{"simulations": [', "ends too early"),
        ("a.json", '{"simulations": [{"task_id": 1, "reward": 1}]} {"a": 1}', "a second object"),
        ("a.json", '{"simulations": [{"task_id": 1, "reward": 1},\n{"task_id', "line 2"),
        ("a.json", "[]", "not τ results"),
        ("a.json", '{"simulations": [{"reward": 1}]}', "trial 1: it has no 'task_id'"),
        ("a.json", '{"simulations": [7]}', "trial 1: it is not in τ's form"),
        ("a.json", '[{"task_id": 1, "reward": NaN}]', "between 0 and 1"),
        ("a.json", '[{"task_id": 1, "reward": 85}]', "between 0 and 1"),
        ("a.json", '[{"task_id": 1, "reward": 1, "trial": Infinity}]', "trial 1"),
        ("a.json", '[{"task_id": 1, "reward": 1, "traj": ["hello"]}]', "trial 1"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(cli, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, encoding="utf-8")
    result = cli("runs", tmp_path / name, "--format", "json")
    assert (result.status, result.out) == (2, "")
    assert name in result.err and cause in result.err


@pytest.mark.parametrize(
    "text",
    [
        b'{"id": 1, "prompt": "Hi"}\n{"id": 2, "prompt": "Ho"}\n',
        b"[1]\n[2]\n",
        b"started\n",
        b"",
        b'{"id": "doc-1", "score": 7}\n{"id": "doc-2", "score": 12.5}\n',
        b'{"id": "doc-1", "score": {"recall": 3}}\n',
        b"\xff\xfe\x00\xd8\x00",
    ],
)
def test_an_unrelated_file_in_a_folder_is_passed_over(cli, tmp_path, text):
    results(tmp_path / "run.json", [trial("0", 1)])
    (tmp_path / "other.jsonl").write_bytes(text)
    result = cli("runs", tmp_path, "--format", "json")
    assert [run["name"] for run in result.json["runs"]] == ["run"]
    assert "Skipped" in result.err and "other.jsonl" in result.err
    assert cli("runs", tmp_path / "other.jsonl").status == 2


@pytest.mark.parametrize(
    "text",
    [
        '{"task": 1, "reward": 1}\n{"task": 2, "rew',
        '{"task": 1, "reward": ',
        '{"id": 1, "reward": 7}',
        '{"id": 1, "score": 1}\n{"id": 2, "score": 7}',
    ],
)
def test_a_damaged_run_in_a_folder_is_an_error(cli, tmp_path, text):
    results(tmp_path / "run.json", [trial("0", 1)])
    (tmp_path / "cut.jsonl").write_text(text, encoding="utf-8")
    result = cli("runs", tmp_path)
    assert result.status == 2 and "cut.jsonl" in result.err


def test_a_path_with_no_run(cli, tmp_path):
    empty, missing = cli("runs", tmp_path), cli("runs", tmp_path / "missing.json")
    assert (empty.status, missing.status) == (2, 2)
    assert "no run here" in empty.err and "No such file" in missing.err


def test_trials_on_another_version_of_a_task_are_left_out(cli, tmp_path):
    bench = Bench(tmp_path)
    tasks = [task("Something else.", id="0"), TASKS[1], TASKS[2] | {"id": "renumbered"}]
    file = results(tmp_path / "run.json", [trial("0", 0), trial("1", 1), trial("renumbered", 1)], tasks)
    result = cli("runs", file, "--source", bench.source, "--format", "json")
    assert [entry["id"] for entry in result.json["tasks"]] == ["1", "2"]
    assert result.json["runs"][0]["left_out"] == ["0"] and "left out 1 trial" in result.err

    other = results(tmp_path / "other.json", [trial("0", 0)], tasks)
    assert cli("runs", other, "--source", bench.source).status == 2
    assert cli("runs", other, file, "--source", bench.source).status == 0
    assert "differ in what these tasks are: 0" in cli("runs", file, bench.agent("current")).out


def test_an_id_cannot_send_escape_codes_to_the_terminal(cli, tmp_path):
    file = results(tmp_path / "run.json", [trial("\x1b[2J", 0), trial("1", 1)])
    result = cli("runs", file, "--source", Bench(tmp_path).source)
    assert "left out" in result.err and "\x1b" not in result.err


def graded_as(task_id, reward):
    return {"reward": reward, "action_checks": [{"action": returning(task_id)}]}


def test_a_misfiled_trial_counts_for_the_task_that_was_graded(tmp_path, capsys):
    trials = [trial("0", 1, reward_info=graded_as("1", 1)), trial("1", 0, reward_info=graded_as("0", 0))]
    assert rewards(results(tmp_path / "run.json", trials)) == [("1", 1), ("0", 0)]
    assert "moved 2 trials" in capsys.readouterr().err


def test_an_ungraded_trial_among_misfiled_ones_is_not_pinned_on_a_task_that_expects_nothing(tmp_path, capsys):
    trials = [trial("0", 1, reward_info=graded_as("1", 1)), trial("1", 0, termination_reason="max_steps")]
    assert rewards(results(tmp_path / "run.json", trials, [*TASKS, task("Just chat.", id="chat")])) == [("1", 1)]
    assert "left out 1 trial" in capsys.readouterr().err


def test_tasks_with_the_same_actions_are_not_misfiled(tmp_path):
    twin = task("Return L700, kindly.", returning("0"), id="twin")
    file = results(tmp_path / "run.json", [trial("twin", 1, reward_info=graded_as("0", 1))], [*TASKS, twin])
    assert rewards(file) == [("twin", 1)]
