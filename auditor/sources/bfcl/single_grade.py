"""The reward on a single-turn task, as BFCL's checker of calls gives it. No function is ever run."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from auditor.benchmark import Action, Attempt, Grade, Part, Task
from auditor.benchmark.accepted import LEFT_OUT, examples
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.values import count
from auditor.sources.bfcl.arguments import Crash, fault
from auditor.sources.bfcl.languages import JAVA, JAVASCRIPT, PYTHON, Language, Schema

NO_CALL = "No function may be called: any call fails, and any answer in words passes."
ANY_CALL = "A function must be called: any call passes, whatever its name and arguments."

_CATEGORY = re.compile(r"(?:parallel|multiple|simple|(?:ir)?relevance|java)\w*")


def category(task: Task) -> str:
    """The name of its set, which decides how it is graded. Ids begin with it, and outlast the renaming of a file."""
    found = _CATEGORY.search(task.id) or _CATEGORY.search(task.file.stem if task.file else "")
    return found[0] if found else "parallel_multiple"


def language_of(task: Task) -> Language:
    name = category(task)
    return JAVASCRIPT if "javascript" in name else JAVA if "java" in name else PYTHON


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    part = Part.CALLS.value
    if task.malformed:
        return Grade({part: None}, {part: "the task cannot be read"})
    try:
        reason = _failure(task, attempt.calls)
    except Crash as error:
        return Grade({part: None}, {part: str(error)}, crash=str(error))
    return Grade({part: not reason}, {part: reason} if reason else {})


def _failure(task: Task, calls: Sequence[Action]) -> str | None:
    expected, name = task.criteria.actions, category(task)
    if task.criteria.rule == NO_CALL:
        return f"{calls[0].name} is called, and no call is expected" if calls else None
    if task.criteria.rule == ANY_CALL:
        return None if calls else "no call is made"
    is_parallel = "parallel" in name
    wanted = len(expected) if is_parallel or "multiple" in name else 1
    if len(calls) != wanted:
        return f"it has {count(len(calls), 'call')}, and the checker wants {wanted}"
    # Each expected call takes the first free call that fits it, even if a later one needed that call.
    free = list(calls if is_parallel else calls[:1])
    for number, action in enumerate(expected if is_parallel else expected[:1], 1):
        fitting = (at for at, call in enumerate(free) if next(_faults(task, action, call), None) is None)
        if (taken := next(fitting, None)) is None:
            nearest = min(free, key=lambda call: (call.name != action.name, len(_all_faults(task, action, call))))
            return f"action {number}: {'; '.join(_all_faults(task, action, nearest))}"
        del free[taken]
    return None


def function_for(task: Task, name: str) -> Schema | None:
    """A simple set is graded by its first function, whichever the answer names."""
    is_chosen = "parallel" in category(task) or "multiple" in category(task)
    return next((one for one in task.initial.functions if one["name"] == name or not is_chosen), None)


def _all_faults(task: Task, expected: Action, call: Action) -> list[str]:
    found: list[str] = []
    with suppress(Crash):  # the checker stops at the first fault, so it does not get this far
        for one in _faults(task, expected, call):
            found.append(one)
    return found


def _faults(task: Task, expected: Action, call: Action) -> Iterator[str]:
    function, accepted = function_for(task, expected.name), expected.accepted or {}
    if function is None:
        raise Crash(f"{expected.name} is not among the task's functions")
    if "required" not in function["parameters"]:
        raise Crash(f"the parameters of {function['name']} have no list 'required'")
    if call.name != function["name"]:
        yield f"{call.name} is called, and not {function['name']}"
        return
    parameters, required = function["parameters"]["properties"], function["parameters"]["required"]
    for name in required:
        if name not in call.arguments:
            yield f"{name} is required, and {'left out' if accepted.get(name) else 'has no accepted value'}"
    for name, value in call.arguments.items():
        if name not in parameters:
            yield f"{name} is no parameter of {call.name}"
        elif name not in accepted:
            yield f"{name} is passed, and the answer does not list it"
        elif problem := fault(value, parameters[name], accepted[name], language_of(task)):
            yield f"{name} {problem}"
    for name, values in accepted.items():
        if name not in call.arguments and name not in required and LEFT_OUT not in values:
            yield f"{name} is left out, which the answer does not allow" if values else f"{name} has no accepted value"


def as_sent(task: Task, tool: str, argument: str, value: Any) -> Any:
    function = function_for(task, tool)
    return language_of(task).sent(value, function["parameters"]["properties"].get(argument, {}) if function else {})


def best_arguments(task: Task, expected: Action) -> dict[str, Any]:
    """For each argument an accepted value that the checker takes, or none if it may be left out, or else the first."""
    function = function_for(task, expected.name)
    schema = function["parameters"] if function else {"properties": {}}
    arguments = {}
    for name, accepted in (expected.accepted or {}).items():
        parameter = schema["properties"].get(name)
        is_needed = LEFT_OUT not in accepted or name in schema.get("required", ())
        values = [as_sent(task, expected.name, name, value) for value in examples(accepted)]
        if is_needed and LEFT_OUT in accepted:  # the mark also matches an empty text or list
            values += [LEFT_OUT, as_sent(task, expected.name, name, [])]
        taken = [value for value in values if parameter and _is_taken(value, parameter, accepted, language_of(task))]
        if choices := taken or (values if is_needed else []):
            arguments[name] = choices[0]
    return arguments


def _is_taken(value: Any, parameter: Schema, accepted: Sequence[Any], language: Language) -> bool:
    try:
        return fault(value, parameter, accepted, language) is None
    except Crash:
        return False
