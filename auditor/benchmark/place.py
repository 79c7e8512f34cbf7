"""Where a value stands in a benchmark's files, and a change to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from auditor.benchmark.values import Steps


@dataclass(frozen=True)
class Place:
    file: Path
    path: Steps = ()
    """Keys and list positions from the top. In a file of lines or rows, the first step is the line, from 0."""

    @property
    def above(self) -> "Place":
        return Place(self.file, self.path[:-1])

    def below(self, *steps: str | int) -> "Place":
        return Place(self.file, (*self.path, *steps))


@dataclass(frozen=True)
class Edit:
    """`set` replaces a value or adds a key. `insert` adds to a list before a position, or at its length."""

    kind: Literal["set", "insert", "remove"]
    place: Place
    value: Any = None
