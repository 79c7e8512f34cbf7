"""Rows from a CSV, a workbook, JSON, JSON Lines or YAML, as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from auditor.benchmark.values import Steps, listing, normal
from auditor.errors import AuditError
from auditor.files import MAX_BYTES, read_text, reading
from auditor.printable import safe
from auditor.sources.documents import json_lines, read_document, syntax_of
from auditor.words import words

Columns = Mapping[str, Sequence[str]]
"""For each column that the caller wants, the headings that it can have, best first."""
Required = Sequence[str | tuple[str, ...]]
"""The columns that a sheet must have. Of those in a tuple, one is enough."""

_HEADER_WITHIN = 30
_DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_YES = words("sheets", "yes")
_NO = words("sheets", "no")
_BLANK = words("sheets", "blank")


@dataclass(frozen=True)
class Row:
    file: Path
    line: int
    cells: dict[str, Any]
    """By the caller's name for the column. Empty cells are absent."""
    unit: str = "line"
    problem: str = ""
    """Why the row could not be read."""
    path: Steps = ()
    """Where an entry is in a JSON or YAML document."""
    entry: Any = None
    """The whole row, under the file's own headings."""
    keys: Mapping[str, Steps] = field(default_factory=dict)
    """Where each column is in `entry`."""

    def error(self, problem: str) -> AuditError:
        stop = "" if problem.endswith("?") else "."
        return AuditError(f"{self.file}, {self.unit} {self.line}: {problem}{stop}")

    def text(self, column: str) -> str:
        """A cell as text. A spreadsheet's `7.0` is the id `7`."""
        text = unicodedata.normalize("NFC", str(normal(self.cells.get(column, ""))))
        return re.sub(r"^(\d+)[.,]0+$", r"\1", text.strip())

    def word(self, column: str) -> str:
        """A cell for comparing: the same whatever its case, and however a keyboard spells its accents and digits."""
        return unicodedata.normalize("NFKC", self.text(column)).casefold()

    def number(self, column: str) -> float | None:
        text = self.word(column)
        if text in _BLANK:
            return None
        if not re.fullmatch(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", text):
            raise self.error(f"{column} is '{text}', which is not a number")
        return float(text.replace(",", "."))

    def truth(self, column: str, yes: Iterable[str] = (), no: Iterable[str] = ()) -> bool | None:
        text = self.word(column)
        if text in _YES.union(yes) or text in _NO.union(no):
            return text in _YES.union(yes)
        if text in _BLANK:
            return None
        raise self.error(f"{column} is '{text}'; write yes or no")


def heading(text: object) -> str:
    """`Task ID`, `task_id` and `taskId` are one heading."""
    return re.sub(r"[\W_]+", "", str(text)).casefold()


def read_sheet(file: Path, columns: Columns, required: Required) -> list[Row]:
    """The rows of a sheet in which every row must be readable."""
    rows = read_rows(file, columns, required)
    for row in rows:
        if row.problem:
            raise row.error(row.problem)
    return rows


def read_rows(file: Path, columns: Columns, required: Required) -> list[Row]:
    """The rows of a sheet, among them those with a `problem`."""
    if file.suffix.lower() in (".xls", ".ods", ".numbers", ".parquet"):
        raise AuditError(f"{file}: save it as .xlsx or .csv.")
    syntax = syntax_of(file)
    if syntax in ("workbook", "delimited"):
        return _from_grids(file, _workbook(file) if syntax == "workbook" else _delimited(file), columns, required)
    if syntax == "lines":
        entries = [(Row(file, line.number, {}, problem=line.problem), line.value) for line in json_lines(file)]
    else:
        entries = _entries(file, read_document(file, syntax), columns, required)
    return _from_objects(file, entries, columns, required)


def _chosen(headings: Sequence[object], columns: Columns) -> dict[str, int]:
    """The position of each wanted column. No heading serves two."""
    plain, chosen = [heading(text) for text in headings], dict[str, int]()
    for column, names in columns.items():
        places = (plain.index(name) for name in map(heading, names) if name in plain)
        if (place := next((place for place in places if place not in chosen.values()), None)) is not None:
            chosen[column] = place
    return chosen


def _missing(chosen: Mapping[str, int], required: Required) -> list[str]:
    choices = [(need,) if isinstance(need, str) else need for need in required]
    return [choice[0] for choice in choices if chosen.keys().isdisjoint(choice)]


class MissingColumn(AuditError):
    def __init__(self, file: Path, found: Iterable[object], columns: Columns, missing: Sequence[str]) -> None:
        wanted = "; ".join(f"'{columns[column][0]}'" for column in missing)
        seen = listing([str(text)[:40] for text in found if text not in (None, "")], 12) or "nothing"
        super().__init__(f"{file}: no column {wanted}. It has: {seen}.")
        self.missing = missing


Grid = list[tuple[int, Sequence[Any]]]


def _delimited(file: Path) -> Iterator[Grid]:
    lines = io.StringIO(read_text(file)).readlines()
    csv.field_size_limit(MAX_BYTES)

    def grid(delimiter: str) -> Grid:
        rows, done = Grid(), 0
        while (start := done) < len(lines):
            rest = map(lines.__getitem__, range(start, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                for cells in reader:
                    rows.append((done + 1, cells))
                    done = start + reader.line_num
            except csv.Error as error:
                # An open quotation mark has swallowed the rows after it, so go on from the very next line.
                done += 1
                rows.append((done, [error]))
        return rows

    return map(grid, _DELIMITERS)


def read_whole(file: Path) -> tuple[list[str], list[Row]]:
    """The headings and the rows of a CSV or TSV file whose columns are not known beforehand."""
    grids = [[row for row in grid if any(map(_filled, row[1]))] for grid in _delimited(file)]
    grid = max(map(_below_title, grids), key=_regularity) or grids[0]
    if not grid or isinstance(grid[0][1][0], csv.Error):
        raise AuditError(f"{file}: the first row must hold the table's headings.")
    names = [cell.strip() for cell in grid[0][1] if _filled(cell)]
    rows = _from_grids(file, [grid], {name: [name] for name in names}, names[:1])
    if faulty := next((row for row in rows if row.problem), None):
        raise faulty.error(faulty.problem)
    return names, rows


def _below_title(grid: Grid) -> Grid:
    """From the first row with several cells. Nothing if that is a row of a one-column table that holds a separator."""
    start = next((n for n, (_, cells) in enumerate(grid[:_HEADER_WITHIN]) if sum(map(_filled, cells)) > 1), len(grid))
    rest = grid[start:]
    return rest if not start or 2 * _regularity(rest)[0] > len(grid) else []


def _regularity(grid: Grid) -> tuple[int, int]:
    """How many rows are as wide as the first, and how wide that is."""
    width = len(grid[0][1]) if grid else 0
    return sum(len(cells) == width for _, cells in grid), width


def column_of(file: Path, name: str) -> tuple[str, int]:
    """The delimiter of a CSV or TSV file, and the position of the column with this very heading."""
    found = {
        (delimiter, cells.index(name))
        for delimiter, grid in zip(_DELIMITERS, _delimited(file), strict=True)
        for _, cells in grid[:_HEADER_WITHIN]
        if name in cells and len(cells) > 1
    }
    if len(found) != 1:
        raise AuditError(f"{file}: cannot tell which column is '{name}'. Make the change by hand.")
    return found.pop()


def _workbook(file: Path) -> Iterator[Grid]:
    from openpyxl import load_workbook

    with reading(file):
        try:
            book = load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError) as error:
            raise AuditError(f"{file}: not an Excel workbook.") from error
    return (list(enumerate(sheet.values, 1)) for sheet in book.worksheets)


def _from_grids(file: Path, grids: Iterable[Grid], columns: Columns, required: Required) -> list[Row]:
    """The table is in the reading, and under the row, in which most of the wanted headings stand."""
    best: tuple[dict[str, int], Grid] = ({}, [])
    for grid in grids:
        for start, (_, cells) in enumerate(grid[:_HEADER_WITHIN]):
            if len(chosen := _chosen(cells, columns)) > len(best[0]) or not best[1]:
                best = chosen, grid[start:]
    chosen, grid = best
    header = grid[0][1] if grid else []
    if missing := _missing(chosen, required):
        raise MissingColumn(file, header, columns, missing)
    for place in chosen.values():
        if sum(heading(text) == heading(header[place]) for text in header) > 1:
            raise AuditError(f"{file}, line {grid[0][0]}: two columns are called '{header[place]}'.")
    rows, keys = [], {column: (str(header[place]),) for column, place in chosen.items()}
    for line, cells in grid[1:]:
        wanted = {c: unguarded(cells[p]) for c, p in chosen.items() if p < len(cells) and _filled(cells[p])}
        if cells and isinstance(cells[0], csv.Error):
            problem = "a quotation mark is not closed, or stands undoubled inside a quoted cell"
            rows.append(Row(file, line, {}, problem=problem))
        elif any(map(_filled, cells[len(header) :])):
            problem = "more cells than headings; put quotation marks round a cell that holds the separator"
            rows.append(Row(file, line, wanted, problem=problem))
        elif wanted and list(cells) not in (list(header), ["```"]):
            rows.append(Row(file, line, wanted, entry=dict(zip(header, cells, strict=False)), keys=keys))
    return rows


def _filled(value: Any) -> bool:
    return value is not None and bool(str(value).strip())


def unguarded(value: Any) -> Any:
    """Undoes `guarded`."""
    if not isinstance(value, str):
        return value
    return value[1:] if value.startswith("'") and _FORMULA.match(value[1:]) else value.strip()


def _entries(file: Path, data: Any, columns: Columns, required: Required) -> list[tuple[Row, Any]]:
    """A document is a list of rows, an object that holds one such list, or a single row."""
    path: Steps = ()
    if isinstance(data, dict):
        lists = [key for key, value in data.items() if isinstance(value, list)]
        lists = [key for key in lists if any(isinstance(entry, dict) for entry in data[key])] or lists
        if not lists or not _missing(_chosen(list(_flat(data)), columns), required):
            return [(Row(file, 1, {}, "entry"), data)]
        if len(lists) == 1 or "tasks" in lists:
            key = "tasks" if "tasks" in lists else lists[0]
            path, data = (key,), data[key]
    if not isinstance(data, list):
        raise AuditError(f"{file}: expected one list of rows.")
    return [(Row(file, n + 1, {}, "entry", path=(*path, n)), entry) for n, entry in enumerate(data)]


def _flat(entry: dict[str, Any]) -> dict[str, Any]:
    """An entry's keys, and those one level down as `outer.inner`."""
    inner = {f"{key}.{k}": v for key, child in entry.items() if isinstance(child, dict) for k, v in child.items()}
    return entry | inner


def _from_objects(file: Path, entries: list[tuple[Row, Any]], columns: Columns, required: Required) -> list[Row]:
    rows, seen = [], dict[str, None]()
    for row, entry in entries:
        if not isinstance(entry, dict):
            rows.append(replace(row, problem=row.problem or "the entry is not an object"))
            continue
        flat = _flat(entry)
        values, chosen = list(flat.values()), _chosen(list(flat), columns)
        seen |= dict.fromkeys(flat)
        if any(map(_filled, values)):
            cells, names = {c: values[p] for c, p in chosen.items() if _filled(values[p])}, list(flat)
            keys = {c: (names[p],) if names[p] in entry else tuple(names[p].split(".", 1)) for c, p in chosen.items()}
            rows.append(replace(row, cells=cells, entry=entry, keys=keys))
    if rows and not seen:
        raise rows[0].error(rows[0].problem)
    if missing := _missing(_chosen(list(seen), columns), required):
        raise MissingColumn(file, seen, columns, missing)
    return rows


def guarded(text: str) -> str:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_csv(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] | None = None) -> str:
    """CSV in which text stays text, in a spreadsheet and in a terminal."""
    import pandas

    cells = [{name: _inert(value) for name, value in row.items()} for row in rows]
    frame = pandas.DataFrame(cells, columns=columns, dtype=object).rename(columns=_inert)
    return str(frame.to_csv(index=False, lineterminator="\n"))


def _inert(value: Any) -> Any:
    return guarded(safe(value)) if isinstance(value, str) else value
