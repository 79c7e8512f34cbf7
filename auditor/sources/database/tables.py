"""Rows and columns in the shape that `db.json` would give them."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from auditor.benchmark.values import normal
from auditor.files import parse_json
from auditor.words import words

Rows = list[dict[str, Any]]
Table = dict[str, dict[str, Any]] | Rows

_WORD = re.compile(r"[^\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def name_parts(name: str) -> list[str]:
    return _WORD.findall(_CAMEL.sub(" ", name).casefold())


def is_id(column: str) -> bool:
    parts = name_parts(column)
    return bool(parts) and (parts[-1] in words("fields", "ids") or parts[0] == "id")


def own_id(table: str, columns: Sequence[str]) -> str | None:
    """The column that plainly holds the table's own ids: `id`, or else `order_id` in `orders`."""
    plural = "".join(name_parts(table))
    things = {"", plural, plural.removesuffix("s"), plural.removesuffix("es"), re.sub("ies$", "y", plural)}
    named = {column: "".join(part for part in name_parts(column) if part != "id") for column in filter(is_id, columns)}
    return min((column for column in named if named[column] in things), key=lambda c: len(named[c]), default=None)


def keyed(table: str, columns: Sequence[str], rows: Rows, primary: Sequence[str] = ()) -> Table:
    """The rows by their ids, or as a list if they have none. Raises `ValueError` if the table's own ids are faulty."""
    own = primary[0] if len(primary) == 1 else own_id(table, columns)
    if own and len(primary) < 2:
        return _by(own, rows)
    # A first column such as `event_id` in `calendar` may as well refer to another table, so only its values can tell.
    if likely := own or (not primary and next(filter(is_id, columns[:1]), None)):
        with suppress(ValueError):
            return _by(likely, rows)
    return rows


def _by(column: str, rows: Rows) -> Table:
    found = {}
    for number, row in enumerate(rows, 1):
        if row[column] in (None, ""):
            raise ValueError(f"row {number} has no {column}")
        if (key := str(normal(row[column]))) in found:
            raise ValueError(f"two rows have the {column} '{key}'")
        found[key] = row
    return found


def unpacked(cells: Sequence[Any], column: str) -> list[Any]:
    """A column with the lists and objects that its text holds. Raises `ValueError` if one among many is damaged."""
    values = [_structure(cell) if _opens(cell) else cell for cell in cells]
    damaged = [number for number, value in enumerate(values, 1) if _opens(value)]
    whole = sum(isinstance(value, dict | list) for value in values)
    is_prose = any(isinstance(value, str) and value and not _opens(value) for value in values)
    if damaged and whole > len(damaged) and not is_prose:
        raise ValueError(f"{column} holds JSON, but that of row {damaged[0]} is not valid")
    return values


def _opens(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(("[", "{"))


def _structure(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return parse_json(text)
    # pandas saves a list as Python writes it.
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return parse_json(json.dumps(ast.literal_eval(text.strip())))
    return text
