"""A database, indexed once: who the customers are, and who owns what."""

from collections import ChainMap, defaultdict
from collections.abc import MutableMapping
from functools import cached_property
from typing import Any, Self

from auditor.benchmark.values import Steps, field_of
from auditor.evidence.ids import Ids, nouns
from auditor.evidence.records import Record
from auditor.evidence.text import phrase, stems
from auditor.words import words

_CUSTOMERS = stems(words("tables", "customers"))
_CONTACT_DETAILS = frozenset({"email", "phone number", "birth date"})
# A phone number is known by its end, with or without a country's code.
_PHONE_DIGITS = 9
_MAX_HOPS = 3
# A catalogue this small is all within an agent's sight.
_SMALL_CATALOGUE = 60


def _customer_score(row: Record) -> int:
    """How much a row looks like a customer. Its table's name outweighs all contact details together."""
    things = nouns(row.kind)
    by_table = len(_CONTACT_DETAILS) + 1 if things and things <= _CUSTOMERS else 0
    by_details = len(row.details.keys() & _CONTACT_DETAILS) if row.name else 0
    return by_table + by_details


class Index(Ids):
    def __init__(self, database: dict[str, Any], base: Self | None = None, touched: Any = None) -> None:
        super().__init__(database, base, touched)
        self._owners: dict[Record, frozenset[str]] = {}
        self._references: dict[Record, list[Record]] = {}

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
                scores[row.kind] = _customer_score(row)
        return max((kind for kind in scores if scores[kind]), key=scores.__getitem__, default=None)

    def customer(self, customer_id: str) -> Record | None:
        for row in self.find(customer_id):
            if row.kind == self.customer_kind:
                return row
        return None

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
    def most_minor_details(self) -> int:
        """How many of them one customer can have."""
        own = max((len(row.minor_details) for row in self._customers), default=0)
        return max(own, self._base.most_minor_details) if self._base else own

    @cached_property
    def _customers(self) -> list[Record]:
        return [row for row in self._scan.rows if row.kind == self.customer_kind]

    @cached_property
    def _directory(self) -> dict[str, list[Record]]:
        directory = defaultdict(list)
        for row in self._customers:
            keys = [phrase(row.name), *(phrase(email) for _, email in row.details.get("email", ()))]
            keys += ["".join(filter(str.isdigit, n))[-_PHONE_DIGITS:] for _, n in row.details.get("phone number", ())]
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
            owners = self._find_owners(row, hops)
            # A search that began at another row has fewer hops left, so its failure is not remembered.
            if not owners and hops < _MAX_HOPS:
                return owners
            self._owners[row] = owners
        return self._owners[row]

    def _find_owners(self, row: Record, hops: int) -> frozenset[str]:
        """The customers whom it names, else those who list it, else the owners of the records that it names."""
        named = [r for field, value in row.data.items() for r in self.resolve(field, value) if r is not row]
        if direct := {r.id for r in named if r.kind == self.customer_kind} or self._listed_by.get(row.path):
            return frozenset(direct)
        return frozenset(owner for other in named for owner in self.owners(other, hops - 1)) if hops else frozenset()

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
    def name_starts(self) -> set[str]:
        """The first words of the keys of `shared_by_name`."""
        own = {phrase(row.name).partition(" ")[0] for row in self._by_owner.get(None, ()) if row.name}
        if self._base is None:
            return own
        return self._base.name_starts if own <= self._base.name_starts else own | self._base.name_starts
