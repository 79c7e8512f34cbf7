"""`grade` against the rewards that τ itself gave."""

import json

import pytest
from support import task

from auditor.replay.session import Session
from auditor.runs.conversation import attempt_of
from auditor.runs.read import read_runs
from auditor.sources import grade, load
from auditor.sources.tau_task import read_task


@pytest.mark.parametrize(
    ("source", "file"), [("tau2/airline", "airline/qwen2.5-7b.json"), ("tau2/retail", "retail/gpt-5-nano.json")]
)
def test_grade_gives_the_recorded_reward(tau, data, source, file):
    benchmark, path = load(source), data / "runs" / file
    tasks, simulations = {one.id: one for one in benchmark.tasks}, json.loads(path.read_bytes())["simulations"]
    trials = read_runs([path], benchmark)[0].trials[:50]
    rewards = []
    with Session(tau, benchmark, 60) as toolbox:
        for trial in trials:
            recorded, its_task = simulations[trial.position], tasks[trial.task_id]
            attempt = attempt_of(recorded["messages"], recorded["termination_reason"], its_task)
            rewards.append(grade(its_task, attempt, toolbox).reward)
    assert rewards == [trial.reward for trial in trials]
    assert set(rewards) == {0, 1}


def exchange(role, name, result):
    asked = {"role": role, "content": None, "tool_calls": [{"id": name, "name": name, "arguments": {}}]}
    return [asked, {"role": "tool", "id": name, "content": result}]


def test_an_attempt_has_the_failed_calls_and_the_users_but_only_the_agents_words():
    earlier = [{"role": "assistant", "content": "Welcome back."}, *exchange("assistant", "look", "{}")]
    begun = read_task(task("Mend it.") | {"initial_state": {"message_history": earlier}})
    messages = [
        *earlier,
        {"role": "user", "content": "It costs 40."},
        *exchange("assistant", "mend", "Error: no"),
        *exchange("user", "restart", "Done"),
        {"role": "assistant", "content": "Sorry."},
    ]
    attempt = attempt_of(messages, "user_stop", begun)
    assert [(call.name, call.requestor) for call in attempt.calls] == [("mend", "assistant"), ("restart", "user")]
    assert attempt.said == ("Sorry.",) and attempt.finished
    assert grade(begun, attempt_of(messages, "max_steps", begun)).reward == 0
