"""Where a personal detail comes from: a name, an address, a phone number."""

from auditor.benchmark.values import Steps, dig, field_of
from auditor.evidence.fields import Detail, detail_of
from auditor.evidence.identity import states
from auditor.evidence.model import Call, Origin
from auditor.evidence.sight import Found, Sight
from auditor.evidence.spelling import as_days
from auditor.evidence.text import Text, phrase
from auditor.words import words

_PERSON_FIELDS: tuple[Detail, ...] = ("email", "phone number", "birth date")
# One word in this many of an address may be written another way.
_WORDS_PER_ABBREVIATION = 3


def personal_detail(call: Call, path: Steps) -> Detail | None:
    """The detail that an argument holds. A bare `name` is a person's only beside other details."""
    field = field_of(path)
    if field.lower() in words("fields", "bare_names"):
        beside = dig(call.action.arguments, path[:-1])
        if not isinstance(beside, dict) or not any(detail_of(key) in _PERSON_FIELDS for key in beside):
            return None
    return detail_of(field)


def of_detail(sight: Sight, detail: Detail, value: str) -> Found:
    evidence = sight.evidence
    if states(evidence.scenario, detail, value) or (detail == "address" and _is_abbreviated(evidence.scenario, value)):
        return Origin.SCENARIO, ()
    if detail == "email":
        return _of_email(sight, value)
    if at := sight.in_own_records(value):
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
    return (Origin.POLICY, ()) if sight.in_documents(value) else (sight.missing, ())


def _of_email(sight: Sight, value: str) -> Found:
    """An address must match whole: `lee@example.org` is not `ann.lee@example.org`."""
    evidence = sight.evidence
    for row in evidence.reach:
        if row.text.has_exactly(value):
            return Origin.RECORD if row in evidence.own else Origin.SHARED, row.phrases.get(phrase(value), row.path)
    # A row that is no customer's, such as a staff list or a calendar, is open to a search.
    for row in evidence.index.owned_by(None) if evidence.index.holds(value) else ():
        if at := next((path for path, held in row.leaves if held == value), None):
            return Origin.SHARED, at
    if evidence.setup.has_exactly(value):
        return Origin.SETUP, ()
    is_given = sight.policy.has_exactly(value) or sight.library.has_exactly(value)
    return (Origin.POLICY, ()) if is_given else (sight.missing, ())


def _is_abbreviated(scenario: Text, address: str) -> bool:
    """`12 Elm St` for `12 Elm Street`: every number and most words are there."""
    parts, said = phrase(address).split(), set(scenario.words)
    absent = [word for word in parts if word not in said]
    return len(absent) * _WORDS_PER_ABBREVIATION <= len(parts) and not any(word.isdigit() for word in absent)
