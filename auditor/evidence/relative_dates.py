"""Whether a date follows from a scenario's words, such as `tomorrow` or `three nights from June 20`."""

import re
from collections.abc import Collection, Iterator
from datetime import date

from auditor.evidence.numbers import numbers_in
from auditor.evidence.spelling import Day, foreign_date
from auditor.evidence.text import Text
from auditor.words import any_of, topic

_DAYS_IN: dict[str, list[int]] = topic("dates")["days_in"]
_SPAN = re.compile(rf"((?:\b\w+[ -]){{0,3}})\b({'|'.join(_DAYS_IN)})(s)?\b(?![ -]old)")
_FROM_TODAY = re.compile(rf"\b{any_of('dates', 'from_today')}\b")
_OPEN = re.compile(rf"\b({any_of('dates', 'which')} (\w+ )?{any_of('dates', 'periods')}|{any_of('dates', 'open')}s?)\b")
# From yesterday to the day after tomorrow, which most languages have a word for.
_NEAR_TODAY = range(-1, 3)


def gap(day: Day, other: Day) -> int | None:
    """The days from `other` to `day`, if both are dates. A missing year or month is taken from `day`."""
    year, month = day.year or 1, day.month or 1
    try:
        return (date(year, month, day.day) - date(other.year or year, other.month or month, other.day)).days
    except ValueError:
        return None


def follows(day: Day, scenario: Text, today: Collection[Day], held: Collection[Day], beside: Collection[Day]) -> bool:
    """Whether a span of time in the scenario leads to `day` from a date that the agent knows.

    `today` holds the dates that may be the present one, `held` those in the user's records and
    earlier calls, and `beside` those that the same call has already given.
    """
    is_near = any(gap(day, now) in _NEAR_TODAY for now in today)
    if not scenario.is_english and (is_near or _may_be_unread(day, scenario)):
        return True
    if _OPEN.search(scenario.folded) or _has_unknown_month(day, scenario):
        return True
    if _FROM_TODAY.search(scenario.folded) and (not today or is_near):
        return True
    for lengths, is_shift in _spans(scenario):
        if not (today or scenario.days or is_shift):
            return True
        # `Move it by a day` counts from the date as it stands, not from the new one that the user gives.
        starts = held if is_shift and held else (*held, *today, *beside, *scenario.days)
        if any(abs(days) in lengths for start in starts if (days := gap(day, start)) is not None):
            return True
    return False


def _may_be_unread(day: Day, scenario: Text) -> bool:
    """Whether a scenario in another language could give `day` in a way that is not read here.

    It cannot if it has written dates, and the rest of it has no month, weekday or span, nor the day's number.
    """
    lexicons, rest = scenario.lexicons, scenario.folded
    if not scenario.days or not all(lexicon.months for lexicon in lexicons):
        return True
    for lexicon in lexicons:
        rest = foreign_date(lexicon).sub(" ", rest)
    if any(re.search(lexicon.calendar_word, rest) for lexicon in lexicons):
        return True
    left = Text(rest)
    has_month = any(left.has(name) for lexicon in lexicons for name in lexicon.months)
    return has_month or str(day.day) in (digits.lstrip("0") for digits in re.findall(r"\d+", rest))


def _has_unknown_month(day: Day, scenario: Text) -> bool:
    """Whether the day and the year stand around words that were not read, as a foreign date in English prose does."""
    if any(stated.day == day.day and stated.month for stated in scenario.days):
        return False
    return bool(re.search(rf"(?<!\d){day.day}\.?( [^\W\d]+){{1,3}} {day.year}", scenario.folded))


def _spans(scenario: Text) -> Iterator[tuple[set[int], bool]]:
    """Each span's possible lengths in days, and whether it moves a date."""
    for before, unit, plural in _SPAN.findall(scenario.folded):
        counts = {int(n) for n in numbers_in(before) if n < 1000}
        if plural and not counts:
            continue
        counts = counts or {1}
        lengths = {days for n in counts for days in range(n * _DAYS_IN[unit][0], n * _DAYS_IN[unit][-1] + 1)}
        is_shift = "by" in before.split()
        if unit == "day" and not is_shift:  # three days from Monday can end on Wednesday
            lengths |= {days - 1 for days in lengths}
        yield lengths, is_shift
