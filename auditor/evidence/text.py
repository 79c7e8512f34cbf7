"""Prose, prepared for finding values in it and for quoting from it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import Stemmer

from auditor.evidence.language import is_english
from auditor.evidence.spelling import Day, days_in, numbers_in, times_in
from auditor.words import words as known_words

_STEMMER = Stemmer.Stemmer("english")
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_TOKEN = re.compile(r"\w(?:[\w.@+-]*\w)?")
_ASCII_TOKEN = re.compile(_TOKEN.pattern, re.ASCII)
_WHOLE_START = re.compile(r"(?<!\w)(?<!\w[.+-])")
_WHOLE_END = re.compile(r"(?!\w|[.+-]\w)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CLAUSE_END = re.compile(r"[,;:()—]|\b(?:but|because|since|as|so|and you|pero|porque)\b")
_NEGATION = re.compile(r"\b(no|not|never|without|nor|sin|nunca)\b|n['’]t\b")
STOPWORDS = known_words("english", "stopwords")


def fold(text: str) -> str:
    """`text` without case or accents."""
    if text.isascii():
        return text.lower()
    return _NON_ASCII.sub(_unaccented, text.casefold())


def _unaccented(run: re.Match[str]) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", run[0]) if not unicodedata.combining(c))


def _words(text: str) -> list[str]:
    if text.isascii():  # several times quicker than the pattern
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text)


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

    def has_exactly(self, value: str) -> bool:
        """Whether an id or an email address stands here whole, with its own punctuation."""
        wanted, text = fold(value), self.folded
        at = text.find(wanted) if wanted else -1
        while at >= 0 and not (_WHOLE_START.match(text, at) and _WHOLE_END.match(text, at + len(wanted))):
            at = text.find(wanted, at + 1)
        return at >= 0

    def has_digits(self, value: str) -> bool:
        """Whether a long number stands here under any grouping, as phone numbers do."""
        digits = re.sub(r"\D", "", value)
        return len(digits) >= 7 and any(
            run.endswith(digits) or (len(run) >= 7 and digits.endswith(run)) for run in self.digit_runs
        )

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
            for sentence in self.sentences:
                if Text(sentence).has(value):
                    return sentence
        return self.sentences[0] if self.sentences else ""

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for sentence in _SENTENCE_END.split(self.raw.strip()) if sentence]

    @cached_property
    def is_english(self) -> bool:
        """Whether English words can be looked for here, so that their absence means something."""
        return is_english(self.sentences)

    @cached_property
    def tokens(self) -> list[str]:
        """Words with their inner punctuation, so that ids and email addresses stay whole."""
        return list(dict.fromkeys((_ASCII_TOKEN if self.raw.isascii() else _TOKEN).findall(self.raw)))

    @cached_property
    def spans(self) -> list[str]:
        """Each run of one, two or three words."""
        words = self.words
        runs = chain(pairwise(words), zip(words, words[1:], words[2:], strict=False))
        return list(dict.fromkeys(chain(words, map(" ".join, runs))))

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.words)

    @cached_property
    def digit_runs(self) -> list[str]:
        return [re.sub(r"\D", "", run) for run in re.findall(r"\d[\d ().-]{5,}\d", self.raw)]

    @cached_property
    def numbers(self) -> frozenset[float]:
        return frozenset(numbers_in(self.folded))

    @cached_property
    def days(self) -> frozenset[Day]:
        return frozenset(days_in(self.folded))

    @cached_property
    def times(self) -> frozenset[tuple[int, int]]:
        return frozenset(times_in(self.folded))
