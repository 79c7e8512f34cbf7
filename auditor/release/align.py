"""Which stretches of two sequences of words, lines or calls correspond."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

# difflib's matches read best, but beyond about a thousand entries on each side it takes seconds and then minutes.
_MOST_PAIRS = 1_000_000


class Stretch(NamedTuple):
    is_same: bool
    old: slice
    new: slice


def aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[Stretch]:
    """Both sequences from end to end. Stretches that are the same alternate with those that differ."""
    if len(old) * len(new) <= _MOST_PAIRS:
        edits: Sequence[tuple[str, int, int, int, int]] = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    else:
        # With a hint, the search starts near the diagonal and widens only as far as the changes demand.
        edits = Levenshtein.opcodes(old, new, score_hint=1).as_list()
    for is_same, group in groupby(edits, key=lambda edit: edit[0] == "equal"):
        _, old_starts, old_ends, new_starts, new_ends = zip(*group, strict=True)
        yield Stretch(is_same, slice(old_starts[0], old_ends[-1]), slice(new_starts[0], new_ends[-1]))
