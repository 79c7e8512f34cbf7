import shutil

import pytest

from auditor.benchmark import Attempt
from auditor.sources import grade, load


def findings(result):
    return {(t["id"], f["check"], f["severity"]) for t in result.json["tasks"] for f in t["findings"]}


def rewritten(log, to, change):
    from inspect_ai.log import read_eval_log, write_eval_log

    content = read_eval_log(log)
    change(content)
    write_eval_log(content, to)
    return to


def test_samples_are_tasks_in_either_format(inspect_logs):
    benchmark, from_json = load(inspect_logs["sums"]), load(inspect_logs["sums.json"])
    tasks = {task.id: task for task in benchmark.tasks}
    assert {t.id: t.fingerprint for t in from_json.tasks} == {t.id: t.fingerprint for t in benchmark.tasks}
    assert tasks.keys() == {"1", "dots", "broken", "endless"}
    assert tasks["1"].tools["add"].schema["required"] == ["x", "y"]
    assert tasks["dots"].scenario.parts["system 1"] == "Count." and "[image " in tasks["dots"].scenario.parts["user 1"]
    assert tasks["dots"].criteria.answer.targets == ("1", "one")
    assert benchmark.policy.text == "You must use the tool."


@pytest.mark.parametrize(
    ("name", "scorer"),
    [("words", one) for one in ("includes", "match", "match1", "exact", "answer", "pattern")]
    + [("sums", "match"), ("quiz", "choice")],
)
def test_grade_agrees_with_every_recorded_score(inspect_logs, name, scorer):
    from inspect_ai.log import read_eval_log

    tasks = {task.id: task for task in load(inspect_logs[name], scorer=scorer).tasks}
    scored = [sample for sample in read_eval_log(inspect_logs[name]).samples if sample.scores]
    recorded = [float(sample.scores[scorer].value == "C") for sample in scored]
    assert [grade(tasks[str(s.id)], Attempt(said=(s.output.completion,))).reward for s in scored] == recorded
    assert set(recorded) == {0, 1}


def test_another_scorer_is_unknown_and_said_to_be(cli, inspect_logs):
    task = load(inspect_logs["sums"], scorer="rubric.tone").tasks[0]
    assert grade(task, Attempt.expected(task)).reward is None
    result = cli("run", inspect_logs["sums"], "--scorer", "rubric", "--format", "json")
    assert not findings(result) and any("the scorer rubric" in f["message"] for f in result.json["findings"])
    assert "Did you mean 'includes'" in cli("run", inspect_logs["sums"], "--scorer", "include").err


@pytest.mark.parametrize(
    ("name", "scorer", "expected"),
    [
        ("sums", "match", []),
        (
            "quiz",
            "choice",
            [
                ("beyond", "unreachable-answer", "error"),
                ("several", "unreachable-answer", "error"),
                ("twins", "unreachable-answer", "warning"),
            ],
        ),
        (
            "words",
            "includes",
            [(task, "weak-answer", "warning") for task in ("empty", "echo")]
            + [("empty", "inaction-passes", "warning")]
            + [(task, "conflicting-answers", "warning") for task in ("bern", "zurich")],
        ),
        (
            "words",
            "answer",
            [("two words", "unreachable-answer", "error"), ("empty", "unreachable-answer", "warning")]
            + [(task, "conflicting-answers", "warning") for task in ("bern", "zurich")],
        ),
    ],
)
def test_only_the_planted_defects_are_found(cli, inspect_logs, name, scorer, expected):
    assert findings(cli("run", inspect_logs[name], "--scorer", scorer, "--format", "json")) == set(expected)


def test_a_recorded_pass_refutes_that_nothing_passes(cli, inspect_logs, tmp_path):
    def pass_several(log):
        next(s for s in log.samples if (s.id, s.epoch) == ("several", 2)).scores["choice"].value = "C"

    log = rewritten(inspect_logs["quiz"], tmp_path / "own.eval", pass_several)
    assert {task for task, _, _ in findings(cli("run", log, "--format", "json"))} == {"beyond", "twins"}


def test_a_corrected_target_shows_in_diff_and_regrade(cli, inspect_logs, tmp_path):
    def correct(log):
        for sample in log.samples:
            sample.target = "Bern" if sample.id == "zurich" else sample.target

    old = inspect_logs["words"]
    new = rewritten(old, tmp_path / "new.eval", correct)
    assert "Zurich" in cli("diff", old, new).out.partition("Findings")[0]
    trials = cli("regrade", new, "--runs", old, "--format", "json").json["trials"]
    assert [(t["task"], t["reward"]) for t in trials if t["reward"] != t["recorded"]] == [("zurich", 1)] * 2


def test_the_other_commands(cli, inspect_logs):
    log = inspect_logs["quiz"]
    assert "green" in cli("show", log, "sound").out
    assert cli("check", log).status == 1
    assert cli("perturb", log, "--kind", "swap", "--format", "json").json["swaps"]
    mutated = cli("perturb", log, "--kind", "mutate", "--format", "json").json["operators"]
    assert [one["name"] for one in mutated if one["made"]] == ["wrong-target"]
    refused = cli("fix", log)
    assert refused.status == 2 and "the eval's dataset" in refused.err


def test_a_folder_of_logs_is_a_source_if_they_are_of_one_eval(cli, inspect_logs, tmp_path):
    for name in ("sums", "sums.json"):
        shutil.copy(inspect_logs[name], tmp_path)
    assert len(load(tmp_path).tasks) == 4
    shutil.copy(inspect_logs["quiz"], tmp_path)
    assert "logs of 2 evals: quiz, sums" in cli("run", tmp_path).err


def test_a_dataset_beside_a_log_is_still_the_folders_set(tmp_path):
    (tmp_path / "a.eval").write_bytes(b"PK")
    (tmp_path / "data.csv").write_text("input,target\nName a metal.,Tin\n", encoding="utf-8")
    assert [task.format for task in load(tmp_path).tasks] == ["table"]


@pytest.mark.parametrize("name", ["sums", "sums.json"])
@pytest.mark.parametrize("command", ["run", "runs"])
def test_a_damaged_log_is_named(cli, inspect_logs, tmp_path, name, command):
    content = inspect_logs[name].read_bytes()
    (cut := tmp_path / f"cut{inspect_logs[name].suffix}").write_bytes(content[: len(content) // 2])
    result = cli(command, cut)
    assert result.status == 2 and f"{cut.name}: Inspect cannot read" in result.err


@pytest.mark.parametrize("command", ["run", "runs"])
def test_without_inspect_one_message_says_how_to_install_it(cli, tmp_path, monkeypatch, command):
    monkeypatch.setattr("auditor.sources.inspect_log.log.find_spec", lambda name: None)
    (tmp_path / "a.eval").write_bytes(b"PK")
    result = cli(command, tmp_path)
    assert result.status == 2 and result.err.count("pip install") == 1
