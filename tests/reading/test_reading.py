"""Scripted answers test what code makes of a reading, not a model's judgement."""

import re

import pytest
from fake_vendor import judgement, review
from guidelines.scripted import conversations, rounds, task_in
from runs.recordings import SAID, WORN_OUT, Bench, finding, renewing, returning, task_of, trial, write_json

from auditor.judges.schema import Judgement
from auditor.reading.transcript import transcript
from auditor.runs.model import Turn

ASKED = "take back my book"
AGENT = {"explanation": "It hurried.", "turn": 1, "quote": SAID, "cause": "agent", "guideline": 0}
AGENT |= {"scenario_quote": "", "wording_invites": False, "remedy": ""}
TASK = {"cause": "task", "remedy": "Name the loan."}
SLIP = {"cause": "user", "quote": ASKED, "scenario_quote": "Return loan L700"}
INVITED = SLIP | {"wording_invites": True}
EARNED = {"explanation": "Fine.", "turn": 1, "quote": SAID, "policy_quote": "", "verdict": "earned"}


@pytest.fixture
def bench(tmp_path):
    """Three agents fail task 0 by doing nothing."""
    bench = Bench(tmp_path)
    for name in "abc":
        bench.agent(name, "0")
    return bench


def read(cli, bench, *answers, command="run", options=(), passed=None):
    """Each of `answers` changes the diagnosis of one conversation, in order. `passed` changes those on task 1."""

    def failures(prompt):
        changes = dict(enumerate(answers, 1))
        found = [AGENT | changes.get(n, {}) | {"conversation": n} for n in conversations(prompt)]
        return {"diagnoses": found, "careful_passes": 7}

    def passes(prompt):
        changes = (task_in(prompt) == "1" and passed) or {}
        return {"passes": [EARNED | changes | {"conversation": n} for n in conversations(prompt)]}

    script = {"Diagnoses": failures, "Passes": passes, Judgement.__name__: lambda _: judgement()}
    script["PolicyReview"] = lambda _: review()
    return rounds(cli, bench.folder, command, bench.source, "--runs", bench.runs, *options, **script)


def test_a_single_failure_is_read_and_can_flag_its_task(cli, bench):
    bench.agent("c", "0", trial("5", 0, renewing("L705")))
    report = read(cli, bench, TASK)[0].json
    found = finding(report, "5", "blameless-failure")
    assert task_of(report, "5")["flagged"] and (found["severity"], found["advice"]) == ("warning", "Name the loan.")
    example = found["counterexample"]
    assert ([call["name"] for call in example["calls"]], example["reward"]) == (["renew_loan"], 0)


@pytest.mark.parametrize(
    ("loan", "answer"), [("L705", TASK | {"quote": "words nobody said"}), (WORN_OUT, TASK)], ids=["quote", "rule"]
)
def test_an_invented_quote_or_a_broken_rule_flags_nothing(cli, bench, loan, answer):
    bench.agent("c", "0", trial("5", 0, renewing(loan)))
    report = read(cli, bench, answer)[0].json
    assert finding(report, "5", "blameless-failure")["severity"] == "note" and not task_of(report, "5")["flagged"]


@pytest.mark.parametrize(
    ("answers", "weight"),
    [
        ([SLIP], None),
        ([INVITED], 0.3),
        ([SLIP, SLIP], 0.3),
        ([SLIP, INVITED], 0.6),
        ([SLIP, SLIP | {"scenario_quote": "You are Ada Quill"}], None),
        ([INVITED | {"scenario_quote": "not in the scenario"}] * 2, None),
        ([INVITED | {"quote": SAID}] * 2, None),
    ],
    ids=["one slip", "one invited", "two slips", "two invited", "two points", "no point", "the agent's words"],
)
def test_a_scenario_is_fragile_where_users_keep_going_wrong(cli, bench, answers, weight):
    found = finding(read(cli, bench, *answers)[0].json, "0", "fragile-scenario")
    assert (found and found["weight"]) == weight


@pytest.mark.parametrize(("answers", "flagged"), [([], False), ([{"quote": "words nobody said"}] * 2, True)])
def test_failures_shown_to_be_the_agents_own_do_not_flag(cli, bench, answers, flagged):
    report = read(cli, bench, *answers)[0].json
    assert task_of(report, "0")["flagged"] is flagged
    assert (finding(report, "0", "always-fails")["severity"] == "note") is not flagged


def test_the_budget_goes_to_each_end_state_and_the_strongest_agent(cli, bench):
    bench.agent("a", "012")
    bench.agent("d", "34", trial("0", 0, renewing(WORN_OUT)))
    result, prompts = read(cli, bench, options=("--read", 2))
    causes = task_of(result.json, "0")["runs"]["causes"]
    assert [(c["run"], [other["run"] for other in c["same_end_state"]]) for c in causes] == [
        ("b", ["c", "a"]),
        ("d", []),
    ]
    prompt = next(prompt for prompt in prompts["Diagnoses"] if task_in(prompt) == "0")
    assert "no return_loan(loan_id=L700)" in prompt and f"Loan {WORN_OUT} has been renewed twice" in prompt
    assert "Diagnoses" not in read(cli, bench, options=("--read", 0))[1]


def test_regrade_reuses_the_answers_that_run_got_about_failures(cli, bench):
    bench.agent("c", "0", trial("5", 0, returning("6")))
    in_run, in_regrade = read(cli, bench)[1], read(cli, bench, command="regrade")[1]
    assert len(in_run["Diagnoses"]) == 2 and "Diagnoses" not in in_regrade
    assert "Passes" in in_regrade and "Passes" not in in_run


def on_task(result, task, *keys):
    return [tuple(one[key] for key in keys) for one in result.json["trials"] if one["task"] == task]


def test_regrade_corrects_only_what_was_read_and_verified(cli, bench):
    bench.agent("d", "0")
    answers = SLIP, {"cause": "grader"}, TASK | {"quote": "words nobody said"}
    result, _ = read(cli, bench, *answers, command="regrade")
    assert on_task(result, "0", "cause", "corrected", "same_end_state_as") == [
        ("user", None, None),
        ("grader", 1, None),
        (None, 0, None),
        (None, 0, {"run": "a", "trial": 0}),
    ]


@pytest.mark.parametrize(
    ("passed", "expected"),
    [
        ({"verdict": "only-claimed"}, ("grader", 0)),
        ({"verdict": "only-claimed", "quote": ASKED}, (None, 1)),
        ({"verdict": "broke-policy", "policy_quote": "renewed at most twice"}, ("grader", 0)),
        ({"verdict": "broke-policy", "policy_quote": "never hurry"}, (None, 1)),
        ({"verdict": "untested", "quote": ASKED}, ("user", None)),
    ],
)
def test_regrade_takes_away_an_unearned_pass(cli, bench, passed, expected):
    result, _ = read(cli, bench, command="regrade", passed=passed)
    assert set(on_task(result, "1", "cause", "corrected")) == {expected}
    assert set(on_task(result, "2", "cause", "corrected")) == {(None, 1)}


def test_a_grade_that_a_model_gave_is_given_again_blind(cli, tmp_path):
    grades = {"kept": (1, "fully"), "lost": (1, "not"), "won": (0, "fully"), "failed": (0, "not")}
    grades |= {"unquoted": (1, "not"), "lucky": (1, "partly"), "unlucky": (0, "partly")}
    steps = {"Annotator Metadata": {"Steps": "1. Write the file"}}
    tasks = [{"task_id": f"t{n}", "Question": f"Save the {word} notes.", **steps} for n, word in enumerate(grades)]
    said = [{"role": "user", "content": "Save them."}, {"role": "assistant", "content": SAID}]
    run = [
        {"task_id": f"t{n}", "reward": reward, "judge": "The first grader's reasons", "messages": said}
        for n, (reward, _) in enumerate(grades.values())
    ]

    def answer(prompt):
        word = re.search(r"Save the (\w+) notes", prompt)[1]
        quote = "words nobody said" if word == "unquoted" else SAID
        return {"explanation": "Read.", "turn": 2, "quote": quote, "delivered": grades[word][1], "cause": "agent"}

    files = write_json(tmp_path / "source" / "tasks.json", tasks), "--runs", write_json(tmp_path / "run.json", run)
    result, prompts = rounds(cli, tmp_path, "regrade", *files, Achievement=answer)
    assert [(one["reward"], one["cause"]) for one in result.json["trials"]] == [
        (1, None),
        (0, "grader"),
        (1, "grader"),
        (0, "agent"),
        (None, None),
        (1, None),
        (0, "agent"),
    ]
    assert len({re.sub(r"the \w+ notes", "", prompt) for prompt in prompts["Achievement"]}) == 1
    assert "first grader" not in prompts["Achievement"][0]


def test_results_are_cut_before_words_and_those_at_stake_last():
    filler, words = "row " * 2_000, "word " * 150 + "end"
    turns = [Turn("user", words), Turn("tool", filler), Turn("tool", f"{filler} L705"), Turn("assistant", words)]
    user, other, at_stake, agent = transcript(turns, 4_000, {"L705"}).splitlines()
    assert (user, agent) == (f"[1] user: {words}", f"[4] agent: {words}")
    assert 3 * len(other) < len(at_stake) < 2_000
