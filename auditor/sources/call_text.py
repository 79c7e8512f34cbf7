"""Calls and values written as Python. They are parsed, and never evaluated."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from auditor.benchmark import Action, Tool
from auditor.files import parse_json

_NAME = re.compile(r"\w+([.-]\w+)*")
_JSON_WORDS = {"true": True, "false": False, "null": None}


class Malformed(Exception):
    """Why one task cannot be read."""


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_JSON_WORDS[node.id]) if node.id in _JSON_WORDS else node


def parse_calls(text: str, tools: Mapping[str, Tool], *, json_words: bool = False) -> list[Action]:
    """One call, or several in a list or parted by commas, semicolons or lines. `json_words` allows `true`."""
    with _parsing(text, "a call"):
        tree = ast.parse(text.strip())
        calls = []
        for statement in (_JsonWords().visit(tree) if json_words else tree).body:
            if not isinstance(statement, ast.Expr):
                raise ValueError("write name(argument=value)")
            node = statement.value
            calls += [_call(one, tools) for one in (node.elts if isinstance(node, ast.List | ast.Tuple) else [node])]
        if not calls:
            raise ValueError("it is empty")
        return calls


def written(call: Action) -> str:
    """The text that `parse_calls` reads as this call."""
    return f"{call.name}({', '.join(f'{name}={value!r}' for name, value in call.arguments.items())})"


def parse_value(text: str) -> Any:
    """JSON, or the Python literal that a data frame's export puts in its place."""
    with _parsing(text, "JSON"):
        try:
            return parse_json(text)
        except json.JSONDecodeError:
            return _literal(_JsonWords().visit(ast.parse(text.strip(), mode="eval").body))


@contextmanager
def _parsing(text: str, what: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes such as '\d', which Python keeps as written
            yield
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        too_deep = isinstance(error, RecursionError | MemoryError)
        cause = "it is nested too deeply" if too_deep else error.msg if isinstance(error, SyntaxError) else error
        raise Malformed(f"{text if len(text) <= 80 else text[:79] + '…'!r} is not {what}: {cause}") from error


def _literal(node: ast.expr) -> Any:
    try:
        return parse_json(json.dumps(ast.literal_eval(node)))
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"{ast.unparse(node)[:40]} is no plain value") from error


def _call(node: ast.expr, tools: Mapping[str, Tool]) -> Action:
    prefix = ""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):  # Python's reading of `get-tickets()`
        prefix, node = ast.unparse(node.left).replace(" ", "") + "-", node.right
    if not isinstance(node, ast.Call) or not _NAME.fullmatch(name := prefix + ast.unparse(node.func)):
        raise ValueError("write name(argument=value)")
    known = list(tools[name].schema.get("properties", ())) if name in tools else []
    arguments = {known[n] if n < len(known) else f"arg{n + 1}": _literal(value) for n, value in enumerate(node.args)}
    for keyword in node.keywords:
        if keyword.arg is None or keyword.arg in arguments:
            raise ValueError(f"it passes {keyword.arg} twice" if keyword.arg else "write out the arguments under **")
        arguments[keyword.arg] = _literal(keyword.value)
    return Action(name, arguments)
