"""One line of a result file as a conversation."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from auditor.benchmark import Action
from auditor.benchmark.script import Script
from auditor.benchmark.values import brief
from auditor.runs.bfcl.replies import Unreadable, listed_calls, python_calls, written_calls
from auditor.runs.bfcl.scores import Entry
from auditor.runs.conversation import IS_ANSWER, TURN, decoded

Message = dict[str, Any]
_OTHER_LANGUAGES = ("java", "javascript")


@dataclass(frozen=True)
class Style:
    """How one file's model writes its calls, and whether a score file says what BFCL made of them."""

    is_listed: bool
    """They come as data, through the vendor's tool calling. Any text is then only text."""
    is_tagged: bool
    is_scored: bool

    def calls(self, reply: Any, functions: Collection[str]) -> list[Action]:
        if not isinstance(reply, str):
            return listed_calls(reply)
        return [] if self.is_listed else written_calls(reply, functions, self.is_tagged)


def is_multi_turn(result: Any) -> bool:
    """Its result is a list of turns, each a list of replies."""
    return isinstance(result, list) and bool(result) and all(isinstance(turn, list) for turn in result)


def messages_of(entry: Entry, failure: Entry | None, script: Script | None, style: Style) -> list[Message]:
    """`failure` is its line in the score file. It raises `Unreadable` if the calls cannot be told."""
    functions = {name for cue in script.cues for name in cue.tools} if script else set()
    if not is_multi_turn(entry["result"]):
        answer = _spoken(entry["result"], _answer(entry, failure, functions, style), functions, 1)
        return [*_asked(script, 1), answer | {IS_ANSWER: True}]
    messages: list[Message] = []
    logs = [log for log in entry.get("inference_log") or () if isinstance(log, dict)]  # the lists are states
    for number, replies in enumerate(entry["result"], 1):
        log = logs[number - 1] if number <= len(logs) else {}
        messages += log.get("begin_of_turn_query") or _asked(script, number)
        for step, reply in enumerate(replies):
            messages += _step(reply, log.get(f"step_{step}"), functions, style, number)
    return messages


def _asked(script: Script | None, number: int) -> list[Message]:
    cues = script.cues[number - 1 : number] if script else ()
    return [{"role": role, "content": text} for cue in cues for role, text in cue.messages]


def _answer(entry: Entry, failure: Entry | None, functions: Collection[str], style: Style) -> list[Action]:
    """What the model's own handler made of a failed answer outranks our reading of it."""
    if failure:
        return listed_calls(failure.get("model_result_decoded") or failure.get("decoded_result"))
    reply, set_name = entry["result"], str(entry["id"]).rpartition("_")[0]
    if style.is_scored and set_name.endswith("irrelevance"):  # it passed, so the handler found no call
        return []
    is_code = not (style.is_listed or (style.is_tagged and "<tool_call>" in str(reply)))
    if is_code and set_name.endswith(_OTHER_LANGUAGES):
        raise Unreadable
    return style.calls(reply, functions)


def _step(
    reply: Any, log: Sequence[Message] | None, functions: Collection[str], style: Style, turn: int
) -> Iterator[Message]:
    if log is None:
        calls = style.calls(reply, functions)
        yield _spoken(reply, calls, functions, turn) | {IS_ANSWER: True}
        return
    made = next((line["model_response_decoded"] for line in log if "model_response_decoded" in line), ())
    calls = [] if not made else listed_calls(reply) or [call for text in made for call in python_calls(text)]
    yield _spoken(reply, calls, functions, turn)
    results = [line.get("content") for line in log if line.get("role") == "tool"]
    for result in results[: len(calls)]:
        returned = decoded(result)
        yield {"role": "tool", "content": result, "error": isinstance(returned, dict) and "error" in returned}


def _spoken(reply: Any, calls: Sequence[Action], functions: Collection[str], turn: int) -> Message:
    # Vendors refuse a dot in a name, so BFCL offers such a function with underscores.
    names = {name.replace(".", "_"): name for name in functions} | {name: name for name in functions}
    named = [replace(call, name=names.get(call.name, call.name)) for call in calls]
    return {
        "role": "assistant",
        "content": None if calls or not reply else reply if isinstance(reply, str) else brief(reply),
        "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in named] or None,
        TURN: turn,
    }
