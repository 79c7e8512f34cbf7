"""What a task's authors record of their own solution."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auditor.benchmark.task import Action


@dataclass(frozen=True)
class RecordedCall:
    action: "Action"
    result: str | None = None
    failed: bool = False


@dataclass(frozen=True)
class Tally:
    """A number that a task states of one of its own lists."""

    key: str
    stated: int
    list_key: str
    counted: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Reference:
    """The authors' own solution, where the grader never reads it."""

    calls: tuple[RecordedCall, ...] = ()
    answer: str = ""
    tallies: tuple[Tally, ...] = ()
    unreadable: str | None = None
    """Why its calls could not be read."""
