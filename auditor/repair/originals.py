"""The values that a repair's edits replace."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from auditor.benchmark import Edit, Task
from auditor.benchmark.values import dig
from auditor.repair.entry import inside
from auditor.repair.model import Replacement
from auditor.repair.verify_copy import edits_record
from auditor.sources.documents import json_lines, read_document, syntax_of


class Originals:
    """What the benchmark's files hold. One is read only for an edit outside a task's own entry, and then once."""

    def __init__(self) -> None:
        self._content = cache(_content)

    def replacements(self, task: Task, edits: Sequence[Edit]) -> tuple[Replacement, ...]:
        return tuple(self._replacement(task, edit) for edit in edits)

    def _replacement(self, task: Task, edit: Edit) -> Replacement:
        path, steps = edit.place.path, inside(task, edit.place)
        end = -1 if edit.kind == "insert" else None
        old = dig(self._content(edit.place.file), path[:end]) if steps is None else dig(task.raw, steps[:end])
        if steps is None:
            is_by_position = not edits_record(edit) and bool(path) and isinstance(path[0], int)
            steps = path[1:] if is_by_position else path
        return Replacement(edit, steps, old)


def _content(file: Path) -> Any:
    syntax = syntax_of(file)
    if syntax == "lines":
        values = {line.number: line.value for line in json_lines(file)}
        return [values.get(number) for number in range(1, max(values, default=0) + 1)]
    return read_document(file, syntax) if syntax in ("json", "yaml") else None
