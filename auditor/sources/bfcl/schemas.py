"""What all of BFCL's sets share: ids, and functions described with its own names for types."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from auditor.benchmark import Tool
from auditor.benchmark.task import StrayAnswer, Task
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


def stray_answers(answers: Sequence[Line], tasks: Sequence[Task], by_position: bool) -> tuple[StrayAnswer, ...]:
    # A question that cannot be parsed may have any id, and is reported itself.
    if any(task.raw is None for task in tasks):
        return ()
    questions = {task.id for task in tasks}
    return tuple(
        StrayAnswer(given, line.number, tasks[position].id if by_position else None)
        for position, line in enumerate(answers)
        if (given := line_id(line)) and given not in questions
    )
