"""A row with a blank outcome may be graded by columns that were not read."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from auditor.benchmark.values import Steps
from auditor.sources.sheet import Row

_OUTCOME = ("actions", "outcome")


def unread_columns(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    """For each row, the columns that it fills in place of an outcome. A `[]` is an outcome: it expects nothing.

    Those are the keys of the object that holds the outcome or, failing them, the columns that most rows with an
    outcome leave blank. One that those rows fill too, such as a category, stands in for nothing.
    """
    answered = [row for row in rows if _has_outcome(row)]
    if len(answered) == len(rows):
        return [()] * len(rows)
    holders = {path[0] for row in rows for name in _OUTCOME if len(path := row.keys.get(name, ())) > 1}
    filled = Counter(path for row in answered for path in _other_cells(row))

    def instead(row: Row) -> tuple[str, ...]:
        others = _other_cells(row)
        beside = [path for path in others if len(path) > 1 and path[0] in holders]
        rare = [path for path in others if 2 * filled[path] <= len(answered)]
        return tuple(".".join(map(str, path)) for path in [one for one in beside if one in rare] or beside or rare)

    return [() if _has_outcome(row) else instead(row) for row in rows]


def _has_outcome(row: Row) -> bool:
    return any(name in row.cells for name in _OUTCOME)


def _other_cells(row: Row) -> list[Steps]:
    """Where the row has a value that no field reads, at the top or one level down."""
    read, cells = set(row.keys.values()), dict[Steps, Any]()
    for key, value in (row.entry or {}).items():
        is_opened = isinstance(value, dict) and (key,) not in read
        cells |= {(key, inner): child for inner, child in value.items()} if is_opened else {(key,): value}
    return [path for path, value in cells.items() if path not in read and _is_filled(value)]


def _is_filled(value: Any) -> bool:
    return value not in (None, [], {}) and bool(str(value).strip())
