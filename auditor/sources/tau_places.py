"""Where each part of a τ task stands in its entry."""

import re

from auditor.benchmark import Place, Task
from auditor.benchmark.values import Steps, dig
from auditor.sources.tau_calls import PAYLOAD

_CRITERIA = "evaluation_criteria"
_INSTRUCTIONS = ("user_scenario", "instructions")
_LISTS: dict[str, Steps] = {
    "action": (_CRITERIA, "actions"),
    "assertion": (_CRITERIA, "env_assertions"),
    "say": (_CRITERIA, "communicate_info"),
    "statement": (_CRITERIA, "nl_assertions"),
    "set-up call": ("initial_state", "initialization_actions"),
    "earlier message": ("initial_state", "message_history"),
}
_CALLS = ("action", "assertion", "set-up call")
_NAMED: dict[str, Steps] = {
    "persona": ("user_scenario", "persona"),
    "reward_basis": (_CRITERIA, "reward_basis"),
    **{part: (*_INSTRUCTIONS, part) for part in ("known_info", "unknown_info", "reason_for_call", "task_instructions")},
    **{str(path[-1]): path for path in _LISTS.values()},
}
_STEP = re.compile(r"\[(\d+)\]|([^.\[]+)")


def locate(task: Task, part: str, argument: Steps = ()) -> Place | None:
    """Besides the usual labels, a part can be a dotted path in the entry, as `description.notes`."""
    if task.place is None or not isinstance(task.raw, dict):
        return None
    path = _argument(task, part, argument) if argument else _part(task, part)
    return task.place.below(*path) if path else None


def _part(task: Task, part: str) -> Steps | None:
    kind, _, number = part.rpartition(" ")
    if kind in _LISTS and number.isdecimal():
        path = (*_LISTS[kind], int(number) - 1)
        return None if dig(task.raw, path) is None else path
    if part == "task_instructions" and isinstance(dig(task.raw, _INSTRUCTIONS), str):
        return _INSTRUCTIONS
    if part in _NAMED:
        return _NAMED[part]
    steps = tuple(int(position) if position else key for position, key in _STEP.findall(part))
    return steps if steps and steps[0] in task.raw else None


def _argument(task: Task, part: str, argument: Steps) -> Steps | None:
    kind, call = part.rpartition(" ")[0], _part(task, part)
    if kind not in _CALLS or not call or task.malformed:
        return None
    path = (*call, "arguments")
    if kind == "action" and task.criteria.actions[int(call[-1])].wrapper:
        path = (*path, PAYLOAD)
    # Arguments that are written as one string of JSON have no places of their own.
    return (*path, *argument) if isinstance(dig(task.raw, path), dict) else None
