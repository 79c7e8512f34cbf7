"""Answers for the fake vendor that play the demo by its expected actions. They prove plumbing, not skill."""

import json

from fake_vendor import Turn

from auditor.files import datasets_dir

TASKS = {task["id"]: task for task in json.loads((datasets_dir() / "demo" / "tasks.json").read_bytes())}


def task_of(call, tasks=TASKS):
    """The user knows it from the scenario, and tells the agent its id."""
    if call.tools:
        return [text for role, text, _ in call.history if role == "user"][-1].split()[-1]
    scenarios = {name: task["user_scenario"]["instructions"] for name, task in tasks.items()}
    reasons = {name: told if isinstance(told, str) else told["reason_for_call"] for name, told in scenarios.items()}
    return next(name for name, reason in reasons.items() if reason.strip() in call.prefix)


def players(call, tasks=TASKS):
    """The agent makes one expected call a turn, and then says what it must."""
    name = task_of(call, tasks)
    if not call.tools:
        return f"I am calling about {name}" if len(call.history) == 1 else "Thank you. ###STOP###"
    criteria = tasks[name]["evaluation_criteria"]
    made = sum(role == "tool" for role, _, _ in call.history)
    if calls := [(action["name"], action["arguments"]) for action in criteria["actions"][made : made + 1]]:
        return Turn(calls=calls)
    return " ".join(["Done.", *(criteria["communicate_info"] or ())])
