"""Find the records in a database of any shape."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from auditor.benchmark.values import Steps, field_of, leaves
from auditor.errors import dotted
from auditor.evidence.fields import Detail, detail_of, is_id_field, person_name
from auditor.evidence.spelling import Day, as_days, as_number
from auditor.evidence.text import Text, phrase
from auditor.words import words

_KEY_ENDINGS = tuple(words("fields", "keys"))
_MINOR_DETAILS: tuple[Detail, ...] = ("postal code", "birth date")
_DIGIT = re.compile(r"\d")


@dataclass(eq=False)
class Record:
    """A row of a table, or an entry with an id of its own inside one, such as a user's card."""

    id: str
    path: Steps
    kind: str
    """The table, as `users` or `users.payment_methods`."""
    data: dict[str, Any]
    parent: "Record | None" = None
    children: list["Record"] = field(default_factory=list)

    @property
    def root(self) -> "Record":
        return self.parent.root if self.parent else self

    @cached_property
    def at(self) -> str:
        return dotted(self.path)

    @cached_property
    def leaves(self) -> list[tuple[Steps, Any]]:
        return list(leaves(self.data, self.path))

    @cached_property
    def content(self) -> dict[Steps, Any]:
        """All but its id, by the path from the record."""
        return {path[len(self.path) :]: value for path, value in self.leaves if str(value) != self.id}

    @cached_property
    def phrases(self) -> dict[str, Steps]:
        return {phrase(str(value)): path for path, value in reversed(self.leaves)}

    @cached_property
    def text(self) -> Text:
        return Text("\n".join(value for _, value in self.leaves if isinstance(value, str)))

    @cached_property
    def numbers(self) -> dict[float, Steps]:
        return {size: path for path, value in reversed(self.leaves) if (size := as_number(value)) is not None}

    @cached_property
    def days(self) -> dict[Day, Steps]:
        return {day: path for path, value in reversed(self.leaves) for day in as_days(value)}

    @cached_property
    def name(self) -> str:
        return person_name(self.data)

    @cached_property
    def details(self) -> dict[Detail, list[tuple[Steps, str]]]:
        """Contact details and birth date, leaving out those of other people in its lists."""
        found = defaultdict(list)
        for steps, detail, value in _details(self.data, (), field_of(self.path)):
            if not (detail in ("name", "birth date") and int in map(type, steps[:-1])):
                found[detail].append((self.path + steps, str(value)))
        return dict(found)

    @cached_property
    def minor_details(self) -> list[tuple[Detail, str]]:
        """Those that identify nobody, but tell namesakes apart."""
        return [(kind, value) for kind in _MINOR_DETAILS for _, value in self.details.get(kind, ())]


def _details(node: Any, path: Steps, name: str) -> Iterator[tuple[Steps, Detail, Any]]:
    """The leaves that hold a detail. Every customer's are read, so no path is built for the others."""
    for step, child in node.items() if isinstance(node, dict) else enumerate(node):
        under = step if isinstance(step, str) else name
        if type(child) is not str and isinstance(child, (dict, list)):
            yield from _details(child, (*path, step), under)
        elif child and (detail := detail_of(under)):
            yield (*path, step), detail, child


def shape(value: str) -> str:
    """`#A1234567` and `A0000001` have one shape; `HV-1001` has another."""
    return _DIGIT.sub("9", value.lstrip("#"))


class Scan:
    """One pass over a database: its records, and the strings under each field."""

    def __init__(self, database: dict[str, Any]) -> None:
        self.rows: list[Record] = []
        self.by_id: dict[str, list[Record]] = defaultdict(list)
        self.strings: set[str] = set()
        self.key_fields: set[str] = set()
        self._listed: list[Record] = []
        for row in _rows(database, ()):
            self.rows.append(row)
            self._add(row)
        # An id in a list names a record of its own only if no table has it: else it is a reference.
        for record in [record for record in self._listed if record.id not in self.by_id]:
            self.by_id[record.id].append(record)
            if record.parent:
                record.parent.children.append(record)

    def _add(self, record: Record) -> None:
        if record.id:
            self.by_id[record.id].append(record)
            for name, value in record.data.items():
                if value == record.id or (type(value) is int and str(value) == record.id and is_id_field(name)):
                    self.key_fields.add(name)
        self._walk(record.data, record.path, record)

    def _walk(self, node: Any, path: Steps, record: Record) -> None:
        keyed, remember = type(node) is dict, self.strings.add
        step: Any
        for step, child in node.items() if keyed else enumerate(node):
            kind = type(child)
            if kind is str:
                remember(child)
            elif kind is dict:
                if not keyed:
                    self._note_listed(child, (*path, step), record)
                elif step in child.values():
                    record.children.append(_nested(step, (*path, step), child, record))
                    self._add(record.children[-1])
                    continue
                else:
                    remember(step)
                self._walk(child, (*path, step), record)
            elif kind is list:
                self._walk(child, (*path, step), record)
            elif kind is int and keyed and is_id_field(step):
                remember(str(child))

    def _note_listed(self, entry: dict[str, Any], path: Steps, parent: Record) -> None:
        for name, value in entry.items():
            if is_id_field(name) and type(value) in (str, int):
                if str(value) not in self.by_id:
                    self._listed.append(_nested(str(value), path, entry, parent))
                return


def _nested(record_id: str, path: Steps, data: dict[str, Any], parent: Record) -> Record:
    return Record(record_id, path, f"{parent.kind}.{field_of(path[:-1])}", data, parent)


def _is_row(value: Any) -> bool:
    return isinstance(value, dict) and any(not isinstance(child, (dict, list)) for child in value.values())


def _rows(node: Any, path: Steps) -> Iterator[Record]:
    kind = next((step for step in reversed(path) if isinstance(step, str) and step != "data"), "")
    if isinstance(node, list):
        entries = [(position, entry) for position, entry in enumerate(node) if isinstance(entry, dict)]
        key = _key_field([entry for _, entry in entries], kind)
        for position, entry in entries:
            yield Record(str(entry[key]) if key else "", (*path, position), kind, entry)
        if len(entries) < len(node):
            yield Record("", path[:-1], kind, {str(path[-1]): node})
    elif path and node and all(isinstance(v, dict) for v in node.values()) and any(map(_is_row, node.values())):
        yield from (Record(key, (*path, key), kind, row) for key, row in node.items())
    else:
        settings = {name: value for name, value in node.items() if not isinstance(value, dict | list)}
        if any(settings.values()):
            yield Record("", path, kind, settings)
        for name, value in node.items():
            if isinstance(value, dict | list):
                yield from _rows(value, (*path, name))


def _key_field(entries: list[dict[str, Any]], table: str) -> str | None:
    """The field that tells a list's rows apart: `id`, else the one named after the table, else the first."""
    scalars = Counter(name for entry in entries for name, value in entry.items() if type(value) in (str, int))
    unique = [
        name
        for name, present in scalars.items()
        if present == len(entries)
        and (is_id_field(name) or name.endswith(_KEY_ENDINGS))
        and len({entry[name] for entry in entries}) == len(entries)
    ]
    return min(unique, key=lambda name: (name != "id", name[:3] != table[:3]), default=None)
