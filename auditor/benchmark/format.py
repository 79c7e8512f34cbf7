"""All that is particular to one kind of benchmark."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from auditor.benchmark.attempt import Attempt, Grade
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.task import Benchmark, Task


@dataclass(frozen=True)
class Source:
    """What the user asked to have read."""

    name: str
    path: Path
    """The file or folder that was named."""
    file: Path | None = None
    """The file of tasks, unless the format recognised the folder as a whole."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's headings, by field."""
    policy: Path | None = None
    tools: Path | None = None
    """This and `policy` stand in for the benchmark's own files, which are then not opened."""


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    """What its tasks have as their `format`."""
    recognises: Callable[[Source], bool]
    """True for a damaged source too, so that the user gets this format's message about it."""
    read: Callable[[Source], Benchmark]
    grade: Callable[[Task, Attempt, Toolbox | None], Grade]
    grading: str
    """How it grades, in words for a judge."""
    has_columns: bool = False
    """Whether it reads `Source.columns`."""
