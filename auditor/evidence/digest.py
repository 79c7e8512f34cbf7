"""A task's records in few words, for a person or a model to read."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from auditor.benchmark.values import brief, leaves, normal
from auditor.evidence.model import Evidence
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_days

BUDGET = 14_000
"""Characters. The user's own records come first, then what the task names, then what is nearby."""

_CALENDAR = 5
_SMALL_CATALOGUE = 16_000


def shown_records(evidence: Evidence, budget: int = BUDGET) -> tuple[list[tuple[Record, dict[str, Any]]], int]:
    """The records that fit the budget, each cut down to what matters, and the number that did not fit."""
    kept, left_out = _fitting(evidence, budget)
    return [(row, data) for row, data, _ in kept], left_out


def _fitting(evidence: Evidence, budget: int) -> tuple[list[tuple[Record, dict[str, Any], str]], int]:
    kept, left_out = [], 0
    rows = _rows(evidence)
    dated = {row for row in rows if any(map(_is_calendar, row.data.values()))}
    dates = _dates_beside(evidence) if dated else {}
    for row in rows:
        data, text = _shown(row, frozenset(dates[row.id] if row in dated else ()))
        if len(text) > budget:
            left_out += 1
        else:
            budget -= len(text)
            kept.append((row, data, text))
    return kept, left_out


@lru_cache(maxsize=1 << 10)
def _shown(row: Record, dates: frozenset[str]) -> tuple[dict[str, Any], str]:
    """Remembered because many tasks show the same products."""
    data = {name: _pruned(value, dates) for name, value in row.data.items() if value != row.id}
    return data, _compact(data)


def record_lines(evidence: Evidence, budget: int = BUDGET) -> list[tuple[str, str]]:
    """Each record's path and its content. The last line says how many did not fit."""
    kept, left_out = _fitting(evidence, budget)
    lines = []
    for kind, group in groupby(kept, key=lambda entry: entry[0].kind):
        entries = list(group)
        is_catalogue = len(entries) > 2 and not any(row.children or evidence.index.owners(row) for row, _, _ in entries)
        if is_catalogue:
            lines.append((kind, _compact([entry for row, data, _ in entries for entry in _by_date(row, data)])))
        else:
            lines += [(row.at or "settings", text) for row, _, text in entries]
    return [*lines, ("left out", f"{left_out} more records, for length")] if left_out else lines


def calendar_days(row: Record) -> list[str]:
    return [day for value in row.data.values() if _is_calendar(value) for day in value]


def row_text(row: Record, dates: frozenset[str]) -> tuple[list[str], str]:
    """The headings of its days, which like rows share, and a row with only these days of its calendar."""
    data, text = _shown(row, dates)
    calendars = [value for value in data.values() if _is_calendar(value)]
    if len(calendars) != 1 or not all(isinstance(entry, dict) for entry in calendars[0].values()):
        return [], text
    rest = {name: value for name, value in data.items() if value is not calendars[0]}
    days = [_flat({"day": day} | entry) for day, entry in calendars[0].items()]
    headings = ["|".join([*_flat(rest), *day]) for day in days]
    return headings, f"{'|'.join(_flat(rest).values())}| " + "; ".join("|".join(day.values()) for day in days)


def _rows(evidence: Evidence) -> list[Record]:
    index = evidence.index
    acted_on = [record.root for call in evidence.calls for record in call.records]
    # An id that the user has too, such as `card_1`, does not bring in everyone else who has it.
    users_ids = {record.id for record in evidence.mentioned if not evidence.is_foreign(record)}
    mentioned = [record.root for record in evidence.mentioned if record.id not in users_ids]
    foreign = [row for row in (*acted_on, *mentioned) if evidence.is_foreign(row)]
    own = sorted(evidence.own, key=lambda row: row is not evidence.user and row not in acted_on)
    # Other people's profiles are shown only where the task names them.
    foreign += [row for row in evidence.counterparts if row.parent is None and row.kind != index.customer_kind]
    # A link to a whole product says little that the order does not; a link to one day of a calendar says much.
    linked = (r for row in own for r in index.references(row) if not (r.parent or r.children or index.owners(r)))
    shared = index.owned_by(None)
    is_small = len(shared) < 100 and sum(map(_length, shared)) < _SMALL_CATALOGUE
    nearby = shared if is_small else []
    return list(dict.fromkeys([*own, *foreign, *evidence.named, *evidence.spoken_of, *linked, *nearby]))


@lru_cache(maxsize=1 << 8)
def _length(row: Record) -> int:
    return len(str(row.data))


def _dates_beside(evidence: Evidence) -> dict[str, set[str]]:
    """The values that stand beside each id. Of a record's calendar, only those dates matter."""
    beside: dict[str, set[str]] = defaultdict(set)
    for node in (*(row.data for row in evidence.own), *(call.action.arguments for call in evidence.calls)):
        groups = defaultdict(set)
        for path, value in leaves(node):
            groups[path[:-1]].add(str(value))
        for values in groups.values():
            for value in values:
                beside[value] |= values
    return beside


def _is_calendar(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and bool(as_days(next(iter(value))))


def _pruned(value: Any, dates: frozenset[str]) -> Any:
    return (
        {day: value[day] for day in value if day in dates} if _is_calendar(value) and len(value) > _CALENDAR else value
    )


def _by_date(row: Record, data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A row of a catalogue, once for each day of its calendar."""
    base = {"id": row.id} | {name: value for name, value in data.items() if not _is_calendar(value)}
    days = [(name, day, entry) for name, value in data.items() if _is_calendar(value) for day, entry in value.items()]
    for name, day, entry in days:
        yield base | {name: day} | (entry if isinstance(entry, dict) else {f"{name} value": entry})
    if not days:
        yield base


def _compact(value: Any) -> str:
    """Like `brief`, without empty fields, and with like entries as rows under one header."""
    if not isinstance(value, (dict, list)):
        return brief(normal(value))
    if isinstance(value, dict) and not all(isinstance(e, dict) and key in e.values() for key, e in value.items()):
        fields = (f"{name}: {_compact(child)}" for name, child in value.items() if child not in (None, [], {}))
        return "{" + ", ".join(fields) + "}"
    entries = list(value.values()) if isinstance(value, dict) else value
    if len(entries) < 2 or not all(isinstance(entry, dict) for entry in entries):
        return "[" + ", ".join(map(_compact, entries)) + "]"
    tables = defaultdict(list)
    for entry in map(_flat, entries):
        tables["|".join(entry)].append("|".join(entry.values()))
    if len(tables) > 2:  # entries with options of their own, such as the items of an order
        tables.clear()
        for entry in entries:
            cells = _flat(entry)
            tables["|".join(entry)].append("|".join(cells.values()))
    return "[" + " ".join(f"({header}) {'; '.join(rows)};" for header, rows in tables.items()).removesuffix(";") + "]"


def _flat(entry: dict[str, Any]) -> dict[str, str]:
    """An entry's cells by heading. `{options: {color: red, size: M}}` is `red/M` under `options: color/size`."""
    cells = {}
    for name, child in entry.items():
        if isinstance(child, dict) and child and not any(isinstance(v, dict | list) for v in child.values()):
            cells[f"{name}: {'/'.join(child)}"] = "/".join(map(_compact, child.values()))
        else:
            cells[name] = _compact(child)
    return cells
