"""Recorded results at a length that a model can read."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

GAP = "[…]"
_PASSAGE = 500
_OPENING_SHARE = 0.3
_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]{3,}")
_ESCAPE = re.compile(r"\\(.)")


def compact(result: str) -> str:
    """JSON without its indentation, and with its texts' own letters and line breaks."""
    with suppress(ValueError, RecursionError):
        data = json.loads(result)
        if isinstance(data, dict | list):
            text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
            return _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[0], text)
    return result.strip()


def share(lengths: Sequence[int], room: int) -> int:
    """The greatest length for one result, if the shorter ones stay whole and all fit in `room`."""
    left = sorted(lengths, reverse=True)
    while left and left[-1] * len(left) <= room:
        room -= left.pop()
    return room // len(left) if left else max(lengths, default=0)


def excerpt(text: str, length: int, about: Sequence[str]) -> str:
    """The opening, and for each of the texts `about` in turn, the passage that has most of its rarer words."""
    if len(text) <= length:
        return text
    passages = re.findall(rf".{{1,{_PASSAGE}}}(?:[^\s,]{{0,40}}[\s,]?)", text, re.DOTALL)
    most = max(length // _PASSAGE, 1)
    chosen = dict.fromkeys(range(max(int(most * _OPENING_SHARE), 1)))
    terms = [_terms(passage) for passage in passages]
    for places in zip(*(_best_first(terms, _terms(one)) for one in about), strict=True):
        chosen |= dict.fromkeys(places)
    shown = set(list(chosen)[:most])
    pieces = (
        passage if place in shown else f" {GAP} "
        for place, passage in enumerate(passages)
        if place in shown or place - 1 in shown
    )
    return "".join(pieces)


def _terms(text: str) -> set[str]:
    return set(_TERM.findall(text.casefold()))


def _best_first(passages: Sequence[set[str]], wanted: set[str]) -> list[int]:
    holders = {term: sum(term in passage for passage in passages) for term in wanted}
    scores = [sum(1 / holders[term] for term in sorted(wanted & passage)) for passage in passages]
    return sorted(range(len(passages)), key=lambda place: -scores[place])
