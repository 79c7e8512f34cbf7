"""A database, indexed once: which values are ids, who the customers are, and who owns what."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, MutableMapping
from functools import cached_property, lru_cache
from typing import Any

from auditor.benchmark.values import Steps, dig, field_of, merged
from auditor.evidence.fields import is_id_field
from auditor.evidence.records import Record, Scan, shape
from auditor.evidence.text import name_words, phrase, stem, stems

_CUSTOMERS = stems(
    "user customer client guest patient member passenger subscriber student employee people usuario usuarios "
    "cliente clientes paciente pacientes".split()
)
_MAX_HOPS = 3
# A catalogue this small is all within an agent's sight.
_SMALL_CATALOGUE = 60


@lru_cache(maxsize=1 << 12)
def nouns(name: str) -> frozenset[str]:
    """The things that a field's or a table's name speaks of."""
    return frozenset(stem(word) for word in name_words(name) if word not in ("id", "ids", "new", "number"))


@lru_cache(maxsize=1 << 14)
def is_distinctive(value: str) -> bool:
    """Whether a value can be an id wherever it stands. `7` and `standard` are ids only by their field."""
    if value.isdigit():
        return len(value) >= 6
    return len(value) >= 2 and (not value.isalpha() or (value.isupper() and len(value) >= 5))


def _lists(node: Any, path: Steps = ()) -> Iterator[Steps]:
    if isinstance(node, list):
        yield path
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from _lists(child, (*path, key))


class Index:
    def __init__(self, database: dict[str, Any], base: "Index | None" = None, touched: Any = None) -> None:
        self.database = database
        self._base = base
        self._scan = Scan(database if base is None else touched)
        self._replaced = {row.path for row in self._scan.rows} if base else set()
        # An initial state replaces a list as a whole, so the rows past the new list's end are gone too.
        self._replaced_lists = set(_lists(touched))
        self._owners: dict[Record, frozenset[str]] = {}
        self._references: dict[Record, list[Record]] = {}

    def changed(self, update: dict[str, Any]) -> "Index":
        """The index after a task's initial state. Only the rows that it touches are indexed again."""
        if not update:
            return self
        database = merged(self.database, update)
        return Index(database, self, self._touched(database, update, ()))

    def _touched(self, node: Any, update: Any, path: Steps) -> Any:
        is_row = path and any(row.path == path for row in self.find(str(path[-1])))
        if is_row or not isinstance(update, dict) or dig(self.database, path) is None:
            return node
        return {key: self._touched(node[key], child, (*path, key)) for key, child in update.items()}

    def _current(self, inherited: list[Record]) -> list[Record]:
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
        if not found or (len(found) == 1 and is_distinctive(found[0].id)):
            return found
        if not (is_distinctive(found[0].id) or is_id_field(field) or self.is_key_field(field)):
            return []
        apt = [record for record in found if nouns(field) & nouns(record.kind)]
        return apt or (found if is_distinctive(found[0].id) else [])

    def resolve_for(self, customers: frozenset[str], field: str, value: Any) -> list[Record]:
        """As `resolve`. An id that many customers have, such as `card_1`, means these customers' own."""
        found = self.resolve(field, value)
        if len(found) < 2:
            return found
        return [record for record in found if self.owners(record) & customers] or found

    def references(self, record: Record) -> list[Record]:
        """The other records whose ids stand in `record`."""
        if record not in self._references:
            ids = ((path, value) for path, value in record.leaves if type(value) is not str or self.find(value))
            owners = self.owners(record)
            named = (other for path, value in ids for other in self.resolve_for(owners, field_of(path), value))
            self._references[record] = [r for r in dict.fromkeys(named) if r.root is not record.root]
        return self._references[record]

    @cached_property
    def customer_kind(self) -> str | None:
        """The table of the people whom the agent serves."""
        if self._base and self._base.customer_kind:
            return self._base.customer_kind
        scores: dict[str, int] = {}
        for row in self._scan.rows:
            if row.id and row.kind not in scores:
                contact = len(row.details.keys() & {"email", "phone number", "birth date"})
                by_name = bool(nouns(row.kind)) and nouns(row.kind) <= _CUSTOMERS
                scores[row.kind] = 4 * by_name + (contact if row.name else 0)
        return max((kind for kind in scores if scores[kind]), key=scores.__getitem__, default=None)

    def customer(self, customer_id: str) -> Record | None:
        return next((row for row in self.find(customer_id) if row.kind == self.customer_kind), None)

    def customers_called(self, key: str) -> list[Record]:
        """The customers with this name or email address (as a `phrase`), or this phone number (as digits)."""
        own = self._directory.get(key, [])
        return own + self._current(self._base.customers_called(key)) if self._base else own

    @cached_property
    def first_words(self) -> set[str]:
        """The words that a key of `customers_called` can start with."""
        own = {key.partition(" ")[0] for key in self._directory}
        if self._base is None:
            return own
        # A task's initial state seldom adds a customer, and must not cost a copy of them all.
        return self._base.first_words if own <= self._base.first_words else own | self._base.first_words

    @cached_property
    def _customers(self) -> list[Record]:
        return [row for row in self._scan.rows if row.kind == self.customer_kind]

    @cached_property
    def _directory(self) -> dict[str, list[Record]]:
        directory = defaultdict(list)
        for row in self._customers:
            keys = [phrase(row.name), *(phrase(email) for _, email in row.details.get("email", ()))]
            keys += ["".join(filter(str.isdigit, n))[-9:] for _, n in row.details.get("phone number", ())]
            for key in filter(None, dict.fromkeys(keys)):
                directory[key].append(row)
        return directory

    @cached_property
    def _listed_by(self) -> MutableMapping[Steps, set[str]]:
        """Rows that customers list, in tables where no row is listed twice: lines, but not favourite shops."""
        listers = defaultdict(set)
        for row in self._customers:
            for field, values in row.data.items():
                for value in values if isinstance(values, list) else ():
                    for other in self.resolve(field, value):
                        listers[other].add(row.id)
        shared = {other.kind for other, ids in listers.items() if len(ids) > 1}
        own = {other.path: ids for other, ids in listers.items() if other.kind not in shared}
        return ChainMap(own, self._base._listed_by) if self._base else own

    def owners(self, record: Record, hops: int = _MAX_HOPS) -> frozenset[str]:
        """The customers that a record belongs to. A product or a flight has none."""
        row = record.root
        if row.kind == self.customer_kind:
            return frozenset([row.id])
        if row not in self._owners:
            named = [r for field, value in row.data.items() for r in self.resolve(field, value) if r is not row]
            owners = {r.id for r in named if r.kind == self.customer_kind} or self._listed_by.get(row.path)
            if not owners and hops:
                owners = {owner for other in named for owner in self.owners(other, hops - 1)}
            if hops < _MAX_HOPS and not owners:
                return frozenset()
            self._owners[row] = frozenset(owners or ())
        return self._owners[row]

    @cached_property
    def _by_owner(self) -> dict[str | None, list[Record]]:
        owned: dict[str | None, list[Record]] = defaultdict(list)
        for row in self._scan.rows:
            for owner in self.owners(row) or [None]:
                owned[owner].append(row)
        return owned

    def owned_by(self, customer_id: str | None) -> list[Record]:
        """A customer's rows; with None, the rows that everyone shares."""
        own = self._by_owner.get(customer_id, [])
        return self._current(self._base.owned_by(customer_id)) + own if self._base else own

    @cached_property
    def small_catalogue(self) -> list[Record]:
        """The shared rows, if they are few enough for an agent to see them all."""
        if self._base and len(self._base.owned_by(None)) > _SMALL_CATALOGUE:
            return []
        shared = self.owned_by(None)
        return shared if len(shared) <= _SMALL_CATALOGUE else []

    @cached_property
    def shared_by_name(self) -> MutableMapping[str, list[Record]]:
        """Shared rows by their name, as a scenario would speak of a product."""
        named = defaultdict(list)
        for row in self._by_owner.get(None, ()):
            if row.name:
                named[phrase(row.name)].append(row)
        return ChainMap(dict(named), self._base.shared_by_name) if self._base else dict(named)

    @cached_property
    def shapes(self) -> MutableMapping[str, str]:
        """The table of each shape of id."""
        own = {shape(row.id): row.kind for row in self._scan.rows if is_distinctive(row.id)}
        return ChainMap(own, self._base.shapes) if self._base else own
