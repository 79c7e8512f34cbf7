"""The expected outcome in a table's cell: calls in their usual shapes, or prose."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from auditor.benchmark import Action, Tool
from auditor.benchmark.values import brief, normal
from auditor.sources.call_text import Malformed, parse_calls, parse_value

_NAME_KEYS = ("name", "tool", "tool_name", "function", "function_name", "action")
_ARGUMENT_KEYS = ("arguments", "args", "parameters", "params", "input", "tool_input", "kwargs")
_LABEL_KEYS = frozenset({"id", "type", "action_id", "requestor", *_NAME_KEYS})
_LIST_KEYS = ("tool_calls", "actions", "calls")
# `Refund(s) are issued` and `[Draft] Refuse` are prose, so a bracket alone makes neither a call nor JSON.
_CALL = re.compile(r"""(\[\s*)?[A-Za-z_][\w.-]*\((\s*(\w+\s*=|["'“‘\d\[{)-])|\S*\)\]?$)""")
_DATA = re.compile(r"""\{\s*["'“}]|\[\s*[\[\]{"'“]""")
_FENCE = re.compile(r"```(?:[a-z]+[ \t]*\n)?")
# A spreadsheet's cell often has a numbered list on one line: `1. find(a=1) 2. cancel(a=1)`.
_ENTRY_START = re.compile(r"^[ \t]*(?:[-*+•◦▪–][ \t]+|\(?\d{1,3}[.)](?!\d))|(?<=[)`])[,;]? +\d{1,3}[.)] |\n(?=`)", re.M)
_INLINE_CODE = re.compile(r"`([^`]+)`")
_ONLY_CODE = re.compile(r"(?:`[^`]+`[\s,;.→>-]*)+")


def read_outcome(value: Any, tools: Mapping[str, Tool]) -> Iterator[Action | str]:
    """Each expected call, and each statement."""
    if isinstance(value, list):
        for entry in value:
            yield from read_outcome(entry, tools)
    elif isinstance(value, dict):
        yield from _from_object(value, tools)
    elif value is not None and (text := str(normal(value)).strip()):
        yield from _from_text(text, tools)


def _from_text(text: str, tools: Mapping[str, Tool]) -> Iterator[Action | str]:
    if _DATA.match(text):
        yield from read_outcome(parse_value(text), tools)
    elif _CALL.match(text):
        yield from parse_calls(text, tools, json_words=True)
    elif (entries := _entries(text)) != [text] and any(map(_holds_calls, entries)):
        yield from read_outcome(entries, tools)
    else:
        yield text


def _entries(text: str) -> list[str]:
    """The parts of a cell that is written as Markdown: its code, its list's entries, and the prose between them."""
    if len(parts := _FENCE.split(text)) == 1:
        parts = _ENTRY_START.split(text)
    if len(parts) == 1 and _ONLY_CODE.fullmatch(text):
        parts = _INLINE_CODE.findall(text)
    return [entry for part in parts if (entry := part.strip())]


def _holds_calls(text: str) -> bool:
    entries = _entries(text)
    return bool(_DATA.match(text) or _CALL.match(text)) or (entries != [text] and any(map(_holds_calls, entries)))


def _from_object(entry: dict[str, Any], tools: Mapping[str, Tool]) -> Iterator[Action | str]:
    name = next((entry[key] for key in _NAME_KEYS if isinstance(entry.get(key), str)), None)
    given = [entry[key] for key in _ARGUMENT_KEYS if key in entry]
    if lists := [entry[key] for key in _LIST_KEYS if isinstance(entry.get(key), list)]:
        yield from read_outcome(lists[0], tools)
    elif "role" in entry:  # a message of a recorded conversation, of which only the calls are expected
        blocks = entry["content"] if isinstance(entry.get("content"), list) else []
        yield from read_outcome([b for b in blocks if isinstance(b, dict) and b.get("type") == "tool_use"], tools)
    elif isinstance(entry.get("function"), dict):
        yield from _from_object(entry["function"], tools)
    elif name and (given or entry.keys() <= _LABEL_KEYS):
        side = "user" if entry.get("requestor") == "user" else "assistant"
        yield Action(name, _arguments(name, given[0] if given else None), side)
    elif given and entry.keys() <= {*_ARGUMENT_KEYS, *_LABEL_KEYS}:
        raise Malformed("a call has arguments but no name")
    elif len(entry) == 1 and isinstance(arguments := next(iter(entry.values())), dict):
        yield Action(next(iter(entry)), arguments)
    elif entry:
        yield brief(entry)


def _arguments(name: str, given: Any) -> dict[str, Any]:
    arguments = parse_value(given) if isinstance(given, str) and given.strip() else given or {}
    if not isinstance(arguments, dict):
        raise Malformed(f"the arguments of {name} should be an object")
    return arguments
