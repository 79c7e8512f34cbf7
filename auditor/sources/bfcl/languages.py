"""The languages of the single-turn sets: their names for types, and the functions as an agent is shown them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from auditor.benchmark import Tool
from auditor.sources.bfcl import literals
from auditor.sources.bfcl.schemas import with_json_types

Schema = Mapping[str, Any]


@dataclass(frozen=True)
class Language:
    name: str
    types: Mapping[str, type]
    """What a value of each declared type is, once it has been read."""
    read: Callable[[str, str, str], Any] | None = None
    write: Callable[[Any, str, str], str] | None = None
    """This and `read` are for a language whose arguments are source code. They take the type and that of its items."""

    def sent(self, value: Any, parameter: Schema) -> Any:
        """`value` as an agent passes it."""
        return self.write(value, parameter.get("type", ""), item_type(parameter)) if self.write else value

    def tool(self, function: Schema) -> Tool:
        schema = dict(function["parameters"])
        if self.write:
            schema["properties"] = {name: self._as_code(one) for name, one in schema["properties"].items()}
        return Tool(function["name"], function.get("description", ""), with_json_types(schema))

    def _as_code(self, parameter: Schema) -> Schema:
        members = f" of {inner}" if (inner := item_type(parameter)) else ""
        keys = f" Its keys: {parameter['properties']}" if "properties" in parameter else ""
        hint = f"({self.name} source code for a value of type {parameter['type']}{members}.{keys})"
        kept = {key: value for key, value in parameter.items() if key not in ("items", "properties")}
        return kept | {"type": "string", "description": f"{parameter.get('description', '')} {hint}".strip()}


def item_type(parameter: Schema) -> str:
    items = parameter.get("items")
    return str(items.get("type", "")) if isinstance(items, dict) else ""


def _types(names: Mapping[type, str]) -> dict[str, type]:
    return {name: kind for kind, listed in names.items() for name in listed.split()}


PYTHON = Language(
    "Python",
    _types({str: "string any", int: "integer", float: "float", bool: "boolean", list: "array tuple", dict: "dict"}),
)
JAVA = Language(
    "Java",
    _types(
        {
            str: "String char any",
            int: "byte short integer long",
            float: "float double",
            bool: "boolean",
            list: "Array ArrayList",
            dict: "HashMap",
        }
    ),
    literals.from_java,
    literals.to_java,
)
JAVASCRIPT = Language(
    "JavaScript",
    _types({str: "String any", int: "integer Bigint", float: "float", bool: "Boolean", list: "array", dict: "dict"}),
    literals.from_javascript,
    literals.to_javascript,
)
