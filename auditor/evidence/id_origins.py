"""Where an id comes from that names no record."""

import re

from auditor.benchmark.values import leaves
from auditor.evidence.fields import is_id_field
from auditor.evidence.ids import is_distinctive, nouns
from auditor.evidence.model import Call, Evidence, Origin
from auditor.evidence.sight import Sight
from auditor.evidence.text import phrase

# Users leave off an id's prefix, as in 1234 for #A1234.
_PREFIX = re.compile(r"^\D+(?=\d{4})")


def of_unresolved_id(sight: Sight, call: Call, field: str, value: str) -> Origin:
    takes_ids = sight.usage.takes_ids(call.action.name, field)
    if takes_ids and is_id_field(field) and phrase(value) in sight.evidence.index.shared_by_name:
        return sight.missing  # a record's name in place of its id
    found = (
        _in_database(sight.evidence, field, value)
        or _in_the_task(sight, value)
        or _made_earlier(sight, call, field, value)
        or _in_the_rules(sight, call, field, value)
    )
    if found:
        return found
    may_pick_its_own = not takes_ids and sight.usage.may_create(call.action)
    return Origin.UNKNOWN if may_pick_its_own else sight.missing


def _in_database(evidence: Evidence, field: str, value: str) -> Origin | None:
    # Every table can have a row 7, so a short id is not vouched for by another table.
    if not evidence.index.holds(value) or (not is_distinctive(value) and evidence.index.names_table(field)):
        return None
    return Origin.RECORD if any(phrase(value) in row.phrases for row in evidence.own) else Origin.SHARED


def _in_the_task(sight: Sight, value: str) -> Origin | None:
    if is_distinctive(value) and sight.library.has(value):
        return Origin.POLICY
    if _scenario_gives(sight.evidence, value):
        return Origin.SCENARIO
    return Origin.SETUP if sight.evidence.setup.has(value) else None


def _scenario_gives(evidence: Evidence, value: str) -> bool:
    if value.lstrip("#") in evidence.scenario.tokens:
        return True
    spellings = map(phrase, filter(evidence.scenario.has, (value, _PREFIX.sub("", value))))
    # Where the scenario has the real id, a looser spelling of it is the outcome's own mistake.
    real_ids = [phrase(record.id) for record in evidence.mentioned]
    return any(all(spelling not in real for real in real_ids) for spelling in spellings)


def _made_earlier(sight: Sight, call: Call, field: str, value: str) -> Origin | None:
    evidence, usage = sight.evidence, sight.usage
    thing = nouns(field) | nouns(value)
    has_table = usage.takes_ids(call.action.name, field) or evidence.index.is_key_field(field)
    for earlier in evidence.calls[: call.position]:
        if usage.may_create(earlier.action, field):
            return Origin.UNKNOWN
        is_maker = usage.creates(earlier.action) and earlier.action.name != call.action.name
        if is_maker and (not has_table or thing & _things_made(evidence, earlier)):
            return Origin.EARLIER_CALL
    return None


def _things_made(evidence: Evidence, call: Call) -> frozenset[str]:
    """`book_room(room_id)` makes no room, but `order_card(card_design)` makes a card."""
    made = nouns(call.action.name)
    for key, argument in call.action.arguments.items():
        if is_id_field(key) or any(evidence.index.resolve(key, value) for _, value in leaves(argument)):
            made -= nouns(key)
    return made


def _in_the_rules(sight: Sight, call: Call, field: str, value: str) -> Origin | None:
    if sight.policy.has(value) and not value.isdigit():
        return Origin.POLICY
    return Origin.FIXED_LIST if value in sight.usage.fixed_list(call.action.name, field) else None
