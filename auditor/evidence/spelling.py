"""Dates, times and amounts in their usual spellings."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from auditor.evidence.lexicon import ENGLISH, Lexicon
from auditor.evidence.script import SPACED_LETTER, UNSPACED, plain
from auditor.words import any_of

# With ASCII's idea of a word, a date is found between Chinese characters too.
_NAME = rf"({ENGLISH.month})\b\.?"
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,?\s+(?:of\s+)?(\d{4})\b)?"
_THROUGH = rf"\s*{any_of('dates', 'through')}\s*(?:the\s+)?"
_MONTH_FIRST = re.compile(rf"\b{_NAME}\s+(?:the\s+)?{_DAY}(?:{_THROUGH}{_DAY})?{_YEAR}", re.ASCII)
_DAY_FIRST = re.compile(rf"\b(?:{_DAY}{_THROUGH})?{_DAY}\.?[\s-]+(?:of\s+)?{_NAME}{_YEAR}", re.ASCII)
_YEAR_FIRST = re.compile(r"\b(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)", re.ASCII)
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d{1,2})(?:/(\d{1,2})|([-/.])(\d{1,2})\3(\d{4}|\d{2}))(?![\d/])")
_ORDINAL = re.compile(r"\bthe (\d{1,2})(?:st|nd|rd|th)\b")
_TIME = re.compile(r"(?<![\d:])(\d{1,2})(?:[:.](\d{2}))?\s*([ap])\.?m\b|(?<![\d:])(\d{1,2}):(\d{2})", re.ASCII)
_AMOUNT = re.compile(rf"[-+]?\s?[$€£]?\s?(\d[\d,]*(?:\.\d+)?)\s?(?:[$€£%]|{any_of('numbers', 'units')})?", re.I)


class Day(NamedTuple):
    """A date as it was written: `June 20` has no year, and `the 19th` no month."""

    year: int | None
    month: int | None
    day: int

    def could_be(self, other: "Day") -> bool:
        return all(a is None or b is None or a == b for a, b in zip(self, other, strict=True))


def days_in(text: str) -> Iterator[Day]:
    """Every date in folded `text` that is in digits or in English. `01/02/2024` gives both of its readings."""
    for year, month, day in _YEAR_FIRST.findall(text):
        yield Day(int(year), int(month), int(day))
    for first, short, _, second, year in _YEAR_LAST.findall(text):
        years = [None] if not year else [int(year)] if len(year) == 4 else [1900 + int(year), 2000 + int(year)]
        a, b = int(first), int(short or second)
        yield from (Day(y, month, day) for y in years for month, day in ((a, b), (b, a)) if month <= 12)
    spelled = [(name, start, end, year) for name, start, end, year in _MONTH_FIRST.findall(text)]
    spelled += [(name, start, end, year) for start, end, name, year in _DAY_FIRST.findall(text)]
    for name, start, end, year in spelled:
        yield from (Day(int(year) if year else None, ENGLISH.months[name], int(d)) for d in (start, end) if d)
    yield from (Day(None, None, int(day)) for day in _ORDINAL.findall(text))


def foreign_days_in(text: str, lexicon: Lexicon) -> Iterator[Day]:
    """Every date in folded `text` that has one of the lexicon's months."""
    for found in foreign_date(lexicon).finditer(text):
        yield Day(int(found["year"]) if found["year"] else None, lexicon.months[found["month"]], int(found["day"]))


@cache
def foreign_date(lexicon: Lexicon) -> re.Pattern[str]:
    """The language's own order of day, month and year. A short word may join them, as in `4 de mayo de 1991`."""
    year, day, month = r"(?<!\d)(?P<year>\d{4})(?!\d)", r"(?<!\d)(?P<day>\d{1,2})(?!\d)", f"(?P<month>{lexicon.month})"
    if lexicon.puts_year_first:
        # The signs for year and day, as in 1991年5月4日, belong to the date.
        sign = rf"\.? ?{UNSPACED.pattern}?"
        return re.compile(rf"(?:{year}{sign} ?)?(?<!\d){month}\.? ?{day}{sign}")
    after_year = f"(?: (?:{lexicon.calendar_word}))?"  # as in `1991 года`, which is no span of time
    joint = rf"(?:{SPACED_LETTER}{{0,2}}[ .,/-]{{1,2}}(?:{SPACED_LETTER}{{1,3}} )?)?"
    return re.compile(rf"{day}{joint}{month}(?!{SPACED_LETTER})(?:{joint}{year}{after_year})?")


def as_days(value: object) -> list[Day]:
    """The readings of a value that is one full date, with or without a time; else nothing."""
    could_be_date = isinstance(value, str) and 8 <= len(value) <= 32 and value[-1].isalnum()
    return list(_readings(value)) if could_be_date else []


@lru_cache(maxsize=1 << 14)
def _readings(value: str) -> tuple[Day, ...]:
    text = plain(value).lower()
    if not any(form.match(text) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_FIRST, _DAY_FIRST)):
        return ()
    return tuple(day for day in days_in(text) if day.year)


def times_in(text: str) -> Iterator[tuple[int, int]]:
    for hour, minute, half, hour24, minute24 in _TIME.findall(text):
        if half:
            yield int(hour) % 12 + (12 if half == "p" else 0), int(minute or 0)
        else:
            yield int(hour24), int(minute24)
    if "noon" in text:
        yield 12, 0


def as_number(value: object) -> float | None:
    """The size of a number, or of a string that is one amount, such as `$1,250.00`."""
    if isinstance(value, str):
        return _as_amount(value) if len(value) < 24 else None
    if isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) < 1e15:
        return abs(value)
    return None


@lru_cache(maxsize=1 << 14)
def _as_amount(text: str) -> float | None:
    match = _AMOUNT.fullmatch(text.strip())
    return float(match[1].replace(",", "")) if match else None
