"""A database's records by their ids, before and after a task's initial state."""

from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from functools import cached_property, lru_cache
from typing import Any, Self

from auditor.benchmark.values import Steps, dig, merged
from auditor.evidence.fields import is_id_field
from auditor.evidence.records import Record, Scan, shape
from auditor.evidence.text import name_words, stem
from auditor.words import words

# Shorter ones are as likely an amount or a postal code, and a currency or an airport.
_LEAST_DIGITS, _LEAST_CAPITALS = 6, 5


@lru_cache(maxsize=1 << 12)
def nouns(name: str) -> frozenset[str]:
    """The things that a field's or a table's name speaks of."""
    return frozenset(stem(word) for word in name_words(name) if word not in words("fields", "fillers"))


@lru_cache(maxsize=1 << 14)
def is_distinctive(value: str) -> bool:
    """Whether a value can be an id wherever it stands. `7` and `standard` are ids only by their field."""
    if value.isdigit():
        return len(value) >= _LEAST_DIGITS
    if value.isalpha():
        return value.isupper() and len(value) >= _LEAST_CAPITALS
    return len(value) > 1


def _lists(node: Any, path: Steps = ()) -> Iterator[Steps]:
    if isinstance(node, list):
        yield path
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from _lists(child, (*path, key))


class Ids:
    """A task's initial state is a layer over `base` that holds only the rows in `touched`."""

    def __init__(self, database: dict[str, Any], base: Self | None = None, touched: Any = None) -> None:
        self.database = database
        self._base: Self | None = base
        self._scan = Scan(database if base is None else touched)
        self._replaced = {row.path for row in self._scan.rows} if base else set()
        # An initial state replaces a list as a whole, so the rows past the new list's end are gone too.
        self._replaced_lists = set(_lists(touched))

    def changed(self, update: dict[str, Any]) -> Self:
        """The index after a task's initial state. Only the rows that it touches are indexed again."""
        if not update:
            return self
        database = merged(self.database, update)
        return type(self)(database, self, self._touched(database, update, ()))

    def _touched(self, node: Any, update: Any, path: Steps) -> Any:
        """The part of `node` that `update` reaches, in whole rows."""
        is_row = path and any(row.path == path for row in self.find(str(path[-1])))
        if is_row or not isinstance(update, dict) or dig(self.database, path) is None:
            return node
        return {key: self._touched(node[key], child, (*path, key)) for key, child in update.items()}

    def _current(self, inherited: list[Record]) -> list[Record]:
        """Those of the base's records that this layer has not replaced."""
        paths = ((record, record.root.path) for record in inherited)
        return [r for r, path in paths if path not in self._replaced and path[:-1] not in self._replaced_lists]

    @property
    def rows(self) -> list[Record]:
        return self._current(self._base.rows) + self._scan.rows if self._base else self._scan.rows

    def find(self, value: str) -> list[Record]:
        own = self._scan.by_id.get(value, [])
        return own + self._current(self._base.find(value)) if self._base else own

    def find_spoken(self, token: str) -> list[Record]:
        """As `find`, for an id that may have lost its leading `#`."""
        if self._base:
            return self.find(token) or self.find(f"#{token}")
        return self._scan.by_id.get(token) or self._scan.by_id.get(f"#{token}", [])

    def holds(self, value: str) -> bool:
        """Whether this exact string is anywhere in the database."""
        own = value in self._scan.strings or value in self._scan.by_id
        return own or bool(self._base and self._base.holds(value))

    def is_key_field(self, field: str) -> bool:
        own = field in self._scan.key_fields and field != "name"
        return own or self.names_table(field) or bool(self._base and self._base.is_key_field(field))

    def names_table(self, field: str) -> bool:
        """Whether a field holds the ids of one table by its name, as `loan_id` does for `loans`."""
        own = is_id_field(field) and nouns(field) in self._tables
        return own or bool(self._base and self._base.names_table(field))

    @cached_property
    def _tables(self) -> set[frozenset[str]]:
        return {nouns(kind) for kind in {row.kind for row in self._scan.rows if row.id} if nouns(kind)}

    def resolve(self, field: str, value: Any) -> list[Record]:
        """The records that `value` names when it stands under `field`."""
        found = self.find(value) if type(value) is str else self.find(str(value)) if type(value) is int else []
        if not found:
            return []
        stands_alone = is_distinctive(found[0].id)
        if stands_alone and len(found) == 1:
            return found
        if not (stands_alone or is_id_field(field) or self.is_key_field(field)):
            return []
        in_named_table = [record for record in found if nouns(field) & nouns(record.kind)]
        return in_named_table or (found if stands_alone else [])

    @cached_property
    def shapes(self) -> MutableMapping[str, str]:
        """The table of each shape of id."""
        own = {shape(row.id): row.kind for row in self._scan.rows if is_distinctive(row.id)}
        return ChainMap(own, self._base.shapes) if self._base else own
