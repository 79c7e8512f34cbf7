"""Which languages prose is in."""

import re
from collections import Counter
from collections.abc import Sequence

from auditor.evidence.script import WORD, plain
from auditor.words import words

_MARKERS = words("english", "markers")
# Ids, email addresses and the names of fields are in no language.
_CODE = re.compile(r"(?<![A-Za-z.])[A-Za-z.]*[0-9_@][0-9A-Za-z_@.-]*")
_ASCII = re.compile(r"[\x00-\x7f]+")
_UNKNOWN = "un"
# One request in another language is enough to make a check that reads English wrong.
_MOST_FOREIGN = 0.2
_WORDS_PER_MARKER = 8
# From this many words with no English marker, the detector's best guess is better than assuming English.
_ENOUGH_TO_GUESS = 3


def other_languages(sentences: Sequence[str]) -> tuple[str, ...]:
    """The ISO 639 codes of the languages beside English that a good part of the text is in, the main one first."""
    unmarked = [sentence for sentence in sentences if not _is_marked(sentence)]
    if not unmarked:
        return ()
    prose = " ".join(filter(_has_common_word, (_CODE.sub(" ", plain(sentence)) for sentence in unmarked)))
    # In bytes, since a Chinese character says as much as several letters.
    size, least = _size(prose), _MOST_FOREIGN * _size(_CODE.sub(" ", " ".join(sentences)))
    if size <= least:
        return ()
    shares = _detected(prose, guess=len(unmarked) == len(sentences) and len(prose.split()) >= _ENOUGH_TO_GUESS)
    # Letters outside ASCII show another language even where the detector cannot name it.
    foreign = max(size * shares.total() / 100, _size(_ASCII.sub("", prose)))
    if foreign <= least:
        return ()
    return tuple(code for code, _ in shares.most_common()) or (_UNKNOWN,)


def _is_marked(sentence: str) -> bool:
    """Whether it is plainly English, which spares the detector. One marker can be part of a brand's name."""
    said = sentence.lower().split()
    is_mostly_ascii = sentence.isascii() or 2 * len(sentence.encode("ascii", "ignore")) > _size(sentence)
    return is_mostly_ascii and _WORDS_PER_MARKER * sum(map(_MARKERS.__contains__, said)) >= len(said)


def _size(text: str) -> int:
    return len("".join(text.split()).encode(errors="replace"))


def _has_common_word(sentence: str) -> bool:
    """Whether it is more than names, which are as foreign in an English text as in any."""
    return any(not word[0].isupper() for word in WORD.findall(sentence))


def _detected(prose: str, guess: bool) -> Counter[str]:
    """The percentage of `prose` that is in each language but English."""
    import pycld2

    # The detector refuses control characters.
    printable = "".join(character if character.isprintable() else " " for character in prose)
    *_, found = pycld2.detect(printable, isPlainText=True, bestEffort=guess or not prose.isascii())
    return Counter({code: percent for _, code, percent, _ in found if percent and code not in ("en", _UNKNOWN)})
