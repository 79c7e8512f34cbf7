"""A folder with one CSV file for each table. A column has one type, which all of its cells must fit."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from auditor.benchmark import Task
from auditor.benchmark.values import field_of, leaves
from auditor.errors import AuditError
from auditor.files import reading
from auditor.sources.database.tables import is_id, keyed, name_parts, unpacked
from auditor.sources.sheet import read_whole
from auditor.words import topic, words

_DELIMITED = (".csv", ".tsv")
_OTHER_TABLES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet")
# A leading zero or plus would be lost in a number, and so would the digits after the fifteenth.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_INTEGER = re.compile(_WHOLE, re.ASCII)
_NUMBER = re.compile(rf"{_WHOLE}(\.\d+)?([eE][-+]\d\d?)?", re.ASCII)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?")
_SAVED_AS_FLOAT = re.compile(r"^(\d+)[.,]0$")
_TRUTHS = dict.fromkeys(words("sheets", "true"), True) | dict.fromkeys(words("sheets", "false"), False)
_BLANK = words("sheets", "blank")
_CODES = words("fields", "keys").union(
    *(topic("fields")["details"][detail].split() for detail in ("phone number", "postal code"))
)

Passed = Mapping[str, set[type]]
"""By an argument's name, the types that the expected calls give it."""


def table_files(folder: Path, suffixes: Sequence[str] = _DELIMITED) -> list[Path]:
    """Without the hidden files and lock files that editors leave."""
    if not folder.is_dir():
        return []
    with reading(folder):
        return [
            file for file in sorted(folder.iterdir()) if file.suffix.lower() in suffixes and file.name[0] not in ".~"
        ]


def read_csv_tables(folder: Path, tasks: Sequence[Task]) -> dict[str, Any]:
    files: dict[str, Path] = {}
    for file in table_files(folder):
        if files.setdefault(file.stem, file) != file:
            raise AuditError(f"{folder}: {files[file.stem].name} and {file.name} are both the table '{file.stem}'.")
    # Without one of its tables, the database would seem to lack that table's ids.
    for file in table_files(folder, _OTHER_TABLES):
        if file.stem not in files:
            raise AuditError(f"{file}: save this table as .csv, or move it out of {folder.name}/.")
    passed = _passed(tasks)
    return {name: _table(file, passed) for name, file in files.items()}


def _passed(tasks: Sequence[Task]) -> Passed:
    types = defaultdict(set)
    for action in (action for task in tasks for action in task.criteria.actions):
        for path, value in leaves(action.arguments):
            types[field_of(path)].add(type(value))
    return types


def _table(file: Path, passed: Passed) -> Any:
    names, found = read_whole(file)
    if len(names) == 1 and ("@" in names[0] or names[0].isdecimal()):
        # No heading looks like that, so the file is a bare list.
        return [names[0], *(row.cells[names[0]] for row in found)]
    with reading(file):
        columns = [_column(name, [row.cells.get(name) for row in found], passed.get(name, set())) for name in names]
        return keyed(file.stem, names, [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)])


def _column(name: str, cells: Sequence[str | None], passed: set[type]) -> list[Any]:
    if is_id(name):
        cells = [cell and _SAVED_AS_FLOAT.sub(r"\1", cell) for cell in cells]
    filled = {cell for cell in cells if cell and cell.casefold() not in _BLANK}
    is_text = passed == {str} or (_is_code(name) and passed != {int})
    if typed := _truths(filled) or (not is_text and _numbers(filled)):
        return [typed.get(cell or "") for cell in cells]
    return unpacked([cell and unicodedata.normalize("NFC", cell) for cell in cells], name)


def _is_code(column: str) -> bool:
    """Whether its digits name something, as those of an id, a postal code or a phone number do."""
    return is_id(column) or not _CODES.isdisjoint(name_parts(column)[-1:])


def _truths(cells: set[str]) -> dict[str, Any]:
    is_all = all(cell.casefold() in _TRUTHS for cell in cells)
    return {cell: _TRUTHS[cell.casefold()] for cell in cells} if is_all else {}


def _numbers(cells: set[str]) -> dict[str, Any]:
    """Each cell's number, or nothing if one is no number or if `1,250` could be read in two ways."""
    if all(map(_INTEGER.fullmatch, cells)):
        return {cell: int(cell) for cell in cells}
    with_point = {cell: cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell for cell in cells}
    if not any("," in cell for cell in cells):
        readings = [with_point]
    else:
        readings = [with_point, {cell: _from_decimal_comma(cell) for cell in cells}]
    fitting = [texts for texts in readings if all(map(_NUMBER.fullmatch, texts.values()))]
    return {cell: float(text) for cell, text in fitting[0].items()} if len(fitting) == 1 else {}


def _from_decimal_comma(cell: str) -> str:
    if "." in cell and not _GROUPED_BY_POINTS.fullmatch(cell):
        return ""
    return cell.replace(".", "").replace(",", ".")
