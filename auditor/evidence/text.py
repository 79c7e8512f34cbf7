"""Prose, prepared for finding values in it and for quoting from it."""

import re
from collections.abc import Container, Iterable
from functools import cached_property, lru_cache

import Stemmer

from auditor.evidence.language import other_languages
from auditor.evidence.lexicon import Lexicon, lexicon_of
from auditor.evidence.numbers import foreign_numbers_in, numbers_in
from auditor.evidence.script import LATIN, SPACED_LETTER, UNSPACED, WORD, plain
from auditor.evidence.script import fold as fold
from auditor.evidence.spelling import Day, days_in, foreign_days_in, times_in
from auditor.words import any_of, words

STOPWORDS = words("english", "stopwords")

_STEMMER = Stemmer.Stemmer("english")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_ID_PART = f"[{LATIN}_]"
_LATIN_TOKEN = re.compile(rf"{_ID_PART}(?:[{LATIN}_.@+-]*{_ID_PART})?")
_SPACED_TOKEN = re.compile(rf"{SPACED_LETTER}(?:[_.@+-]*{SPACED_LETTER})*")
_WHOLE_START = re.compile(rf"(?<!{_ID_PART})(?<!{_ID_PART}[.+-])")
_WHOLE_END = re.compile(rf"(?![.+-]?{_ID_PART})")
_SENTENCE_END = re.compile(r"(?<=[.!?؟।])\s+|\s*\n\s*|(?<=[。！？])\s*")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CLAUSE_END = re.compile(rf"[,;:()—]|\b{any_of('english', 'clause_starts')}\b")
_NEGATION = re.compile(rf"\b{any_of('english', 'negations')}\b|n['’]t\b")
# A name has up to this many words, or characters where they stand for words.
_NAME_WORDS, _NAME_CHARACTERS = 3, 10
_SHORTEST_PHONE = 7


def _words(text: str) -> list[str]:
    if text.isascii():  # several times quicker than the pattern
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return WORD.findall(text)


@lru_cache(maxsize=1 << 16)
def phrase(value: str) -> str:
    """The words of a short value, so that `One_Way`, `one-way` and `one way` are equal."""
    return " ".join(_words(fold(value)))


@lru_cache(maxsize=1 << 12)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a tool's or a field's name."""
    return tuple(phrase(_CAMEL.sub(" ", name)).split())


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word))


def stems(words: Iterable[str]) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(map(stem, set(words) - STOPWORDS))


def unescaped(text: str) -> str:
    """With the line breaks and tabs that it types out as escapes."""
    return text.replace(r"\r", "\r").replace(r"\n", "\n").replace(r"\t", "\t")


def clip(text: str, width: int = 240) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


class Text:
    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.folded = fold(raw)
        self.words = _words(self.folded)
        self._padded = f" {' '.join(self.words)} "

    def has(self, value: str) -> bool:
        """Whether the words of `value` stand here in a row, whatever their case and punctuation."""
        words = phrase(value)
        return bool(words) and f" {words} " in self._padded

    def dictates(self, value: str) -> bool:
        """Whether the words of `value` stand here in a row, be its line breaks typed out as escapes or not."""
        return self.has(value) or Text(unescaped(self.raw)).has(unescaped(value))

    def has_exactly(self, value: str) -> bool:
        """Whether an id or an email address stands here whole, with its own punctuation."""
        wanted, text = fold(value), self.folded
        at = text.find(wanted) if wanted else -1
        while at >= 0 and not (_WHOLE_START.match(text, at) and _WHOLE_END.match(text, at + len(wanted))):
            at = text.find(wanted, at + 1)
        return at >= 0

    def has_digits(self, value: str) -> bool:
        """Whether a long number stands here under any grouping, as phone numbers do."""
        digits = re.sub(r"\D", "", plain(value))
        return len(digits) >= _SHORTEST_PHONE and any(
            run.endswith(digits) or (len(run) >= _SHORTEST_PHONE and digits.endswith(run)) for run in self.digit_runs
        )

    def has_day(self, day: Day) -> bool:
        """Whether a full date stands here, perhaps without its year or its month."""
        return any(Day(year, month, day.day) in self.days for year in (day.year, None) for month in (day.month, None))

    def affirms(self, start: str) -> bool:
        """Whether a word begins with `start` (or is it, if it is short) in a clause that does not deny it."""
        wanted = phrase(start)
        if not wanted or f" {wanted}" not in self._padded:
            return False
        word = re.compile(r"\b" + r"[\W_]+".join(wanted.split()) + (r"\b" if len(wanted) < 4 else ""))
        return self.affirms_pattern(word)

    def affirms_pattern(self, pattern: re.Pattern[str]) -> bool:
        clauses = (clause for sentence in self.sentences for clause in _CLAUSE_END.split(fold(sentence)))
        return any((hit := pattern.search(c)) and not _NEGATION.search(c[: hit.start()]) for c in clauses)

    def quote(self, *values: str) -> str:
        """The first sentence that holds one of `values`, or else the first sentence."""
        for value in filter(self.has, values):
            for sentence in self._each_sentence:
                if sentence.has(value):
                    return sentence.raw
        return self.sentences[0] if self.sentences else ""

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for sentence in _SENTENCE_END.split(self.raw.strip()) if sentence]

    @cached_property
    def _each_sentence(self) -> list["Text"]:
        return list(map(Text, self.sentences))

    @property
    def is_english(self) -> bool:
        """Whether English words can be looked for here, so that their absence means something."""
        return not self.languages

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those beside English."""
        return other_languages(self.sentences)

    @property
    def lexicons(self) -> list[Lexicon]:
        return list(map(lexicon_of, self.languages))

    @cached_property
    def tokens(self) -> list[str]:
        """Words with their inner punctuation, so that ids and email addresses stay whole."""
        text = plain(self.raw)
        # An id can have letters of another script, as ЗК-1001 does, or only be joined to a word in one.
        in_any_script = [] if text.isascii() else _SPACED_TOKEN.findall(text)
        return list(dict.fromkeys(_LATIN_TOKEN.findall(text) + in_any_script))

    @cached_property
    def longest_name(self) -> int:
        """How many of `words` a person's or a thing's name can take up."""
        return _NAME_CHARACTERS if UNSPACED.search(self.folded) else _NAME_WORDS

    def spans_from(self, first_words: Container[str]) -> list[str]:
        """Each run of words that starts with one of these and is short enough to be a name, the shortest first."""
        said, sizes = self.words, range(1, self.longest_name + 1)
        starts = [at for at, word in enumerate(said) if word in first_words]
        runs = (said[at : at + size] for size in sizes for at in starts if at + size <= len(said))
        return list(dict.fromkeys(map(" ".join, runs)))

    def has_spaced(self, word: str) -> bool:
        """Whether `word` stands here whole or in a few pieces, as `master card` does for `mastercard`."""
        if word not in self._unspaced:
            return False
        beginnings = {word[:size] for size in range(1, len(word) + 1)}
        return any(span.replace(" ", "") == word for span in self.spans_from(beginnings))

    @cached_property
    def _unspaced(self) -> str:
        return "".join(self.words)

    @cached_property
    def integers(self) -> frozenset[str]:
        """Each run of digits."""
        return frozenset(re.findall(r"\d+", self.folded))

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.words)

    @cached_property
    def digit_runs(self) -> list[str]:
        return [re.sub(r"\D", "", run) for run in re.findall(r"\d[\d ().-]{5,}\d", self.folded)]

    @cached_property
    def numbers(self) -> frozenset[float]:
        foreign = (foreign_numbers_in(self.folded, lexicon) for lexicon in self.lexicons)
        return frozenset(numbers_in(self.folded)).union(*foreign)

    @cached_property
    def days(self) -> frozenset[Day]:
        foreign = (foreign_days_in(self.folded, lexicon) for lexicon in self.lexicons)
        return frozenset(days_in(self.folded)).union(*foreign)

    @cached_property
    def times(self) -> frozenset[tuple[int, int]]:
        return frozenset(times_in(self.folded))
