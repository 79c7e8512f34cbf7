"""Which language prose is in."""

import re
from collections.abc import Sequence
from functools import lru_cache

from auditor.words import words

ENGLISH = "en"
_MARKERS = words("english", "markers")
# Letters that are no part of an id, an email address or a field's name.
_PLAIN_WORD = re.compile(r"(?<![0-9A-Za-z_@#.-])[^\W\d_]+(?![0-9A-Za-z_@]|[.-][0-9A-Za-z])")
# One request in another language is enough to make a check that reads English wrong.
_MOST_FOREIGN = 0.25
# In a few words, the likeliest language is often a neighbour of English. It has to lead by this log-probability.
_CLEAR_LEAD = 10


def is_english(sentences: Sequence[str]) -> bool:
    """False if a good part of the text is in another language. Foreign names and a quoted phrase do not count."""
    worded = [_PLAIN_WORD.findall(sentence) for sentence in sentences]
    unmarked = " ".join(word for found in worded if _MARKERS.isdisjoint(map(str.lower, found)) for word in found)
    # In bytes, since a Chinese character says as much as several letters.
    if len(unmarked.encode()) <= _MOST_FOREIGN * sum(len(word) + 1 for found in worded for word in found):
        return True
    return language_of(unmarked) == ENGLISH


@lru_cache(maxsize=1 << 10)
def language_of(text: str) -> str:
    """The likeliest language, as its ISO 639 code. English has the benefit of the doubt."""
    import py3langid

    scores = dict(py3langid.rank(text))
    best = max(scores, key=scores.__getitem__)
    return str(best) if scores[best] - scores[ENGLISH] > _CLEAR_LEAD else ENGLISH
