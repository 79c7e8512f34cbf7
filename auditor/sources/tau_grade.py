"""τ's grader. It follows `src/tau2/evaluator/` of tau2-bench v1.0.1."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from auditor.benchmark import Action, Attempt, Grade, Part, Task
from auditor.benchmark.attempt import NEEDS_TOOLS
from auditor.benchmark.environment import CannotStart, Reply, Toolbox, differences

GREETING = "Hi! How can I help you today?"
"""τ says this for the agent, unless the task starts with messages of its own."""

UNFINISHED = "termination"
"""The one part of the grade of a conversation that was cut short."""

Faults = dict[Part, str | None]
"""For each part that was computed, why it fails, or None if it passes."""
_Differences = tuple[tuple[str, str, str], ...]


class _Crash(Exception):
    """τ's grader raises."""


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    if not attempt.finished:
        return Grade({UNFINISHED: False}, {UNFINISHED: "the conversation did not end with a stop"})
    criteria, crash, apart = task.criteria, None, _Differences()
    faults: Faults = {Part.CALLS: _call_not_made(task, attempt), Part.WORDS: _not_said(task, attempt)}
    faults |= {} if criteria.statements else {Part.STATEMENTS: None}
    faults |= {} if criteria.assertions else {Part.ASSERTIONS: None}
    if not criteria.has_target:
        faults[Part.STATE] = None
    elif toolbox:
        try:
            apart, faults[Part.ASSERTIONS] = _on_the_tools(task, attempt, toolbox)
            faults[Part.STATE] = next((f"{at} is {ours}; expected: {wanted}" for at, ours, wanted in apart), None)
        except (_Crash, CannotStart) as error:
            crash = str(error)
    graded = [part for part in Part if part in criteria.basis]
    unknown = {part: "only a model can check it" if part is Part.STATEMENTS else NEEDS_TOOLS for part in graded}
    return Grade(
        parts={part.value: faults[part] is None if part in faults else None for part in graded},
        reasons={part.value: why for part in graded if (why := faults.get(part, crash or unknown[part]))},
        crash=crash,
        differences=apart,
    )


def earlier_calls(task: Task) -> list[Action]:
    """The calls in the conversation that a task starts with."""
    return [
        Action(call["name"], call.get("arguments") or {}, "user" if message.get("role") == "user" else "assistant")
        for message in task.initial.history
        if isinstance(message.get("tool_calls"), list)
        for call in message["tool_calls"]
        if isinstance(call, dict) and isinstance(call.get("name"), str)
    ]


def already_said(task: Task) -> list[str]:
    """What counts as the agent's words before it has written any."""
    if not task.initial.history:
        return [GREETING]
    spoken = (message.get("content") for message in task.initial.history if message.get("role") == "assistant")
    return [text for text in spoken if isinstance(text, str)]


def _not_said(task: Task, attempt: Attempt) -> str | None:
    # Commas go from the messages only, so a required string that has one is never found.
    messages = [text.lower().replace(",", "") for text in (*already_said(task), *attempt.said)]
    for wanted in task.criteria.must_say:
        if not any(wanted.lower() in message for message in messages):
            return f'the agent never says "{wanted}"'
    return None


def _call_not_made(task: Task, attempt: Attempt) -> str | None:
    made = [call.wrapper or call for call in (*earlier_calls(task), *attempt.calls)]
    for number, action in enumerate(task.criteria.actions, 1):
        if not any(_matches(action.wrapper or action, call) for call in made):
            return f"no call matches action {number}, {action.name}"
    return None


def _matches(expected: Action, call: Action) -> bool:
    """With no `compare_args`, the arguments that the caller passed are the ones compared."""
    if expected.name != call.name:
        return False
    compared = call.arguments if expected.compare_args is None else expected.compare_args
    wanted, given = ({k: v for k, v in one.arguments.items() if k in compared} for one in (expected, call))
    return wanted == given


def _on_the_tools(task: Task, attempt: Attempt, toolbox: Toolbox) -> tuple[_Differences, str | None]:
    """How the end state differs, and the first unmet assertion. τ runs those even if they do not count."""
    repeated = [place for place, call in enumerate(attempt.calls) if toolbox.is_repeated(call)]
    with toolbox.open(task) as environment:
        replies = environment.run([attempt.calls[place] for place in repeated], watched=False)
        state = environment.state()
        checked = environment.check(task.criteria.assertions)
    for place, reply in zip(repeated, replies, strict=True):
        if attempt.results and _parsed(attempt.results[place]) != _parsed(reply.text):
            raise _Crash(f"{attempt.calls[place].name} gives another result when the grader makes the call again")
    unmet = list(_unmet(task.criteria.assertions, checked))
    return tuple(differences(state, toolbox.rehearsal(task).target)), unmet[0] if unmet else None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _unmet(assertions: Sequence[Action], replies: Sequence[Reply]) -> Iterator[str]:
    for number, (assertion, reply) in enumerate(zip(assertions, replies, strict=True), 1):
        if reply.truth is None:
            cause = "does not exist" if reply.missing else f"raises {reply.error}" if reply.raised else None
            raise _Crash(f"the assertion {assertion.name} {cause or 'gives neither true nor false'}")
        if reply.truth != assertion.expected:
            yield f"assertion {number}, {assertion.name}, does not hold"
