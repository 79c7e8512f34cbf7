import json
import shutil

import pytest

from auditor.runs.read import read_conversations, read_runs
from auditor.sources import load


def rewards(run):
    return {task: [trial.reward for trial in trials] for task, trials in run.by_task.items()}


@pytest.mark.parametrize("name", ["sums", "sums.json"])
def test_epochs_are_trials(inspect_logs, capsys, name):
    [run] = read_runs([inspect_logs[name]], keep_calls=True)
    assert (run.name, run.unscored) == ("mockllm/model on sums", 2)
    assert rewards(run) == {"1": [1, 0], "dots": [1, 1], "endless": [0, 0]}
    assert "the reward is the score 'match'" in capsys.readouterr().err

    first, limited = run.by_task["1"][0], run.by_task["endless"][0]
    assert (first.turns, first.cost, first.crashed, limited.crashed) == (3, 0.75, False, True)
    assert [str(call) for call in first.calls] == ["add(x=2, y=3)"]
    turns = read_conversations(run, [first])[first.position]
    assert [turn.text for turn in turns if not turn.calls] == [
        "What is 2 + 3?",
        "No negative numbers.",
        "5",
        "It is 5.",
    ]


def test_the_user_chooses_the_score(cli, inspect_logs):
    def first_sample(scorer):
        return rewards(read_runs([inspect_logs["sums"]], scorer=scorer)[0])["1"]

    assert [first_sample(one) for one in ("includes", "rubric.tone", "rubric.brief")] == [[1, 1], [0.5, 0.5], [1, 1]]
    refused = cli("runs", inspect_logs["sums"], "--scorer", "rubric.words")
    assert refused.status == 2 and "between 0 and 1" in refused.err


def test_trials_pair_with_the_logs_own_tasks_under_the_chosen_scorer(inspect_logs):
    [run] = read_runs([inspect_logs["sums.json"]], load(inspect_logs["sums"], scorer="includes"))
    assert (rewards(run)["1"], run.other_tasks) == ([1, 1], ())


def test_trials_pair_with_the_dataset_as_a_table(inspect_logs, tmp_path):
    rows = [{"input": "Name the capital of Peru.", "target": "Lima"}, {"input": "What else?", "target": "Oslo"}]
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    [run] = read_runs([inspect_logs["words"]], load(tmp_path / "data.jsonl"))
    assert rewards(run) == {"row-1": [1, 1]}


def test_a_cancelled_log_counts_until_it_is_retried(inspect_logs, tmp_path, capsys):
    from inspect_ai.log import read_eval_log, write_eval_log

    log = read_eval_log(inspect_logs["words"])
    log.status, log.results, log.eval.eval_id = "cancelled", None, "earlier"
    log.samples = [sample for sample in log.samples if sample.id == "sound"]
    write_eval_log(log, tmp_path / "cancelled.eval")
    assert rewards(read_runs([tmp_path])[0]) == {"sound": [1, 1]}
    assert "did not finish" in capsys.readouterr().err
    assert "5 samples that it lacks" in load(tmp_path).remarks[0]

    shutil.copy(inspect_logs["words"], tmp_path / "again.eval")
    [run] = read_runs([tmp_path])
    assert len(run.trials) == 12 and "again.eval is a retry" in capsys.readouterr().err
