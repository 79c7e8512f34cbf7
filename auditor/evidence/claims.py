"""What a scenario says about who the user is, whether or not the database agrees."""

import re

from auditor.evidence.fields import Detail
from auditor.evidence.text import Text, fold
from auditor.words import any_of


def _after(cue: str, value: str) -> re.Pattern[str]:
    return re.compile(rf"(?i:{any_of('claims', cue)}(?: is)?):? ({value})")


_NAME = r"[A-ZÀ-ÝĀ-Ž](?:[a-zß-ž]|['’][A-Z])[^\W\d_]*(?:-[^\W\d_]+)?"
# Not `\w`: an address ends where the words of a script without spaces begin.
_LATIN = r"[0-9A-Za-zÀ-ž_-]"
_PATTERNS: dict[Detail, re.Pattern[str]] = {
    "name": _after("name", rf"{_NAME} {_NAME}\b"),
    "email": re.compile(rf"(?<!{_LATIN})((?:{_LATIN}|[.+]){{1,64}}@{_LATIN}+(?:\.{_LATIN}+)+)"),
    "postal code": _after("postal_code", r"\d{4,6}\b"),
    "phone number": _after("phone", r"\+?\d[\d ().-]{5,}\d"),
    "birth date": _after("birth_date", r"[\d/.-]{8,10}\b|\w+ \w+,? \d{4}"),
}
DETAILS = tuple(_PATTERNS)

_ANOTHERS = re.compile(rf"\b{any_of('claims', 'anothers')}\b")
_DOUBT = re.compile(rf"\b{any_of('claims', 'doubts')}\b")
_RETRY = re.compile(rf"\b{any_of('claims', 'retries')}\b")
# How many characters before a value can say whose it is, and how many sentences after it can take it back.
_OWNER_REACH = 40
_RETRY_REACH = 2


def claimed(scenario: Text, detail: Detail) -> list[str]:
    """The values given for a detail. An email address is known by its form, the others by English words."""
    if detail == "email":
        return _PATTERNS[detail].findall(scenario.raw) if "@" in scenario.raw else []
    return _PATTERNS[detail].findall(scenario.raw) if scenario.is_english else []


def is_anothers(scenario: Text, value: str) -> bool:
    """Whether the words before a value make it someone else's, or an old or a new one."""
    before = scenario.quote(value).partition(value)[0]
    return bool(_ANOTHERS.search(fold(before[-_OWNER_REACH:])))


def is_doubted(scenario: Text, value: str) -> bool:
    """Whether the scenario shows that it knows the value may be wrong."""
    at = scenario.sentences.index(scenario.quote(value))
    # `If asked, your id is 7` doubts nothing.
    sentence = fold(scenario.sentences[at]).removeprefix("if ")
    following = fold(" ".join(scenario.sentences[at + 1 : at + 1 + _RETRY_REACH]))
    return bool(_DOUBT.search(sentence) or _RETRY.search(following))
