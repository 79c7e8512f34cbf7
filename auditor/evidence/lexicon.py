"""A language's words for numbers and dates. Those of other languages than English come from Unicode's CLDR."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from auditor.evidence.script import SPACED_LETTER, UNSPACED, WORD, fold
from auditor.words import topic

if TYPE_CHECKING:
    from babel import Locale

# Every larger number is a sum of these, or a multiple of a scale.
_SPELLED = (*range(100), *range(100, 1000, 100), *range(1000, 10_000, 1000))
_SPAN_UNITS = ("night", "day", "week", "month", "year")
_TELLING_LENGTH = 4
# The detector's codes that CLDR writes otherwise.
_CLDR_CODES = {"iw": "he", "jw": "jv", "tl": "fil", "zh-Hant": "zh_Hant"}


@dataclass(frozen=True, eq=False)
class Lexicon:
    """All of its words are folded."""

    months: dict[str, int]
    counts: dict[str, int]
    scales: dict[str, int]
    """The words that multiply, such as `thousand`."""
    calendar: frozenset[str] = frozenset()
    """Weekdays and units of time, by which a date can be given without being written."""
    puts_year_first: bool = False

    @cached_property
    def month(self) -> str:
        """A pattern for any month's name."""
        return _any_of(self.months)

    @cached_property
    def calendar_word(self) -> str:
        """A pattern for any of `calendar`. It may be inflected or compounded, but a short one is in too many words."""
        short = {name for name in self.calendar if len(name) < _TELLING_LENGTH and not UNSPACED.match(name)}
        alone = rf"(?<!{SPACED_LETTER})(?:{_any_of(short)})(?!{SPACED_LETTER})"
        return rf"{_any_of(self.calendar - short)}|{alone}|(?<=\d )(?:{_any_of(short)})"

    @cached_property
    def number_word(self) -> re.Pattern[str]:
        return re.compile(_any_of([*self.counts, *self.scales]))

    @cached_property
    def number_run(self) -> re.Pattern[str]:
        """Whole words that are made of number words, as `zweihundertelf` is, and the digits in `1만 5천`."""
        piece = rf"(?:{self.number_word.pattern}|\d+(?:[.,]\d+)?)"
        joined = any(map(UNSPACED.match, self.counts))
        start, end = ("", "") if joined else (f"(?<!{SPACED_LETTER})", f"(?!{SPACED_LETTER})")
        # Bounded and atomic, so that a long run of digits cannot make the search backtrack.
        return re.compile(rf"{start}(?>{piece})(?:[ -]?(?>{piece})){{0,11}}{end}")


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _numbered(entries: Iterable[str], start: int = 0, step: int = 1) -> dict[str, int]:
    return {name: start + step * place for place, names in enumerate(entries) for name in names.split()}


ENGLISH = Lexicon(
    months=_numbered(topic("dates")["months"], start=1),
    counts=_numbered(topic("numbers")["counts"]) | _numbered(topic("numbers")["tens"], start=30, step=10),
    scales=topic("numbers")["scales"],
)


@cache
def lexicon_of(language: str) -> Lexicon:
    """Empty where CLDR does not have the language."""
    from babel import Locale, UnknownLocaleError

    code = _CLDR_CODES.get(language, language)
    try:
        locale = Locale.parse(code)
    except (UnknownLocaleError, ValueError):
        return Lexicon({}, {}, {})
    order = locale.date_formats["long"].pattern
    return Lexicon(
        months=dict(_months(locale)),
        counts=dict(_counts(code)),
        scales=dict(_scales(locale)),
        calendar=frozenset(_calendar(locale)),
        puts_year_first=order.find("y") < order.find("M"),
    )


def _months(locale: "Locale") -> Iterator[tuple[str, int]]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            yield from ((fold(name).rstrip("."), number) for number, name in locale.months[context][width].items())


def _counts(code: str) -> Iterator[tuple[str, int]]:
    """Each number's name in every gender and case."""
    from unicode_rbnf import RbnfEngine

    with suppress(ValueError):  # CLDR spells numbers in fewer languages than it names months in
        engine = RbnfEngine.for_language(code)
        for number in _SPELLED:
            yield from ((fold(name), number) for name in engine.format_number(number).text_by_ruleset.values())


def _scales(locale: "Locale") -> Iterator[tuple[str, int]]:
    """From the patterns for short numbers, in which `0 Tausend` stands for 1000."""
    for by_size in locale.compact_decimal_formats["long"].values():
        for size, form in by_size.items():
            if form.pattern.count("0") == 1 and (name := fold(form.pattern).replace("0", "").strip()):
                yield name, int(size)


def _calendar(locale: "Locale") -> Iterator[str]:
    from babel.units import format_unit

    yield from map(fold, locale.days["format"]["wide"].values())
    for unit in _SPAN_UNITS:
        for count in (1, 2, 5):  # between them, these take each of a language's plural forms that matters
            name = fold(format_unit(count, f"duration-{unit}", locale=locale)).replace(str(count), "").strip()
            if WORD.search(name):
                yield name
