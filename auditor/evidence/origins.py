"""Where each expected argument comes from."""

import re
from collections.abc import Iterator
from typing import Any

from auditor.benchmark.values import Steps, dig, field_of, is_number, leaves
from auditor.evidence.amounts import LARGEST_COUNT, derivation
from auditor.evidence.fields import Detail, detail_of, is_id_field, is_prose_field
from auditor.evidence.identity import states
from auditor.evidence.index import is_distinctive, nouns
from auditor.evidence.model import Argument, Call, Evidence, Origin
from auditor.evidence.records import Record, shape
from auditor.evidence.relative_dates import follows, gap
from auditor.evidence.spelling import Day, as_days, as_number, times_in
from auditor.evidence.text import Text, phrase, stems
from auditor.evidence.usage import Usage

Found = tuple[Origin, Steps]

_CODE = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*|[A-Z]{2,}(_[A-Z0-9]+)*")
_LETTERS_AND_DIGITS = re.compile(r"#?[A-Za-z_-]+\d{3,}")
_CLOCK = re.compile(r"\d{1,2}:\d{2}(:\d{2})?")
_CLOCK_TOOL = re.compile(r"\bget_(current_)?(date|time)")
_PERSON_FIELDS: tuple[Detail, ...] = ("email", "phone number", "birth date")


def personal_detail(call: Call, path: Steps) -> Detail | None:
    """The detail that an argument holds. A bare `name` is a person's only beside other details."""
    field = field_of(path)
    if field.lower() in ("name", "nombre"):
        beside = dig(call.action.arguments, path[:-1])
        if not isinstance(beside, dict) or not any(detail_of(key) in _PERSON_FIELDS for key in beside):
            return None
    return detail_of(field)


class Tracer:
    def __init__(self, evidence: Evidence, usage: Usage, policy: Text, library: Text, has_setup_calls: bool) -> None:
        """`library` is every document that the agent could find, whether the task requires it or not."""
        self._evidence = evidence
        self._usage = usage
        self._policy = policy
        self._library = library
        self._missing: Found = (
            Origin.UNKNOWN if has_setup_calls or not evidence.index.database else Origin.NOWHERE,
            (),
        )

    def arguments(self) -> Iterator[Argument]:
        index = self._evidence.index
        for call in self._evidence.calls:
            for path, value in leaves(call.action.arguments):
                field = field_of(path)
                if records := index.resolve(field, value):
                    record = min(records, key=self._evidence.is_foreign)
                    yield Argument(call, path, value, True, self._of_record(record), record.path, record)
                elif self._is_id(call, field, value):
                    origin = self._of_unresolved_id(call, field, str(value))
                    yield Argument(call, path, value, True, self._or_from_a_reply(origin, call, value))
                else:
                    origin, at = self._of_value(call, path, value)
                    yield Argument(call, path, value, False, self._or_from_a_reply(origin, call, value), at)

    def _or_from_a_reply(self, origin: Origin, call: Call, value: Any) -> Origin:
        """Under replay, the agent has seen whatever the earlier calls returned."""
        if origin not in (Origin.NOWHERE, Origin.UNKNOWN, Origin.FREE_TEXT):
            return origin
        for earlier, reply in zip(self._evidence.calls[: call.position], self._evidence.replies(), strict=False):
            if any(value == passed for _, passed in leaves(earlier.action.arguments)):
                break  # from here on, a reply may only echo it
            if abs(value) in reply.numbers if is_number(value) else reply.has_exactly(str(value)):
                return Origin.EARLIER_CALL
        return origin

    def _is_id(self, call: Call, field: str, value: Any) -> bool:
        return (type(value) in (str, int) and value != "") and (
            is_id_field(field)
            or self._evidence.index.is_key_field(field)
            or self._usage.takes_ids(call.action.name, field)
            or (bool(_LETTERS_AND_DIGITS.fullmatch(str(value))) and shape(str(value)) in self._evidence.index.shapes)
        )

    def _of_record(self, record: Record) -> Origin:
        evidence = self._evidence
        if evidence.is_foreign(record):
            return Origin.LINKED if record in evidence.counterparts else Origin.FOREIGN
        if record in evidence.mentioned:
            return Origin.SCENARIO
        return Origin.RECORD if evidence.index.owners(record) else Origin.SHARED

    def _of_unresolved_id(self, call: Call, field: str, value: str) -> Origin:
        evidence = self._evidence
        takes_ids = self._usage.takes_ids(call.action.name, field)
        if takes_ids and is_id_field(field) and phrase(value) in evidence.index.shared_by_name:
            return self._missing[0]  # a record's name in place of its id
        # Every table can have a row 7, so a short id is not vouched for by another table.
        if evidence.index.holds(value) and (is_distinctive(value) or not evidence.index.names_table(field)):
            own = any(phrase(value) in row.phrases for row in evidence.own)
            return Origin.RECORD if own else Origin.SHARED
        if is_distinctive(value) and self._library.has(value):
            return Origin.POLICY
        if self._scenario_gives_id(value):
            return Origin.SCENARIO
        if evidence.setup.has(value):
            return Origin.SETUP
        thing = nouns(field) | nouns(value)
        is_table = takes_ids or evidence.index.is_key_field(field)
        for earlier in evidence.calls[: call.position]:
            if self._usage.is_unnamed_write(earlier.action) and field not in earlier.action.arguments:
                return Origin.UNKNOWN
            if self._usage.creates(earlier.action) and earlier.action.name != call.action.name:
                # `book_room(room_id)` makes no room, but `order_card(card_design)` makes a card.
                given = [
                    key for key in earlier.action.arguments if is_id_field(key) or self._names_records(earlier, key)
                ]
                made = nouns(earlier.action.name) - {noun for key in given for noun in nouns(key)}
                if thing & made or not is_table:
                    return Origin.EARLIER_CALL
        if self._policy.has(value) and not value.isdigit():
            return Origin.POLICY
        if value in self._usage.fixed_list(call.action.name, field):
            return Origin.FIXED_LIST
        so_far = evidence.calls[: call.position + (not takes_ids)]
        return Origin.UNKNOWN if any(self._usage.may_create(one.action) for one in so_far) else self._missing[0]

    def _names_records(self, call: Call, key: str) -> bool:
        return any(self._evidence.index.resolve(key, value) for _, value in leaves(call.action.arguments[key]))

    def _scenario_gives_id(self, value: str) -> bool:
        scenario = self._evidence.scenario
        if value.lstrip("#") in scenario.tokens:
            return True
        # Users leave off an id's prefix, as in 1234 for #A1234.
        spellings = filter(scenario.has, (value, re.sub(r"^\D+(?=\d{4})", "", value)))
        # Where the scenario has the real id, a looser spelling of it is the outcome's own mistake.
        return any(not any(phrase(s) in phrase(r.id) for r in self._evidence.mentioned) for s in spellings)

    def _of_value(self, call: Call, path: Steps, value: Any) -> Found:
        if value in (None, "") or isinstance(value, bool):
            return Origin.FIXED_LIST, ()
        detail = personal_detail(call, path)
        if detail:
            return self._of_detail(detail, str(value))
        if days := as_days(value):
            found = self._of_date(call, path, value, days)
        elif is_number(value) or as_number(value) is not None:
            found = self._of_number(call, value)
        else:
            found = self._of_text(call, path, str(value))
        return (Origin.EARLIER_CALL, ()) if found == self._missing and self._a_tool_gives(call, path, value) else found

    def _a_tool_gives(self, call: Call, path: Steps, value: Any) -> bool:
        """Whether the value is the answer of a tool: the clock's, or that of a lookup named after the field."""
        if as_days(value) and _CLOCK.search(value) and _CLOCK_TOOL.search(self._policy.folded):
            return True
        wanted = nouns(field_of(path))
        lookups = (earlier for earlier in self._evidence.calls[: call.position] if not earlier.writes)
        return len(wanted) > 1 and any(wanted <= nouns(lookup.action.name) for lookup in lookups)

    def _in_own_records(self, value: str) -> Steps | None:
        words = phrase(value)
        for row in self._evidence.own:
            if words in row.phrases:
                return row.phrases[words]
        return next((row.path for row in self._evidence.own if row.text.has(value)), None)

    def _of_detail(self, detail: Detail, value: str) -> Found:
        evidence = self._evidence
        if states(evidence.scenario, detail, value) or (detail == "address" and self._abbreviated(value)):
            return Origin.SCENARIO, ()
        if detail == "email":
            return self._of_email(value)
        if at := self._in_own_records(value):
            return Origin.RECORD, at
        for row in evidence.own:
            if at := next((row.days[day] for day in as_days(value) if day in row.days), None):
                return Origin.RECORD, at
            if detail == "phone number" and row.text.has_digits(value):
                return Origin.RECORD, row.path
        if states(evidence.setup, detail, value):
            return Origin.SETUP, ()
        if shared := next((row for row in evidence.reach if row.text.has(value)), None):
            return Origin.SHARED, shared.path
        return (Origin.POLICY, ()) if self._policy.has(value) or self._library.has(value) else self._missing

    def _of_email(self, value: str) -> Found:
        """An address must match whole: `lee@example.org` is not `ann.lee@example.org`."""
        evidence = self._evidence
        for row in evidence.reach:
            if row.text.has_exactly(value):
                return Origin.RECORD if row in evidence.own else Origin.SHARED, row.phrases.get(phrase(value), row.path)
        if evidence.setup.has_exactly(value):
            return Origin.SETUP, ()
        is_given = self._policy.has_exactly(value) or self._library.has_exactly(value)
        return (Origin.POLICY, ()) if is_given else self._missing

    def _abbreviated(self, address: str) -> bool:
        """`12 Elm St` for `12 Elm Street`: every number and most words are there."""
        words, said = phrase(address).split(), set(self._evidence.scenario.words)
        absent = [word for word in words if word not in said]
        return len(absent) * 3 <= len(words) and not any(word.isdigit() for word in absent)

    def _of_date(self, call: Call, path: Steps, value: str, days: list[Day]) -> Found:
        evidence = self._evidence
        held = {day for row in evidence.own for day in row.days}
        today = {*self._policy.days, *evidence.setup.days, *(d for r in evidence.reach if not r.id for d in r.days)}
        today = {day for day in today if day.year}
        # `June 20` is a June 20 near the present, not one in any year.
        years = {day.year + step for day in (*today, *evidence.scenario.days) if day.year for step in (-1, 0, 1)}
        years |= {day.year for day in held if day.year}
        likely = [day for day in days if not today or day.year in years or day.year in evidence.scenario.numbers]
        for origin, text in (
            (Origin.SCENARIO, evidence.scenario),
            (Origin.SETUP, evidence.setup),
            (Origin.POLICY, self._policy),
        ):
            if any(day.could_be(stated) for day in likely for stated in text.days):
                return origin, ()
        for row in evidence.own:
            if at := next((row.days[day] for day in days if day in row.days), None):
                return Origin.RECORD, at
        earlier = (v for c in evidence.calls[: call.position] for _, v in leaves(c.action.arguments) if v != value)
        held.update(day for v in earlier for day in as_days(v))
        beside = [d for _, v in leaves(call.action.arguments) for d in as_days(v) if (gap(days[0], d) or 0) > 0]
        relative = any(follows(day, evidence.scenario, today, held, beside) for day in likely)
        if relative or _follows_previous(call, path, days[0]):
            return Origin.COMPUTED, ()
        if not evidence.scenario.days and evidence.index.holds(value):
            return Origin.SHARED, ()
        at = next((row.days[day] for row in evidence.reach if not row.id for day in days if day in row.days), None)
        return (Origin.SHARED, at) if at else self._missing

    def _of_number(self, call: Call, value: Any) -> Found:
        evidence, size = self._evidence, as_number(value)
        if size is None or size in evidence.scenario.numbers:
            return Origin.SCENARIO, ()
        if size <= LARGEST_COUNT and size == int(size):
            return Origin.COMPUTED, ()
        for row in evidence.own:
            if size in row.numbers:
                return Origin.RECORD, row.numbers[size]
        if size in evidence.setup.numbers:
            return Origin.SETUP, ()
        if size in self._policy.numbers:
            return Origin.POLICY, ()
        # A knowledge base has rates, tiers and caps that no search of sums and differences can follow.
        if self._library.raw and "%" in self._policy.raw:
            return Origin.FORMULA, ()
        return (Origin.COMPUTED, ()) if derivation(size, evidence, self._policy, call) else self._missing

    def _of_text(self, call: Call, path: Steps, value: str) -> Found:
        evidence, tool, field = self._evidence, call.action.name, field_of(path)
        clock = set(times_in(value)) if _CLOCK.fullmatch(value) else set()
        if evidence.scenario.has(value) or (clock and clock & evidence.scenario.times):
            return Origin.SCENARIO, ()
        if value in self._usage.fixed_list(tool, field):
            return Origin.FIXED_LIST, ()
        if at := self._in_own_records(value):
            return Origin.RECORD, at
        if self._policy.has(value) or self._library.has(value):
            return Origin.POLICY, ()
        if evidence.setup.has(value):
            return Origin.SETUP, ()
        if evidence.index.holds(value):
            return Origin.SHARED, ()
        if _CODE.fullmatch(value) or self._usage.tasks_with(tool, field, value) > 2:
            return Origin.FIXED_LIST, ()
        meaning = stems(phrase(value).split())
        if meaning and 2 * len(meaning & evidence.scenario.stems) > len(meaning):
            return Origin.SCENARIO, ()
        return (Origin.FREE_TEXT, ()) if is_prose_field(field) or len(meaning) > 4 else self._missing


def _follows_previous(call: Call, path: Steps, day: Day) -> bool:
    """Whether a date in a list is the previous entry's or the day after, as with an overnight connection."""
    if len(path) < 2 or not isinstance(position := path[-2], int):
        return False
    previous = as_days(dig(call.action.arguments, (*path[:-2], position - 1, path[-1])))
    return any(gap(day, before) in (0, 1) for before in previous)
