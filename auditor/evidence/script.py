"""Characters: one form for each, and where words end in scripts that have no spaces."""

import re
import unicodedata
from functools import cache

LATIN = "0-9A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
"""The letters and digits of ids and email addresses, for a pattern's character class."""
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
# The vowel signs of Indic scripts are parts of words, though not letters to `\w`. The gap is their full stop.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_OTHER_LETTER = rf"(?:[^\W_{LATIN}{_UNSPACED}]|[{_INDIC}])"

UNSPACED = re.compile(f"[{_UNSPACED}]")
WORD = re.compile(rf"[{LATIN}]+|[{_UNSPACED}]|{_OTHER_LETTER}+")
"""A run of one script. Where nothing marks the end of a word, each character counts as one."""
SPACED_LETTER = rf"(?:[{LATIN}]|{_OTHER_LETTER})"

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
# Writers of Latin, Greek, Cyrillic, Hebrew and Arabic leave these out at will, as Hindi's do its dot.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670\u093c]")
_PLAIN_SIGNS = {"\u066b": ".", "\u066c": ",", "\u2010": "-", "\u2011": "-", "\u2212": "-"}


def plain(text: str) -> str:
    """`text` with ASCII digits, letters of normal width, and no invisible marks, such as those of direction."""
    return text if text.isascii() else _NON_ASCII.sub(lambda run: "".join(map(_plain, run[0])), _composed(text))


def fold(text: str) -> str:
    """Plain `text` without case or accents."""
    if text.isascii():
        return text.lower()
    return _NON_ASCII.sub(_unaccented, plain(text).casefold())


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@cache
def _plain(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    return "" if unicodedata.category(character) == "Cf" else _PLAIN_SIGNS.get(character, character)


def _unaccented(run: re.Match[str]) -> str:
    # The capital of Turkish ı is a plain I.
    return _composed(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", run[0]))).replace("ı", "i")
