"""All that is particular to one kind of results file."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark
from auditor.benchmark.environment import Toolbox
from auditor.errors import AuditError
from auditor.runs.model import Trial
from auditor.runs.shelf import Shelf

Messages = Sequence[dict[str, Any]]


class NotARun(AuditError):
    """A readable file of some other kind, or with nothing scored. In a folder it is skipped."""


class OtherSet(Exception):
    """A run of another of the benchmark's sets than the source. Its text is that set's name."""


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """What is kept of each trial besides its reward. Conversations are large, so the default is nothing."""

    calls: bool = False
    records: bool = False
    source: Benchmark | None = None
    """For a file that lacks the tasks or the rewards, as is `toolbox`."""
    toolbox: Toolbox | None = None
    scorer: str | None = None
    """Which score is the reward, where a file has several."""
    shelf: Shelf = field(default_factory=Shelf, compare=False)
    """For the messages of each record that is kept."""


@dataclass(frozen=True, kw_only=True)
class Reader:
    suffixes: tuple[str, ...]
    """Of the files in a folder that are worth a look, in lower case."""
    recognises: Callable[[Path], bool]
    """Asked of every file, so it must be cheap. True for a damaged run too, which gets this reader's message."""
    trials: Callable[[Path, Wanted], Iterable[Trial | None]]
    """One at a time, and None for one that was not scored. It may raise `NotARun`.

    Each has a `position` of its own in the file. A record's messages are in τ's form or OpenAI's.
    """
    name: Callable[[Path], str] = lambda file: file.stem
    """Of the run in a file."""
    files: Callable[[Path], Sequence[Path]] = lambda folder: ()
    """The runs in a folder that its harness laid out. If there are any, nothing else in it is looked at."""
    replaced: Callable[[Sequence[Path]], Mapping[Path, Path]] = lambda files: {}
    """Those of its files whose trials a later one has too, each with that one."""
    conversations: Callable[[Path, Collection[int]], Iterable[tuple[int, Messages]]] | None = None
    """Those at some positions. Without it, all trials are read again with their records."""
