"""A conversation cut to a length. What a verdict is least likely to rest on is cut first."""

import re
from collections.abc import Collection, Sequence

from auditor.benchmark.policy import squeezed
from auditor.runs.model import Turn

_ESCAPED_SPACE = re.compile(r"\\+[nrt]|\\+(?=[\s\"'])")
"""Results that were encoded several times over are mostly this."""
_SPEAKERS = {"assistant": "agent"}
_LONGEST_USER = 2_000
_LIMITS = (
    *((result, 8_000) for result in (12_000, 6_000, 4_000, 3_000, 2_000, 1_500, 1_000, 700)),
    (400, 4_000),
    (200, 2_000),
    (100, 1_000),
    (80, 700),
    (60, 500),
    (60, 350),
)
"""Characters of a tool's result and of an agent's message. The first pair that fits is used, or else the last."""
_TELLING = 4
"""How many times longer a result may be if it holds a value at stake."""
_CALL = 2
"""How many times longer than a message a call may be."""


def whole(turn: Turn) -> str:
    """What a quote is checked against."""
    return " ".join(filter(None, [_plain(turn.text), *(f"CALLS {_plain(str(call))}" for call in turn.calls)]))


def transcript(turns: Sequence[Turn], length: int, at_stake: Collection[str] = ()) -> str:
    texts = [_plain(turn.text) for turn in turns]
    calls = [[_plain(str(call)) for call in turn.calls] for turn in turns]
    scales = [_TELLING if any(value in text for value in at_stake) else 1 for text in texts]

    def line(n: int, result: int, message: int) -> str:
        role = turns[n].role
        limit = {"tool": result * scales[n], "user": _LONGEST_USER}.get(role, message)
        parts = [_cut(texts[n], limit), *(f"CALLS {_cut(call, _CALL * message)}" for call in calls[n])]
        return f"[{n + 1}] {_SPEAKERS.get(role, role)}: {' '.join(filter(None, parts))}"

    for limits in _LIMITS:
        shown = "\n".join(line(n, *limits) for n in range(len(turns)))
        if len(shown) <= length:
            break
    return shown


def _plain(text: str) -> str:
    return squeezed(_ESCAPED_SPACE.sub(" ", text))


def _cut(text: str, limit: int) -> str:
    """The middle goes, since a message ends with its question and a result with its status."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return f"{text[: limit - tail].rsplit(' ', 1)[0]} … {text[-tail:].split(' ', 1)[-1]}"
