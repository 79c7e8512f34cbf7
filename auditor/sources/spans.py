"""Where each value stands in the text of a JSON document."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from auditor.benchmark.values import Steps

_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff]*")
_DECODER = json.JSONDecoder()


@dataclass
class Span:
    """One value of a valid document. Its children are found when they are first asked for."""

    text: str
    head: int
    """Where its key starts, or the value if it has no key."""
    start: int
    end: int
    key: str | None = None

    @classmethod
    def at(cls, text: str, offset: int = 0) -> "Span":
        """The first value from `offset` on."""
        start = _skip(text, offset)
        return cls(text, start, start, _DECODER.raw_decode(text, start)[1])

    @property
    def is_object(self) -> bool:
        return self.text[self.start] == "{"

    @property
    def is_list(self) -> bool:
        return self.text[self.start] == "["

    @cached_property
    def members(self) -> list["Span"]:
        found: list[Span] = []
        at = self.start + 1
        while (self.is_object or self.is_list) and (head := _skip(self.text, at)) < self.end - 1:
            key, at = _DECODER.raw_decode(self.text, head) if self.is_object else (None, head)
            value = Span.at(self.text, at)
            found.append(Span(self.text, head, value.start, value.end, key))
            at = value.end
        return found

    @cached_property
    def children(self) -> dict[str | int, "Span"]:
        """Of a repeated key, the last counts, as it does for a parser."""
        return {number if one.key is None else one.key: one for number, one in enumerate(self.members)}

    def nearest(self, path: Steps) -> tuple["Span", Steps]:
        """The deepest value on `path` that exists, and the steps that are left."""
        if path and path[0] in self.children:
            return self.children[path[0]].nearest(path[1:])
        return self, path


def _skip(text: str, offset: int) -> int:
    gap = _BETWEEN_VALUES.match(text, offset)
    return gap.end() if gap else offset
