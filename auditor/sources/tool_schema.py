"""A Python function's parameters as JSON Schema, from its annotations and its docstring."""

import ast
from collections.abc import Iterator
from typing import Any

from auditor.sources.python_source import Function, Module, last_name

Schema = dict[str, Any]

_TYPES = {
    "string": "str date datetime time EmailStr",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list List Sequence set Set tuple Tuple",
    "object": "dict Dict Mapping",
}
_JSON_TYPE = {name: kind for kind, names in _TYPES.items() for name in names.split()}
_ENUMS = frozenset({"Enum", "StrEnum", "IntEnum"})
_DEEPEST = 6
"""Ends a model or an alias that refers to itself."""


def parameters(function: Function) -> Iterator[tuple[ast.arg, ast.expr | None]]:
    """Each that a call can name, with its default. The first parameter is `self` or the database."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    is_static = any(last_name(decorator) == "staticmethod" for decorator in function.decorator_list)
    yield from list(zip(positional, defaults, strict=True))[0 if is_static else 1 :]
    yield from zip(given.kwonlyargs, given.kw_defaults, strict=True)


def describe(function: Function, module: Module) -> tuple[str, Schema]:
    """The function's description, and the schema of its arguments."""
    summary, described = _docstring(function)
    properties, required = {}, []
    for parameter, default in parameters(function):
        schema = properties[parameter.arg] = _schema(parameter.annotation, module, 0)
        if text := described.get(parameter.arg):
            schema["description"] = text
        if default is None:
            required.append(parameter.arg)
        elif _is_scalar(default):
            schema["default"] = ast.literal_eval(default)
    return summary, {"type": "object", "properties": properties, "required": required}


def _docstring(function: Function) -> tuple[str, dict[str, str | None]]:
    text = ast.get_docstring(function) or ""
    if "\n" not in text:
        return text, {}
    import docstring_parser

    try:
        parsed = docstring_parser.parse(text)
    except (docstring_parser.ParseError, IndexError):  # the latter on some malformed fields
        return text, {}
    summary = "\n\n".join(filter(None, [parsed.short_description, parsed.long_description]))
    return summary, {parameter.arg_name: parameter.description for parameter in parsed.params}


def _is_scalar(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | int | float | None)


def _schema(node: ast.AST | None, module: Module, depth: int) -> Schema:
    """What cannot be told is the empty schema, which allows anything."""
    if node is None or depth > _DEEPEST:
        return {}
    if isinstance(node, ast.BinOp):
        return _union([node.left, node.right], module, depth)
    if isinstance(node, ast.ClassDef):
        return _class(node, module, depth)
    name, inner = last_name(node), []
    if isinstance(node, ast.Subscript):
        inner = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if inner and name in ("Optional", "Union"):
        return _union(inner, module, depth)
    if inner and name == "Annotated":
        return _schema(inner[0], module, depth)
    if name == "Literal":
        return _choice(inner)
    if name in _JSON_TYPE:
        has_items = _JSON_TYPE[name] == "array" and len(inner) == 1
        return {"type": _JSON_TYPE[name]} | ({"items": _schema(inner[0], module, depth)} if has_items else {})
    found = module.find(node)
    return _schema(found.node, found.module, depth + 1) if found else {}


def _union(members: list[ast.expr], module: Module, depth: int) -> Schema:
    """None is left out: it says that the argument is optional, as `required` does."""
    given = [one for one in members if not (isinstance(one, ast.Constant) and one.value is None)]
    schemas = [_schema(one, module, depth) for one in given]
    return schemas[0] if len(schemas) == 1 else {"anyOf": schemas} if schemas and all(schemas) else {}


def _choice(values: list[ast.expr]) -> Schema:
    if not values or not all(map(_is_scalar, values)):
        return {}
    allowed = [ast.literal_eval(value) for value in values]
    return {"enum": allowed} | ({"type": "string"} if all(isinstance(one, str) for one in allowed) else {})


def _class(node: ast.ClassDef, module: Module, depth: int) -> Schema:
    if _ENUMS & set(map(last_name, node.bases)):
        return _choice([member.value for member in node.body if isinstance(member, ast.Assign)])
    fields: Schema = {}
    for base in node.bases:
        fields |= _schema(base, module, depth + 1).get("properties", {})
    for field in node.body:
        if isinstance(field, ast.AnnAssign):
            fields[last_name(field.target)] = _schema(field.annotation, module, depth + 1)
    return {"type": "object", "properties": fields} if fields else {}
