"""The other records that a call could have named, and what a scenario says to tell them apart."""

import re

from auditor.benchmark.values import is_number
from auditor.evidence.ids import nouns
from auditor.evidence.model import Call, Evidence
from auditor.evidence.records import Record
from auditor.evidence.text import Text, name_words, phrase
from auditor.words import any_of

_DIGITS = re.compile(r"\d+")
# People call a card or an order by the end of its number.
_SPOKEN_DIGITS = 4
_AS_BEFORE = re.compile(
    rf"\b{any_of('choices', 'same')} (\w+ ){{0,2}}{any_of('choices', 'payment')}|\b{any_of('choices', 'paid')}\b"
)
_THE_OTHER = re.compile(rf"\b{any_of('choices', 'other')} (\w+ )?{any_of('choices', 'payment')}\b")
_ORDERED = re.compile(any_of("choices", "ordered"), re.IGNORECASE)
_BY_SIZE = re.compile(rf"\b{any_of('choices', 'sizes')}\b")


def twins(evidence: Evidence, chosen: Record) -> list[Record]:
    """The user's records that nothing but a number in the id tells from `chosen`. It reads no language."""
    if chosen.root not in evidence.own or not chosen.content:
        return []
    siblings = chosen.parent.children if chosen.parent else evidence.own
    alike = [
        other
        for other in siblings
        if other.kind == chosen.kind
        and other not in evidence.written
        and other.content == chosen.content
        and _differ_by_number(other.id, chosen.id)
        and _referrers(evidence, other) == _referrers(evidence, chosen)
    ]
    return alike if alike and not any(_is_pointed_at(evidence, record) for record in (chosen, *alike)) else []


def has_promised_order(record: Record, told: Text) -> bool:
    """Whether the agent is told in which order such records are listed, so that `the earlier` has a meaning."""
    about_order = (Text(sentence) for sentence in told.sentences if _ORDERED.search(sentence))
    return any(nouns(record.kind) & sentence.stems for sentence in about_order)


def _differ_by_number(one: str, other: str) -> bool:
    """False for `address_home` and `address_work`, whose ids describe them."""
    return all(map(_DIGITS.search, set(name_words(one)) ^ set(name_words(other))))


def _referrers(evidence: Evidence, record: Record) -> list[Record]:
    """Of two like cards, the one that paid for an order can be told from the other."""
    return [row for row in evidence.own if record in evidence.index.references(row)]


def _is_pointed_at(evidence: Evidence, record: Record) -> bool:
    """Whether the user knows the id, or the end of its number."""
    ending = "".join(_DIGITS.findall(record.id)[-1:])[-_SPOKEN_DIGITS:]
    if evidence.scenario.has(record.id) or evidence.setup.has(record.id):
        return True
    return any(number[-_SPOKEN_DIGITS:] == ending for number in evidence.scenario.integers)


def unchosen_siblings(evidence: Evidence, call: Call, chosen: Record) -> list[Record]:
    """The user's other cards, addresses or the like, which an English scenario fits as well as `chosen`."""
    scenario = evidence.scenario
    siblings = chosen.parent.children if chosen.parent else []
    others = [record for record in siblings if record.kind == chosen.kind and record not in call.records]
    if not others or _THE_OTHER.search(scenario.folded):
        return []
    if chosen in evidence.used_by(call) and _AS_BEFORE.search(scenario.folded):
        return []
    described = set(words_for(chosen, scenario))
    has_size = any(is_number(value) for _, value in chosen.leaves)
    if described and has_size and _BY_SIZE.search(scenario.folded):
        return []
    # `Credit card` chooses a card over a voucher, but not one card over another.
    return [record for record in others if described <= set(words_for(record, scenario))]


def was_used_before(evidence: Evidence, call: Call, chosen: Record) -> bool:
    """Whether the record that the call changes already uses `chosen`."""
    used = evidence.used_by(call)
    if any(record.kind == chosen.kind for record in used):
        return chosen in used
    # A new purchase has no method of its own, so it follows the records that the other writes change.
    return chosen in evidence.used_by_writes


def words_for(record: Record, scenario: Text) -> list[str]:
    """The record's texts that the scenario uses: its id, its kind, its brand, its last digits."""
    return [value for _, value in record.leaves if isinstance(value, str) and _is_said(value, scenario)]


def _is_said(value: str, scenario: Text) -> bool:
    """Also in the plural, with other spacing (`master card`), or by its initials (`GC` for a gift card)."""
    parts = phrase(value).split()
    joined, initials = "".join(parts), "".join(part[0] for part in parts).upper()
    if scenario.has(value) or scenario.has(f"{value}s"):
        return True
    if len(parts) > 1 and initials.isalpha() and initials in scenario.tokens:
        return True
    return joined.isalpha() and scenario.has_spaced(joined)
