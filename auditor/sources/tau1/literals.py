"""The list of tasks in a Python file, and the values that are written out in it."""

import ast
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from auditor.benchmark import Place
from auditor.benchmark.values import listing
from auditor.errors import AuditError
from auditor.files import MAX_DEPTH, reading
from auditor.sources.python_source import Unreadable, assigned, last_name, parse

_MODELS = ("Task", "Action")
Members = dict[str | int, ast.expr]


class NotLiteral(Exception):
    """Only running the code would give the value."""


class Constructed(dict[str, Any]):
    """The keywords of a `Task(...)`, which τ-bench validates as it imports the file."""


@dataclass(frozen=True)
class TaskList:
    node: ast.List | ast.Tuple
    remarks: tuple[str, ...]
    """Where running the file may give other tasks, or number them otherwise."""


def task_list(file: Path) -> TaskList:
    with reading(file):
        try:
            body = parse(file).body
        except Unreadable as error:
            raise AuditError(f"{file}: cannot be parsed as Python ({error}).") from error
    lists = {
        target.id: (statement.value, position)
        for position, statement in enumerate(body)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, ast.List | ast.Tuple)
        if any(map(_is_task, statement.value.elts))
        for target in assigned(statement)[:1]
        if isinstance(target, ast.Name)
    }
    if not lists:
        raise AuditError(
            f"{file}: no list of tasks is written out in it, as in TASKS = [Task(...)]. The file is never run, so "
            "tasks that code builds cannot be read."
        )
    if len(lists) > 1:
        raise AuditError(f"{file} holds {len(lists)} lists of tasks: {listing(list(lists))}. Keep one to a file.")
    [(name, (node, position))] = lists.items()
    uses = [
        one for later in body[position + 1 :] for one in ast.walk(later) if isinstance(one, ast.Name) and one.id == name
    ]
    spread = [entry for entry in node.elts if isinstance(entry, ast.Starred)]
    remarks = [
        f"line {one.lineno} uses {name}. It was not run, so any change it makes is not audited" for one in uses[:1]
    ]
    remarks += [f"line {one.lineno} counts as one task, so later ids may not be τ-bench's" for one in spread[:1]]
    return TaskList(node, tuple(f"{file.name}: {remark}." for remark in remarks))


def _is_task(node: ast.expr) -> bool:
    return (isinstance(node, ast.Call) and last_name(node) == "Task") or "instruction" in members(node)


def members(node: ast.expr) -> Members:
    """By key, keyword or position. Of a repeated key the last counts, as in Python."""
    match node:
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return dict(enumerate(elements))
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            return {
                key.value: value for key, value in pairs if isinstance(key, ast.Constant) and isinstance(key.value, str)
            }
        case ast.Call(keywords=keywords):
            return {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
    return {}


def value_of(node: ast.expr, depth: int = 0) -> Any:
    """As JSON would hold it. `Task(...)` and `Action(...)` are the objects of their keywords."""
    if depth > MAX_DEPTH:
        raise NotLiteral(f"line {node.lineno} is nested deeper than the limit of {MAX_DEPTH} levels")
    match node:
        case ast.Constant(value=None | str() | int() | float() as value) if value != math.inf:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float()) as number):
            return -value_of(number)
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [value_of(element, depth + 1) for element in elements]
        case ast.Dict() | ast.Call() if _is_written_out(node):
            fields = {str(key): value_of(member, depth + 1) for key, member in members(node).items()}
            return Constructed(fields) if depth == 0 and last_name(node) == "Task" else fields
    raise NotLiteral(f"line {node.lineno} holds something other than plain data, and the file is never run")


def _is_written_out(node: ast.Dict | ast.Call) -> bool:
    if isinstance(node, ast.Dict):
        return all(isinstance(key, ast.Constant) and isinstance(key.value, str) for key in node.keys)
    return last_name(node) in (*_MODELS, "dict") and not node.args and len(members(node)) == len(node.keywords)


def lines_of(places: Iterable[Place]) -> dict[Place, int]:
    """A value that is left out has the line of what would hold it."""
    listed, lines = cache(task_list), {}
    for place in places:
        node: ast.expr = listed(place.file).node
        for step in place.path:
            if (member := members(node).get(step)) is None:
                break
            node = member
        lines[place] = node.lineno
    return lines
