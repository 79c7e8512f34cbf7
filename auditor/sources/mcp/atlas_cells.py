"""The cells of MCP-Atlas that hold lists: its claims, its enabled tools and its conversations."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from auditor.benchmark import Action, RecordedCall

# Where claims are no list, the scorer cuts at the first of these that the text has.
_SEPARATORS = ("\n•", "\n-", "\n*", "\n1.", "\n2.", ";", "||", "\n")
_LIST_MARK = re.compile(r"^(?:[-*•·◦‣⁃]\s*)?(?:\d+[.)]\s*)?")
_SHORTEST_CLAIM = 4
# Most servers set no flag on a failure, and only begin their text so.
_ERROR_TEXT = re.compile(r"\s*(?:Error(?::| executing | calling )|MCP error |Traceback \(most recent call last\))")


def as_list(value: Any) -> list[Any] | None:
    """A list, also where a cell holds it as JSON or as Python writes it."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                value = parse(value.strip())
                break
    return value if isinstance(value, list) else None


def claims_in(value: Any) -> list[str]:
    """Each claim as the scorer parts them, with those that it goes on to drop."""
    entries = as_list(value)
    if entries is None:
        text = str(value or "").strip()
        entries = text.split(next((mark for mark in _SEPARATORS if mark in text), "\n"))
    return [claim for entry in entries if (claim := str(entry).strip())]


def is_scored(claim: str) -> bool:
    return len(_LIST_MARK.sub("", claim).rstrip("\"'”’")) >= _SHORTEST_CLAIM


def tool_names(value: Any) -> list[str]:
    """From a list of names or of objects with a name, or from names between commas."""
    entries = as_list(value)
    if entries is None:
        entries = str(value or "").split(",")
    names = (entry.get("name") if isinstance(entry, dict) else entry for entry in entries)
    return [name.strip() for name in names if isinstance(name, str) and name.strip()]


def text_of(content: Any) -> str:
    """A message's content, which a tool gives as a list of blocks."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        return str(content["text"]) if "text" in content else f"[{content.get('type', 'data')}, not shown]"
    return "" if content is None else str(content)


def recorded_calls(messages: list[Any]) -> tuple[RecordedCall, ...]:
    """Each call with the result that has its id or, failing that, the next in turn."""
    calls: list[tuple[Any, Action]] = []
    results: dict[int, dict[str, Any]] = {}
    waiting: list[int] = []
    for message in (message for message in messages if isinstance(message, dict)):
        if made := list(_calls(message)):
            waiting = list(range(len(calls), len(calls) + len(made)))
            calls += made
        elif message.get("role") == "tool" and waiting:
            place = next((n for n in waiting if calls[n][0] == message.get("tool_call_id")), waiting[0])
            waiting.remove(place)
            results[place] = message
    return tuple(
        RecordedCall(action, text_of(results[n].get("content")), is_error(results[n]))
        if n in results
        else RecordedCall(action)
        for n, (_, action) in enumerate(calls)
    )


def _calls(message: dict[str, Any]) -> Iterator[tuple[Any, Action]]:
    for call in as_list(message.get("tool_calls")) or ():
        if isinstance(call, dict) and isinstance(function := call.get("function", call), dict):
            yield call.get("id"), Action(str(function.get("name")), _object(function.get("arguments")))


def _object(value: Any) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        value = json.loads(value) if isinstance(value, str) else value
    return value if isinstance(value, dict) else {}


def is_error(result: dict[str, Any]) -> bool:
    content = result.get("content")
    blocks = [result, *(content if isinstance(content, list) else [content])]
    if any(isinstance(block, dict) and block.get("isError") is True for block in blocks):
        return True
    text = text_of(content)
    data = _object(text)
    return bool(_ERROR_TEXT.match(text) or data.get("status") == "error" or (len(data) == 1 and data.get("error")))
