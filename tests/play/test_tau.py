"""On τ's own tools. AUDIT_TEST_ALL=1 plays every recorded conversation, not a sample."""

import json
import os
import subprocess

import pytest
from play.scripted import STOP, call, played, replies_in, say

from auditor import load

EVERY = 1 if os.environ.get("AUDIT_TEST_ALL") else 25
RUNS = ["azure_gpt-4o", "claude-opus-4-6", "claude-sonnet-4-5", "gpt-5.4", "qwen2.5-7b"]
"""Those that τ's own loop recorded."""
REGRADE = """
import json, sys
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import MagicMock

# τ imports these for its models, tables and servers. CI does not install them, and grading does not use them.
for name in ("pandas", "litellm", "rich", "fastapi", "gymnasium"):
    if not find_spec(name):
        parts = ("", ".caching", ".caching.caching", ".main", ".console", ".panel", ".table", ".text", ".layout")
        sys.modules |= {name + part: MagicMock() for part in parts}
from tau2.data_model.simulation import Results
from tau2.evaluator.evaluator import EvaluationType, evaluate_simulation

results = Results.load(Path(sys.argv[1]))
tasks, domain = {task.id: task for task in results.tasks}, results.info.environment_info.domain_name
graded = (evaluate_simulation(s, tasks[s.task_id], EvaluationType.ALL, False, domain) for s in results.simulations)
print(json.dumps([info.reward for info in graded]))
"""


def tool_results(messages):
    return [(message["content"], message["error"]) for message in messages if message["role"] == "tool"]


def recorded(data, name, folder):
    """A run's own tasks as a benchmark, and a sample of its trials, less those where the agent broke τ's protocol."""
    run = json.loads((data / "runs/airline" / f"{name}.json").read_text())
    folder.mkdir()
    (folder / "tasks.json").write_text(json.dumps(run["tasks"]))
    for file in ("db.json", "policy.md"):
        (folder / file).symlink_to(data / "tau2/airline" / file)
    return load(folder), [one for one in run["simulations"] if one["termination_reason"] != "agent_error"][::EVERY]


@pytest.mark.parametrize("name", RUNS if EVERY == 1 else RUNS[-1:])
def test_recorded_replies_give_the_recorded_results_and_tau_agrees(data, tau, tmp_path, name):
    benchmark, simulations = recorded(data, name, tmp_path / "airline")
    tasks = {task.id: task for task in benchmark.tasks}
    results, _ = played(benchmark, tau, map(replies_in, simulations), [tasks[one["task_id"]] for one in simulations])
    file = results.write(tmp_path)
    for trial, simulation in zip(results.trials, simulations, strict=True):
        assert tool_results(trial.messages) == tool_results(simulation["messages"]), trial.task.id
        assert (trial.ending, trial.reward) == (simulation["termination_reason"], simulation["reward_info"]["reward"])
    environment = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    graded = subprocess.run([tau, "-c", REGRADE, file], capture_output=True, text=True, env=environment, check=False)
    assert graded.returncode == 0, graded.stderr[-2000:]
    assert json.loads(graded.stdout.splitlines()[-1]) == [trial.reward for trial in results.trials]


def test_telecom_plays_to_a_pass_with_the_users_own_tools(data, tau):
    benchmark = load(data / "tau3/telecom")
    task = next(task for task in benchmark.tasks if len({action.requestor for action in task.criteria.actions}) == 2)
    script = [say("My phone is broken.")]
    for action in task.criteria.actions:
        made = call(action.name, action.arguments)
        script += [say("Try this."), made, say("I did.")] if action.requestor == "user" else [made]
    results, client = played(benchmark, tau, [[*script, say("Fixed."), STOP], [STOP]], [task], trials=2)
    assert [trial.reward for trial in results.trials] == [1, 0]
    offered = [{tool.name for tool in client.chats(side)[0].tools} for side in ("agent", "user")]
    assert all(offered)
    assert offered[0].isdisjoint(offered[1])
