"""A file that only looks like a set of tasks gets one message, and the commands in it work."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
from bfcl_single import answers_of, entry, write
from support import call, task, write_benchmark

from auditor import load

JSON = ("--format", "json")
QUESTION = {"question": "Fire the kiln.", "function": [{"name": "fire"}], "initial_config": {}, "involved_classes": []}


@pytest.fixture
def offered(cli):
    """The commands in the refusal of a source."""

    def commands(source, cause):
        result = cli("run", source)
        assert (result.status, result.out) == (2, "") and result.err.count(cause) == 1
        return re.findall(r"^  (\S.*)", result.err, re.MULTILINE)

    return commands


def lines(file, *entries):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps({"id": f"kiln_{n}"} | one) + "\n" for n, one in enumerate(entries)))
    return file


def pair(folder, answer):
    return lines(folder / "a set.json", QUESTION, QUESTION), lines(
        folder / "gold/a set.json", *[{"ground_truth": answer}] * 2
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"user_scenario": {"age": 40}, "instructions": "Fire the kiln."}, "instructions: missing"),
        ({"user_scenario": {"instructions": "Fire the kiln."}}, "should be an object"),
        ({"prompt": "Fire the kiln."}, "not τ tasks"),
    ],
)
def test_the_offered_columns_read_the_scenario_and_the_outcome(cli, offered, tmp_path, fields, cause):
    entries = [{"id": n, "evaluation_criteria": {"actions": ["fire(cone=6)"]}} | fields for n in "ab"]
    [command] = offered(write_benchmark(tmp_path / "my set", entries), cause)
    shown = cli("show", *shlex.split(command)[2:], "a").out
    assert "Fire the kiln." in shown and "fire(cone=6)" in shown


def test_a_set_with_one_readable_task_is_audited(tmp_path):
    broken = [{"id": n, "user_scenario": {}} for n in "ab"]
    tasks = load(write_benchmark(tmp_path, [*broken, task("Fire the kiln.")])).tasks
    assert [bool(one.malformed) for one in tasks] == [True, True, False]


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize(("side", "cause"), [(0, "in no known format"), (1, "the answers to")])
def test_questions_and_answers_of_an_unknown_format_are_joined(cli, offered, tmp_path, monkeypatch, side, cause):
    monkeypatch.chdir(tmp_path)
    join, run = offered(pair(tmp_path / "data", {"fire": {"cone": 6}})[side], cause)
    subprocess.run(["sh", "-c", join], check=True)
    assert "fire(cone=6)" in cli("show", shlex.split(run)[2], "kiln_1").out


def test_expected_states_are_not_offered_as_calls(offered, tmp_path):
    questions, _ = pair(tmp_path, [{"Kiln": {"hot": True}}])
    assert offered(questions, "name none of the questions' functions") == []


def test_answers_lead_to_their_questions(offered, tmp_path):
    file = write(tmp_path, entry())
    assert offered(answers_of(file), "these are answers") == [f"audit run {file}"]
    file.unlink()
    assert offered(answers_of(file), "answers with no questions") == []


def test_replies_lead_to_the_catalog_set_that_their_ids_name(offered, tmp_path):
    file = lines(tmp_path / "out.json", {"id": "live_simple_0-0-0", "result": "[]"})
    assert offered(file, "an agent's replies") == [f"audit run bfcl/live_simple --runs {file}"]


@pytest.mark.parametrize("embeds", [False, True])
def test_a_run_leads_to_the_command_for_runs(cli, tmp_path, embeds):
    trials = [{"task_id": "t", "trial": 0, "reward_info": {"reward": 1}, "messages": []}]
    tasks = {"tasks": [task("Fire the kiln.", call("fire"))]} if embeds else {}
    (file := tmp_path / "results.json").write_text(json.dumps(tasks | {"simulations": trials}))
    result = cli("run", file)
    assert result.status == (0 if embeds else 2) and f"\n  audit runs {file}" in result.err
    assert cli("runs", file, *JSON).json["runs"][0]["pass_hat"] == {"1": 1}
