"""What is known about one task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from auditor.benchmark import Action
from auditor.benchmark.values import Steps, field_of, leaves
from auditor.errors import dotted
from auditor.evidence.index import Index
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_days
from auditor.evidence.text import Text, phrase
from auditor.evidence.usage import argument_types


class Origin(StrEnum):
    """Where an agent could get a value from."""

    SCENARIO = "the scenario"
    RECORD = "the user's records"
    LINKED = "a record that the user's records lead to"
    SHARED = "a shared record"
    EARLIER_CALL = "an earlier call"
    SETUP = "the task's set-up"
    POLICY = "the policy"
    FIXED_LIST = "a fixed list"
    COMPUTED = "computed"
    FORMULA = "may follow from a document's rates; not worked out"
    FREE_TEXT = "free text"
    FOREIGN = "another customer's record"
    UNKNOWN = "not known without replay"
    NOWHERE = "nowhere"


@dataclass(frozen=True)
class Call:
    """An expected action or an assertion, with what it does to the grade."""

    action: Action
    label: str
    position: int
    writes: bool
    records: tuple[Record, ...]
    """The records that its arguments name."""


@dataclass(frozen=True, slots=True)
class Argument:
    """One scalar among a call's arguments, and where it comes from."""

    call: Call
    path: Steps
    value: Any
    is_id: bool
    origin: Origin
    at: Steps = ()
    record: Record | None = None

    @property
    def field(self) -> str:
        return field_of(self.path)

    @property
    def name(self) -> str:
        return dotted(self.path)


@dataclass
class Evidence:
    index: Index
    scenario: Text
    setup: Text
    """What the user's side holds, and what the set-up calls and earlier messages say."""
    user: Record | None
    user_is_stated: bool
    """False when only the expected outcome says who the user is."""
    mentioned: list[Record]
    calls: list[Call]
    arguments: list[Argument] = field(default_factory=list)
    replies: Callable[[], Sequence[Text]] = tuple
    """What each expected action returns, if the tools were run. Few tasks need it, so it is fetched on demand."""

    @cached_property
    def writes(self) -> list[Call]:
        return [call for call in self.calls if call.writes]

    @cached_property
    def written(self) -> set[Record]:
        """The records that the writes name."""
        return {record for call in self.writes for record in call.records}

    @cached_property
    def used_by_writes(self) -> set[Record]:
        return {record for call in self.writes for record in self.used_by(call)}

    def used_by(self, call: Call) -> list[Record]:
        """What the rows that a call names refer to, such as the card that paid for an order."""
        rows = (row for row in call.records if row.parent is None and row is not self.user)
        return [record for row in rows for record in self.index.references(row)]

    @cached_property
    def argument_types(self) -> set[tuple[str, str, str]]:
        """Each tool, argument and type that the calls have."""
        return argument_types(call.action for call in self.calls)

    @cached_property
    def years(self) -> set[int]:
        """Those of the user's records, and those in or beside the scenario's."""
        stated = {day.year + step for day in self.scenario.days if day.year for step in (-1, 0, 1)}
        return stated | {day.year for row in self.own for day in row.days if day.year}

    @cached_property
    def first_passed(self) -> dict[str, int]:
        """Each date among the arguments, with the position of the first call that passes it."""
        backwards = ((value, call) for call in reversed(self.calls) for _, value in leaves(call.action.arguments))
        return {value: call.position for value, call in backwards if as_days(value)}

    @cached_property
    def own(self) -> list[Record]:
        """The user's rows, profile first. Where no table holds customers, the rows that the task names."""
        if self.user is None:
            return list(dict.fromkeys(record.root for record in self.mentioned))
        return [self.user, *(row for row in self.index.owned_by(self.user.id) if row is not self.user)]

    @cached_property
    def named(self) -> list[Record]:
        """The shared rows that the expected outcome or the scenario gives the id of."""
        records = [*(record for call in self.calls for record in call.records), *self.mentioned]
        rows = dict.fromkeys(record.root for record in records)
        return [row for row in rows if not self.index.owners(row) and row not in self.own]

    @cached_property
    def spoken_of(self) -> list[Record]:
        """The shared rows that the scenario calls by name."""
        names, starts = self.index.shared_by_name, self.index.name_starts
        # The last letter may be a plural's.
        spans = self.scenario.spans_from({w for w in set(self.scenario.words) if w in starts or w[:-1] in starts})
        return [row for span in spans for row in names.get(span) or names.get(span[:-1], [])]

    @cached_property
    def counterparts(self) -> list[Record]:
        """Other customers and their records that the user's own lead to: a booking's listing, and its host."""
        index = self.index
        near = dict.fromkeys(record for row in self.own for record in index.references(row))
        # Knowing a person does not lead on to all that is theirs.
        things = dict.fromkeys(record.root for record in near if record.root.kind != index.customer_kind)
        further = (record for row in things for record in index.references(row))
        return [record for record in dict.fromkeys([*near, *further]) if self.is_foreign(record)]

    @cached_property
    def reach(self) -> list[Record]:
        """Every row that an agent would come across."""
        linked = (record.root for row in self.own for record in self.index.references(row))
        rows = [
            *self.own,
            *self.named,
            *self.spoken_of,
            *(row for row in linked if not self.index.owners(row)),
            *self.counterparts,
        ]
        return list(dict.fromkeys(rows + self.index.small_catalogue))

    @property
    def user_is_certain(self) -> bool:
        """Whether the scenario gives this customer's id or email address, and no other's."""
        customers = {record for record in self.mentioned if record.kind == self.index.customer_kind}
        emails = (token for token in self.scenario.tokens if "@" in token)
        customers.update(customer for email in emails for customer in self.index.customers_called(phrase(email)))
        return customers == {self.user}

    def is_foreign(self, record: Record) -> bool:
        owners = self.index.owners(record)
        return bool(self.user and owners and self.user.id not in owners)
