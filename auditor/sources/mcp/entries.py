"""What the MCP formats share: each is a table with columns of its own, and grades nothing but prose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Criteria, Part, Source, Task
from auditor.errors import AuditError
from auditor.sources.sheet import heading, read_rows

ONLY_A_MODEL = "only a model can check it"
NO_SERVERS = "They are on MCP servers, which are never started, so its tasks cannot be replayed or played."


def has_columns(source: Source, headings: Sequence[str]) -> bool:
    """A user who names columns asks for a plain table."""
    if source.file is None or source.columns:
        return False
    try:
        return bool(read_rows(source.file, {name: [name] for name in headings}, list(headings)))
    except AuditError:
        return False


def key_of(entry: Any, name: str) -> str:
    """The entry's own spelling of a heading."""
    keys = entry if isinstance(entry, Mapping) else ()
    return name if name in keys else next((key for key in keys if heading(key) == heading(name)), name)


def cell(entry: Any, name: str) -> Any:
    return entry.get(key_of(entry, name)) if isinstance(entry, Mapping) else None


def in_prose(task: Task, prompt: Any, statements: Sequence[str]) -> Task:
    """The task as a table reads it, which keeps its fingerprint, unless that took its prose for calls or for data."""
    if task.criteria.statements and not task.criteria.actions:
        return task
    if task.raw is None or not (isinstance(prompt, str) and prompt.strip()):
        return task
    scenario = replace(task.scenario, parts=task.scenario.parts or {"scenario": prompt.strip()})
    criteria = Criteria(statements=tuple(statements), basis=frozenset({Part.STATEMENTS.value}))
    return replace(task, scenario=scenario, criteria=criteria, malformed=None)
