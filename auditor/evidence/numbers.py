"""Numbers in their usual spellings."""

import re
from collections.abc import Iterator

from auditor.evidence.lexicon import ENGLISH, Lexicon

_NUMBER = re.compile(r"(?<![\w.])(\d+(?:[.,]\d+)*)(k\b)?", re.ASCII)
_SPACED_GROUPS = re.compile(r"(?<![\w.,])\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?(?!\d)", re.ASCII)
# India groups by two above the thousands: 1,25,000.
_WITH_POINT = re.compile(r"(\d{1,3}(,\d{2,3})*,\d{3}|\d+)(\.\d+)?")
_WITH_COMMA = re.compile(r"(\d{1,3}(\.\d{3})+|\d+)(,\d+)?")


def numbers_in(text: str) -> Iterator[float]:
    """Every number in folded `text` that is in digits or in English words."""
    for digits, thousands in _NUMBER.findall(text):
        if digits.isdigit() and not thousands:
            yield float(digits)
        else:
            yield from (size * (1000 if thousands else 1) for size in _readings(digits))
    run: list[str] = []
    for word in (*re.findall(r"[a-z]+", text), ""):
        if word in ENGLISH.counts or word in ENGLISH.scales:
            run.append(word)
        elif run and word != "and":
            yield from _added_up(run, ENGLISH)
            run = []


def foreign_numbers_in(text: str, lexicon: Lexicon) -> Iterator[float]:
    """The numbers in another language's words, and those whose thousands are set off as in `1 250,50`."""
    for grouped in _SPACED_GROUPS.findall(text):
        yield from _readings(re.sub("[ '’]", "", grouped))
    for run in lexicon.number_run.findall(text):
        if lexicon.number_word.search(run):
            yield from _added_up(re.findall(rf"{lexicon.number_word.pattern}|\d+(?:[.,]\d+)?", run), lexicon)


def _readings(digits: str) -> Iterator[float]:
    """`1.234` is a little over one in London, and over a thousand in Madrid."""
    if _WITH_POINT.fullmatch(digits):
        yield float(digits.replace(",", ""))
    if _WITH_COMMA.fullmatch(digits):
        yield float(digits.replace(".", "").replace(",", "."))


def _added_up(run: list[str], lexicon: Lexicon) -> Iterator[float]:
    """Each word's own value and each sum so far, since `two three` may be two numbers."""
    total = part = 0.0
    for word in run:
        if (scale := lexicon.scales.get(word)) is None:
            value = lexicon.counts[word] if word in lexicon.counts else float(word.replace(",", "."))
            part += value
            yield value
        elif scale < 1000:  # `two hundred` can still be multiplied by a thousand
            part = (part or 1.0) * scale
        else:
            total, part = total + (part or 1.0) * scale, 0
        yield total + part
