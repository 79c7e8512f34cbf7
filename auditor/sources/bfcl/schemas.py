"""What all of BFCL's sets share: ids, and functions described with its own names for types."""

from pathlib import Path
from typing import Any

from auditor.benchmark import Tool
from auditor.errors import AuditError
from auditor.sources.documents import Line, json_lines
from auditor.sources.tools import read_tool

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def line_id(line: Line) -> str:
    return str(line.value.get("id", "")) if isinstance(line.value, dict) else ""


def documented_functions(folder: Path) -> dict[str, dict[str, Tool]]:
    """By the name of their file, without its ending."""
    tools: dict[str, dict[str, Tool]] = {}
    for file in sorted(folder.glob("*.json")):
        for line in json_lines(file):
            place = f"{file}, line {line.number}"
            if line.problem:
                raise AuditError(f"{place}: {line.problem}.")
            tool = read_tool(with_json_types(line.value), place)
            tools.setdefault(file.stem, {}).setdefault(tool.name, tool)
    if not tools:
        raise AuditError(f"{folder}: no function schemas here. Copy BFCL's folder of this name, or give --tools.")
    return tools


def with_json_types(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {
        key: _TYPES.get(value, value) if key == "type" and isinstance(value, str) else with_json_types(value)
        for key, value in node.items()
        if (key, value) != ("type", "any")
    }
