"""The calls in a model's reply. They are parsed, and never evaluated."""

import ast
import re
import warnings
from collections.abc import Collection
from typing import Any

from auditor.benchmark import Action
from auditor.runs.conversation import decoded

_TAGGED = re.compile(r"<tool_call>\n(.*?)\n</tool_call>", re.DOTALL)


class Unreadable(Exception):
    """The reply may hold calls, in a syntax that only BFCL's handler for that model reads."""


def listed_calls(reply: Any) -> list[Action]:
    """From `[{name: arguments}]`. As in BFCL, one call whose arguments are not JSON leaves the reply with none."""
    entries = reply if isinstance(reply, list) else [reply]
    pairs = [(name, decoded(given)) for entry in entries if isinstance(entry, dict) for name, given in entry.items()]
    is_sound = all(isinstance(arguments, dict) for _, arguments in pairs)
    return [Action(name, arguments) for name, arguments in pairs] if is_sound else []


def written_calls(text: str, functions: Collection[str], is_tagged: bool) -> list[Action]:
    """From text: Python calls or, if the model `is_tagged`, JSON in tags. Prose has none."""
    tagged = [decoded(inner) for inner in _TAGGED.findall(text)] if is_tagged else []
    if tagged and all(isinstance(call, dict) and "name" in call for call in tagged):
        return listed_calls([{str(call["name"]): call.get("arguments")} for call in tagged])
    try:
        return python_calls(text)
    except Unreadable:
        if any(_is_called(name, text) for name in functions):
            raise
        return []


def _is_called(name: str, text: str) -> bool:
    """Prose names a function too, but not in quotes or before a bracket."""
    either = "[._]".join(map(re.escape, name.split(".")))
    return bool(re.search(rf"""(?<!\w){either}(\s*[({{<>]|["'])""", text))


def python_calls(text: str) -> list[Action]:
    """As BFCL reads them: the brackets and a fence are optional, and an argument without a name is dropped."""
    bare = text.strip("`\n ")
    listed = f"{'' if bare.startswith('[') else '['}{bare}{'' if bare.endswith(']') else ']'}"
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as '\d'
            tree = ast.parse(listed, mode="eval").body
        if not isinstance(tree, ast.List):
            raise Unreadable
        return [_call(node) for node in tree.elts]
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise Unreadable from error


def _call(node: ast.expr) -> Action:
    if not isinstance(node, ast.Call):
        raise Unreadable
    return Action(ast.unparse(node.func), {str(keyword.arg): _value(keyword.value) for keyword in node.keywords})


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Name(id=word):  # so `true` is the text "true"
            return word
        case ast.Call(keywords=[]) | ast.Subscript():
            return ast.unparse(node)
        case ast.List(elts=parts):
            return [_value(part) for part in parts]
        case ast.Tuple(elts=parts):
            return tuple(_value(part) for part in parts)
        case ast.Dict(keys=keys, values=values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True)}
        case ast.Constant(value=str() | int() | float() | None) | ast.UnaryOp():
            return ast.literal_eval(node)
    raise Unreadable  # such as arithmetic, which BFCL would evaluate
