"""Which customer a scenario describes."""

import re
from collections import defaultdict
from collections.abc import Collection

from auditor.evidence.fields import Detail
from auditor.evidence.ids import is_distinctive, nouns
from auditor.evidence.index import Index
from auditor.evidence.records import Record
from auditor.evidence.spelling import Day, as_days
from auditor.evidence.text import Text, phrase, stem
from auditor.words import words

_ID_CUES = words("identity", "id_cues")
_THE_USER = words("identity", "the_user")
# What each kind of clue counts towards a customer's being the user.
_OWN_ID, _EMAIL, _NAME, _PHONE, _OWNED_ID = 5, 4, 3, 3, 2
# A phone number is known by its end, since writers add or drop the country's code.
_PHONE_END = 9
# The letters that a case ending can replace, and the fewest that must be left.
_ENDING, _SHORTEST_STEM = 1, 3


def records_mentioned(index: Index, scenario: Text) -> list[Record]:
    """The records whose ids the scenario gives, with or without a leading `#`."""
    tokens = [token for token in scenario.tokens if not token.isalpha() or token.isupper()]
    return [
        record
        for token in tokens
        for record in index.find_spoken(token)
        if is_distinctive(record.id) or _is_cued(index, scenario, record)
    ]


def _is_cued(index: Index, scenario: Text, record: Record) -> bool:
    """Whether a short id stands as `loan 7`, `loan id is 7` or, for a customer, `your id is 7`."""
    said = ["", "", *(word for word in scenario.words if word not in words("identity", "linking"))]
    for first, second, word in zip(said, said[1:], said[2:], strict=False):
        if word == record.id.lower():
            noun = first if second in _ID_CUES else second
            if stem(noun) in nouns(record.kind):
                return True
            if second in _ID_CUES and noun in _THE_USER and record.kind == index.customer_kind:
                return True
    return False


def states(scenario: Text, detail: Detail, value: str) -> bool:
    """Whether the scenario gives this value of a personal detail, in any usual spelling."""
    if detail == "email":
        return scenario.has_exactly(value)
    if detail == "phone number" and scenario.has_digits(value):
        return True
    if detail == "birth date":
        return scenario.has(value) or any(_gives_day(scenario, day) for day in as_days(value))
    return scenario.has(value) or (not scenario.is_english and _has_inflected(scenario, value))


def _gives_day(scenario: Text, day: Day) -> bool:
    """Where a date of that year could not be read, its day and its year in digits have to do."""
    if any(stated.year == day.year for stated in scenario.days) or scenario.is_english:
        return day in scenario.days
    return {day.day, day.year} <= scenario.numbers


def _has_inflected(scenario: Text, value: str) -> bool:
    """Whether the words stand in a row with other endings, as Анна Петрова does in `для Анны Петровой`."""
    parts = phrase(value).split()
    if not any(len(part) > _SHORTEST_STEM and part.isalpha() for part in parts):
        return False
    forms = (
        rf"{part[:-_ENDING]}\w{{0,4}}" if len(part) > _SHORTEST_STEM and part.isalpha() else part for part in parts
    )
    # Arabic and Hebrew join `and` and `for` to the front of a word.
    return bool(re.search(rf"(?<!\S)[\u0590-\u06ff]{{0,2}}{' '.join(forms)}(?!\S)", " ".join(scenario.words)))


def identify(index: Index, scenario: Text, mentioned: list[Record], acted_on: Collection[str]) -> Record | None:
    """The customer who best fits the scenario. `acted_on`, the outcome's customers, only breaks ties."""
    points: dict[str, int] = defaultdict(int)
    for record in dict.fromkeys(mentioned):
        if record.kind == index.customer_kind:
            points[record.id] += _OWN_ID
    for owner in sorted({o for r in mentioned if r.kind != index.customer_kind for o in index.owners(r)}):
        points[owner] += _OWNED_ID
    keys = {span: _NAME for span in scenario.spans_from(index.first_words) if " " in span}
    keys |= {phrase(token): _EMAIL for token in scenario.tokens if "@" in token}
    keys |= {digits[-_PHONE_END:]: _PHONE for digits in scenario.digit_runs}
    for key, worth in keys.items():
        for customer in index.customers_called(key):
            points[customer.id] += worth
    # In a large database a name has many bearers, and most are too far behind for any detail to count.
    least = max(points.values(), default=0) - index.most_minor_details
    customers = [found for key, score in points.items() if score >= least and (found := index.customer(key))]
    if len(customers) < 2:
        return next(iter(customers), None)

    def fit(customer: Record) -> tuple[int, bool]:
        extra = sum(states(scenario, kind, value) for kind, value in customer.minor_details)
        return points[customer.id] + extra, customer.id in acted_on

    return max(customers, key=fit)
