"""Which runs an audit hears."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

READ = 3


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    runs: Sequence[str | Path] = ()
    guidelines: str | Path | None = None
    min_support: int = 1
    compact: Sequence[str | Path] = ()
    """Runs made with the compact set of guidelines."""
    full: Sequence[str | Path] = ()
    """Runs made with all of them."""
    read: int = READ
    """The most failed conversations on a task that a model reads."""
    for_page: bool = False
    """Whether to keep a few conversations of each task for the review page."""

    def __bool__(self) -> bool:
        return bool(self.runs or self.guidelines or self.compact or self.full)
