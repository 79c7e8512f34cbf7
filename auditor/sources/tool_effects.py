"""Whether a function of a `tools.py` plainly changes the database that it is given."""

import ast
from collections.abc import Mapping

from auditor.sources.python_source import Function

_CHANGING = frozenset({"append", "extend", "insert", "remove", "pop", "popitem", "clear", "update", "sort", "reverse"})
_REACHING = frozenset({"get", "setdefault", "values"})


def changes_database(function: Function, helpers: Mapping[str, Function]) -> bool:
    """False says nothing, since it may write in a way that is not followed here."""
    held = _held(function, helpers)
    for node in ast.walk(function):
        match node:
            case ast.Subscript(value=target, ctx=ast.Store() | ast.Del()) if _is_held(target, held, helpers):
                return True
            case ast.Call(func=ast.Attribute(value=target, attr=method)) if method in _CHANGING:
                if _is_held(target, held, helpers):
                    return True
    return False


def _held(function: Function, helpers: Mapping[str, Function]) -> set[str]:
    """The names that only ever stand for the database or a part of it, and not for a copy."""
    held = {parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)[:1]}
    other: set[str] = set()
    for node in ast.walk(function):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) | ast.For(target=ast.Name(id=name), iter=value):
                (held if _is_held(value, held, helpers) else other).add(name)
    return held - other


def _is_held(node: ast.expr, held: set[str], helpers: Mapping[str, Function]) -> bool:
    match node:
        case ast.Name(id=name):
            return name in held
        case ast.Subscript(value=value, slice=key):
            return not isinstance(key, ast.Slice) and _is_held(value, held, helpers)
        case ast.Call(func=ast.Attribute(value=value, attr=method)):
            return method in _REACHING and _is_held(value, held, helpers)
        case ast.Call(func=ast.Name(id=name), args=[first, *_]) if name in helpers:
            others = {other: helper for other, helper in helpers.items() if other != name}
            return _is_held(first, held, helpers) and _returns_a_part(helpers[name], others)
    return False


def _returns_a_part(helper: Function, helpers: Mapping[str, Function]) -> bool:
    held = _held(helper, helpers)
    returned = [node.value for node in ast.walk(helper) if isinstance(node, ast.Return) and node.value]
    return bool(returned) and all(_is_held(value, held, helpers) for value in returned)
