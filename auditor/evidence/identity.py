"""Which customer a scenario describes."""

from collections import Counter
from collections.abc import Collection

from auditor.evidence.fields import Detail
from auditor.evidence.index import Index, is_distinctive, nouns
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_days
from auditor.evidence.text import Text, phrase, stem

_ID_CUES = {"id", "number", "dni"}
_THE_USER = {"your", "my", "with", "user", "customer", "account", "tu", "mi", "con"}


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
    words = ["", "", *(word for word in scenario.words if word not in ("is", "es"))]
    for first, second, word in zip(words, words[1:], words[2:], strict=False):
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
    if detail == "birth date" and any(day in scenario.days for day in as_days(value)):
        return True
    return scenario.has(value)


def identify(index: Index, scenario: Text, mentioned: list[Record], acted_on: Collection[str]) -> Record | None:
    """The customer who best fits the scenario. `acted_on`, the outcome's customers, only breaks ties."""
    points: Counter[str] = Counter()
    for record in dict.fromkeys(mentioned):
        if record.kind == index.customer_kind:
            points[record.id] += 5
    for owner in sorted({o for r in mentioned if r.kind != index.customer_kind for o in index.owners(r)}):
        points[owner] += 2
    words, first_words = scenario.words, index.first_words
    starts = [at for at, word in enumerate(words) if word in first_words]
    sizes = range(2, scenario.longest_name + 1)
    keys = {" ".join(words[at : at + size]): 3 for size in sizes for at in starts if at + size <= len(words)}
    keys |= {phrase(token): 4 for token in scenario.tokens if "@" in token}
    keys |= {digits[-9:]: 3 for digits in scenario.digit_runs}
    for key, worth in keys.items():
        for customer in index.customers_called(key):
            points[customer.id] += worth

    def fit(customer: Record) -> tuple[int, bool]:
        minor: tuple[Detail, ...] = ("postal code", "birth date")
        extra = sum(states(scenario, kind, value) for kind in minor for _, value in customer.details.get(kind, ()))
        return points[customer.id] + extra, customer.id in acted_on

    return max(filter(None, map(index.customer, points)), key=fit, default=None)
