"""Messages in τ's form or OpenAI's."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Action, Attempt, Task
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import brief
from auditor.evidence.text import clip
from auditor.runs.model import Turn
from auditor.sources.tau_calls import unwrap

NORMAL_ENDINGS = (None, "user_stop", "agent_stop")
NOT_RUN = "not_run"
"""Marks the result of a call that `audit play` kept from the tools."""
TURN = "script_turn"
"""Where the user is scripted, a message's turn, counted from 1."""
IS_ANSWER = "is_answer"
"""Marks a message whose calls are graded without being made, and so have no results."""
FINAL_REPLY = "final_reply"
"""Marks the message that a harness handed to its grader as the answer. It may be empty."""
_LONGEST_MESSAGE = 900
_LONGEST_RESULT = 1_100


def decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _calls(message: dict[str, Any]) -> list[tuple[Any, Action]]:
    found = []
    for call in message.get("tool_calls") or ():
        inner = call.get("function") or call
        arguments = decoded(inner.get("arguments"))
        side = "user" if message.get("role") == "user" else "assistant"
        action = Action(str(inner.get("name")), arguments if isinstance(arguments, dict) else {}, side)
        found.append((call.get("id"), replace(unwrap(action), turn=message.get(TURN))))
    return found


def _results(message: dict[str, Any]) -> list[dict[str, Any]]:
    return list(message.get("tool_messages") or [message]) if message.get("role") == "tool" else []


def _exchanges(messages: Sequence[dict[str, Any]]) -> list[tuple[Action, dict[str, Any]]]:
    """Each call with the message that answers it. One that got no answer was never run."""
    answered, waiting = list[tuple[Action, dict[str, Any]]](), list[tuple[Any, Action]]()
    for message in messages:
        if message.get(IS_ANSWER):
            answered += [(action, {}) for _, action in _calls(message)]
            continue
        waiting = _calls(message) or waiting
        for result in _results(message):
            answers = result.get("tool_call_id") or result.get("id")
            place = next((n for n, (call_id, _) in enumerate(waiting) if call_id == answers), 0)
            if waiting:
                answered.append((waiting.pop(place)[1], result))
    return [(action, result) for action, result in answered if not result.get(NOT_RUN)]


def _is_refusal(result: dict[str, Any]) -> bool:
    return bool(result.get("error")) or str(result.get("content")).startswith("Error")


def successful_calls(messages: Sequence[dict[str, Any]]) -> tuple[Action, ...]:
    return tuple(action for action, result in _exchanges(messages) if not _is_refusal(result))


def attempt_of(messages: Sequence[dict[str, Any]], ending: str | None, task: Task) -> Attempt:
    """A recorded conversation as a grader takes it. `ending` is its `termination_reason`.

    The recorded results are left out, since another version of the tools may word them otherwise.
    """
    own = messages[len(task.initial.history) :]  # a record begins with the task's messages, which the grader adds
    spoken = (message.get("content") for message in own if message.get("role") == "assistant")
    return Attempt(
        calls=tuple(action for action, _ in _exchanges(own)),
        said=tuple(text for text in spoken if isinstance(text, str) and text.strip()),
        finished=ending in NORMAL_ENDINGS,
        reply=next((message["content"] for message in own if message.get(FINAL_REPLY)), None),
    )


def results_of(messages: Sequence[dict[str, Any]], task: Task) -> list[tuple[bool, Any]]:
    """For each of `attempt_of`'s calls, whether it was refused when it was made, and what it returned."""
    own = messages[len(task.initial.history) :]
    return [(_is_refusal(result), decoded(result.get("content"))) for _, result in _exchanges(own)]


def count_turns(messages: Sequence[dict[str, Any]]) -> int:
    """The agent's messages, whether text or tool calls."""
    return sum(message.get("role") == "assistant" for message in messages)


def turns_of(messages: Sequence[dict[str, Any]]) -> list[Turn]:
    turns = []
    for message in messages:
        if results := _results(message):
            turns += [Turn("tool", brief(decoded(result.get("content") or ""))) for result in results]
        elif message.get("role") != "system":
            calls = tuple(action for _, action in _calls(message))
            turns.append(Turn(str(message.get("role")), str(message.get("content") or ""), calls))
    return turns


def turn_text(turn: Turn) -> str:
    """A turn as a model sees it, and as its quotes are checked against."""
    text = clip(squeezed(turn.text), _LONGEST_RESULT if turn.role == "tool" else _LONGEST_MESSAGE)
    return " ".join(filter(None, [text, *(f"CALLS {call}" for call in turn.calls)]))


def transcript(turns: Sequence[Turn]) -> str:
    names = {"assistant": "agent"}
    return "\n".join(f"[{n}] {names.get(t.role, t.role)}: {turn_text(t)}" for n, t in enumerate(turns, 1))
