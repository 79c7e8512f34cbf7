"""Tool schemas, in the OpenAI, Anthropic or MCP form."""

from pathlib import Path
from typing import Any

from auditor.benchmark import Tool
from auditor.errors import AuditError, dotted
from auditor.files import read_json

_SCHEMA_KEYS = frozenset({"properties", "additionalProperties", "$schema", "$ref", "allOf", "anyOf", "oneOf"})


def read_tools(file: Path) -> dict[str, Tool]:
    data = read_json(file)
    if isinstance(data, dict) and isinstance(data.get("result"), dict):
        data = data["result"]  # an MCP server's whole answer to tools/list
    entries = data.get("tools") if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise AuditError(f"{file}: expected a list of tools at the top level, or under the key 'tools'.")
    tools: dict[str, Tool] = {}
    for number, entry in enumerate(entries, 1):
        if (offered := _of_server(entry)) is not None:
            # Two servers may well have a tool of one name. A call cannot say which it means, so no schema binds it.
            for tool in (_served(one, f"{file}, server {number}") for one in offered):
                tools[tool.name] = tool if tools.get(tool.name, tool) == tool else Tool(tool.name, tool.description)
            continue
        tool = read_tool(entry, f"{file}, tool {number}")
        if tools.setdefault(tool.name, tool) != tool:
            raise AuditError(f"{file}, tool {number}: an earlier, different tool is also named '{tool.name}'.")
    return tools


def _of_server(entry: Any) -> list[Any] | None:
    """The tools of an entry that is a server, or a group of servers by name. None for an entry that is a tool."""
    inner = entry.get("tools") if isinstance(entry, dict) else None
    if isinstance(inner, dict):
        return [tool for server in inner.values() for tool in _of_server(server) or ()]
    return inner if isinstance(inner, list) else None


def _served(entry: Any, place: str) -> Tool:
    """A server's schema is not the benchmark's to mend, so a tool with an unreadable one keeps only its name."""
    try:
        return read_tool(entry, place)
    except AuditError:
        return read_tool({"name": entry.get("name")} if isinstance(entry, dict) else entry, place)


def read_tool(entry: Any, place: str) -> Tool:
    from jsonschema import Draft202012Validator, SchemaError

    if isinstance(entry, dict):
        entry = entry.get("function", entry)
    if not isinstance(entry, dict) or not isinstance(entry.get("name"), str):
        raise AuditError(f"{place}: a tool needs a 'name'.")
    place = f"{place} ({entry['name']})"
    given = [entry[key] for key in ("parameters", "inputSchema", "input_schema") if entry.get(key) is not None]
    schema = given[0] if given else {}
    if not isinstance(schema, dict):
        raise AuditError(f"{place}: its parameters should be a JSON Schema object.")
    if given and not _SCHEMA_KEYS & schema.keys() and schema.get("type") != "object":
        # Not a schema, only the arguments' names, each with its own schema or a few words.
        schema = {"properties": {k: v if isinstance(v, dict) else {"description": str(v)} for k, v in schema.items()}}
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise AuditError(f"{place}, {dotted(error.path)}: {error.message}.") from error
    hints = entry.get("annotations")
    read_only = hints.get("readOnlyHint") if isinstance(hints, dict) else None
    writes = not read_only if isinstance(read_only, bool) else None
    return Tool(entry["name"], str(entry.get("description") or ""), schema, writes)
