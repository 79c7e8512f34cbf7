"""In the Java and JavaScript sets, each argument is a piece of source code. Read it as BFCL does, and write it.

BFCL reads by patterns and not by a parser: it splits at every comma, and a text that fits no pattern stays a text.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_WHOLE = r"-?\d+"
_DECIMAL = rf"{_WHOLE}(?:\.\d+)?"
_SCIENTIFIC = rf"{_DECIMAL}(?:[eE][+-]?\d+)?"
# By declared type: the digits, the suffix that must follow them, and the number that they make.
_Numbers = dict[str, tuple[str, str, Callable[[str], Any]]]
_JAVA_NUMBERS: _Numbers = {
    **dict.fromkeys(("byte", "short", "integer"), (_WHOLE, "", int)),
    "long": (_WHOLE, "[lL]", int),
    "float": (_SCIENTIFIC, "[fF]", float),
    "double": (_SCIENTIFIC, "", float),
}
_SCRIPT_NUMBERS: _Numbers = {
    "integer": (_WHOLE, "", int),
    "Bigint": (_WHOLE, "n", int),
    "float": (_DECIMAL, "", float),
}
_TRUTH = {"true": True, "false": False}
_SUFFIXES = {"long": "L", "float": "f"}
_JAVA_NAMES = {"integer": "int", "any": "Object"}

_NEW_LIST = r"new\s+ArrayList<\w*>"
_NEW_MAP = r"new\s+HashMap<.*?>\s*\(\)"
_ROWS = r"\s*\[.*?\]\s*(?:,\s*\[.*?\]\s*)*"


def _number(text: str, kind: str, numbers: _Numbers) -> Any:
    if kind not in numbers:
        return text
    digits, suffix, convert = numbers[kind]
    found = re.match(f"({digits}){suffix}$", text)
    return convert(found[1]) if found else text


def _untyped(text: str, quotes: str) -> Any:
    if _is_quoted(text, quotes):
        return text[1:-1]
    for convert in (int, float):
        with suppress(ValueError):
            return convert(text)
    return _TRUTH.get(text, text)


def _is_quoted(text: str, quotes: str) -> bool:
    return bool(text) and text[0] in quotes and text[-1] == text[0]


def _split(text: str) -> list[str]:
    return [piece.strip() for piece in text.split(",")]


def from_java(text: str, kind: str, inner: str = "") -> Any:
    if kind == "Array":  # its strings keep their quotation marks
        found = re.search(r"new\s+\w+\[\]\s*\{(.*?)\}", text)
        return [_java_member(piece, inner) for piece in _split(found[1]) if piece] if found else text
    if kind == "ArrayList":
        pieces = _list_members(text)
        if pieces is None:
            return text
        return [piece[1:-1] if inner in ("String", "char") else _java_member(piece, inner) for piece in pieces]
    if kind == "HashMap":
        return _java_map(text)
    return _TRUTH.get(text, text) if kind == "boolean" else _number(text, kind, _JAVA_NUMBERS)


def _java_member(text: str, kind: str) -> Any:
    if kind:
        return from_java(text, kind)
    suffixed = (_number(text, one, _JAVA_NUMBERS) for one in _SUFFIXES)
    return next((number for number in suffixed if number != text), _untyped(text, '"'))


def _list_members(text: str) -> list[str] | None:
    if listed := re.search(_NEW_LIST + r"\(Arrays\.asList\((.+?)\)\)", text):
        return _split(listed[1])
    if added := re.search(_NEW_LIST + r"\(\)\s*\{\{\s*(.+?)\s*\}\}", text, re.DOTALL):
        return [piece.strip() for piece in re.findall(r"add\((.+?)\)", added[1])]
    return [] if re.search(_NEW_LIST + r"\(\)", text) else None


def _java_map(text: str) -> Any:
    if body := re.search(_NEW_MAP + r"\s*\{([^}]*)\}", text, re.DOTALL):
        return {key: _java_member(value.strip(), "") for key, value in re.findall(r'put\("(.*?)",\s*(.*?)\)', body[1])}
    return {} if re.search(_NEW_MAP, text) else text


def from_javascript(text: str, kind: str, inner: str = "") -> Any:
    if kind == "array":
        return _script_array(text.strip(), inner)
    if kind == "dict":
        return _script_object(text.strip())
    if kind == "String":
        return text[1:-1] if _is_quoted(text, "\"'") else text
    return _TRUTH.get(text, text) if kind == "Boolean" else _number(text, kind, _SCRIPT_NUMBERS)


def _script_member(text: str, kind: str = "") -> Any:
    return from_javascript(text, kind) if kind else _untyped(text.strip(), "\"'")


def _script_array(text: str, inner: str) -> Any:
    if table := re.match(rf"\[{_ROWS}\]|new\s+Array\({_ROWS}\)", text):
        first, *rest = re.findall(r"\[(.*?)\]", table[0])
        return [list(map(_script_member, _split(row))) for row in (first.strip().removeprefix("["), *rest)]
    if not (found := re.match(r"\[(.*?)\]|new\s+Array\((.*?)\)", text)):
        return text
    body = (found[1] or found[2] or "").strip()
    return [_script_member(piece, inner) for piece in _split(body)] if body else []


def _script_object(text: str) -> Any:
    if not (body := re.match(r"\{(.*?)\}", text)):
        return text
    members = {}
    for key, written in re.findall(r"([^:]+):\s*(.*?)(?:,\s*(?=[^,]+:)|$)", body[1]):
        value = written.strip()
        is_array = value.startswith("[") and value.endswith("]")
        members[key.strip().strip("'\"")] = _script_array(value, "") if is_array else _script_member(value.strip("'\""))
    return members


def to_java(value: Any, kind: str, inner: str = "") -> str:
    """A text stays as it is, since it may be the name of a variable."""
    if isinstance(value, dict):
        puts = "".join(f"put({_json(key)}, {_java_literal(member)}); " for key, member in value.items())
        return f"new HashMap<String, Object>() {{{{ {puts}}}}}"
    if isinstance(value, list):
        members = ", ".join(_java_literal(member, inner) for member in value)
        if kind == "ArrayList":
            return f"new ArrayList<>(Arrays.asList({members}))" if value else "new ArrayList<>()"
        return f"new {_JAVA_NAMES.get(inner, inner) or 'Object'}[]{{{members}}}"
    return value if isinstance(value, str) else _java_literal(value, kind)


def _java_literal(value: Any, kind: str = "") -> str:
    if kind == "char" and isinstance(value, str):
        return f"'{value}'"
    return _json(value) + (_SUFFIXES.get(kind, "") if type(value) in (int, float) else "")


def to_javascript(value: Any, kind: str, inner: str = "") -> str:
    return value if isinstance(value, str) else _json(value) + "n" * (kind == "Bigint")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
