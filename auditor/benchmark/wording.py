"""A text as its words and numbers alone, so that a quote outlives edits to punctuation, emphasis and case."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_NUMBER = r"(?:(?<!\w)-)?\d+(?:[.,:]\d+)*"
# Latin, Greek and Cyrillic. Other scripts may have no spaces, so each of their characters is a token.
_SPACED_WORD = r"[A-Za-zÀ-ÖØ-öø-ʯͰ-ԯḀ-ῼ]+"
_TOKEN = re.compile(rf"{_NUMBER}|{_SPACED_WORD}|\S")
_MARKUP = frozenset("`´ʼ|")
_MEANINGFUL = frozenset("%‰")
_SENTENCE_END = re.compile(r"[.!?。|]|\n\s*[\n*#+-]")


@dataclass(frozen=True)
class Wording:
    words: str
    """The tokens in lower case, with a space on either side of each."""
    running_on: frozenset[int]
    """The places in `words` at which the sentence plainly goes on."""
    closed: bool
    """Whether the text ends a sentence."""

    def holds(self, quote: "Wording") -> bool:
        """A quote of a whole sentence is not held by a longer sentence, which may add an exception to it."""
        at = self.words.find(quote.words) if quote.words.strip() else -1
        while at >= 0 and quote.closed and at + len(quote.words) in self.running_on:
            at = self.words.find(quote.words, at + 1)
        return at >= 0


def _counts(token: str) -> bool:
    is_mark = len(token) == 1 and (token in _MARKUP or unicodedata.category(token)[0] in "PC")
    return token in _MEANINGFUL or not is_mark


@lru_cache(maxsize=1024)
def wording(text: str) -> Wording:
    text = unicodedata.normalize("NFKC", text.replace("´", "'"))
    words, running_on, length, end = [], set(), 1, 0
    for match in _TOKEN.finditer(text):
        if not _counts(token := match[0]):
            continue
        if token[0].islower() and not _SENTENCE_END.search(text, end, match.start()):
            running_on.add(length)
        words.append(token.casefold())
        length, end = length + len(words[-1]) + 1, match.end()
    return Wording(f" {' '.join(words)} ", frozenset(running_on), bool(_SENTENCE_END.search(text, end)))
