"""Set cells in the text of a CSV or TSV table, leaving every other character as it is."""

import io
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from auditor.benchmark import Edit
from auditor.errors import AuditError
from auditor.sources.sheet import column_of, guarded

_BREAK = re.compile(r"\r\n|\r|\n")


def with_cells(file: Path, text: str, edits: Sequence[Edit]) -> str:
    """A cell's place is the line on which its row starts, from 0, and the heading of its column."""
    starts = [0, *accumulate(map(len, io.StringIO(text, newline="").readlines()))][:-1]
    columns: dict[str, tuple[str, int]] = {}
    cells: dict[tuple[int, int], str] = {}
    for edit in edits:
        match edit.kind, edit.place.path, edit.value:
            case "set", (int(line), str(name)), str(value) if 0 <= line < len(starts):
                delimiter, position = columns[name] = columns.get(name) or column_of(file, name)
            case _:
                raise AuditError(f"{file}: in a table only the text of a whole cell can be set. Edit it by hand.")
        if (span := _span(text, starts[line], delimiter, position)) is None:
            raise AuditError(f"{file}, line {line + 1}: the row has no cell under '{name}'.")
        new = _written(value, text[slice(*span)], delimiter)
        if cells.setdefault(span, new) != new:
            raise AuditError(f"{file}, line {line + 1}: two edits change the cell under '{name}'.")
    pieces, done = [], 0
    for (start, end), new in sorted(cells.items()):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def _span(text: str, start: int, delimiter: str, position: int) -> tuple[int, int] | None:
    """Where a cell of the row stands. The `csv` module gives a cell's value, and not its place."""
    mark = re.escape(delimiter)
    cell = rf'(?>"(?:[^"]|"")*+"|[^{mark}\r\n]*)'
    found = re.compile(rf"(?: *+{cell}{mark}){{{position}}} *+({cell})").match(text, start)
    return found.span(1) if found else None


def _written(value: str, old: str, delimiter: str) -> str:
    """Quoted if the old cell was or the new one must be, and with the old cell's kind of line break."""
    old_break = _BREAK.search(old)
    value = _BREAK.sub(old_break[0] if old_break else "\n", guarded(value))
    if old.startswith('"') or any(mark in value for mark in (delimiter, '"', "\r", "\n")):
        return '"' + value.replace('"', '""') + '"'
    return value
