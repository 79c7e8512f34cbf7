"""All that is particular to one kind of benchmark."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditor.benchmark.accepted import Accepted
from auditor.benchmark.attempt import Attempt, Grade
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.place import Edit, Place
from auditor.benchmark.script import Script, script_of_turns
from auditor.benchmark.task import Benchmark, Task
from auditor.benchmark.tool import Tool
from auditor.benchmark.values import Steps
from auditor.errors import AuditError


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
    scorer: str | None = field(default=None, kw_only=True)
    """Which score counts, where the file records several."""
    grading: tuple[str, ...] = field(default=(), kw_only=True)
    """How a table is graded, wherever a row does not say."""


@dataclass(frozen=True)
class Rejection:
    """The benchmark's own loader refuses a task."""

    consequence: str
    """What the loader then does, as a sentence without its full stop."""
    causes: Mapping[str, str]
    """By place in the task's entry."""


@dataclass(frozen=True)
class Package:
    """An installed package that holds a format's tools, where they do not come with the tasks."""

    name: str
    install: str
    """A shell command that installs enough of it."""
    worker: str
    """The module of `auditor.replay.worker` that runs it."""

    @property
    def advice(self) -> str:
        return f"PYTHON is an interpreter that has {self.name}. In a new virtual environment: {self.install}"


def _noted(task: Task, part: str, argument: Steps) -> Place | None:
    return None if argument else task.places.get(part)


def _not_editable(file: Path, edits: Sequence[Edit]) -> bytes:
    raise AuditError(f"The format of {file} cannot write edits back.")


@dataclass(frozen=True, kw_only=True)
class Format:
    name: str
    """What its tasks have as their `format`."""
    recognises: Callable[[Source], bool]
    """True for a damaged source too, so that the user gets this format's message about it."""
    read: Callable[[Source], Benchmark]
    grade: Callable[[Task, Attempt, Toolbox | None], Grade]
    description: str = "An agent is given a user's request and tools, and what it does is compared with an outcome."
    """Who talks to the agent and what each of them sees, in words for a judge."""
    grading: str
    """How it grades, in words for a judge."""
    grading_of: Callable[[Sequence[Task]], str] | None = None
    """Stands in for `grading`, where that depends on the tasks."""
    locate: Callable[[Task, str, Steps], Place | None] = _noted
    """The place of a part, by the label that findings cite (`action 2`), or of an argument of it if steps are given.

    None if it has no value of its own in the file. An optional part has a place even where it is left out.
    """
    lines: Callable[[Iterable[Place]], Mapping[Place, int]] = lambda places: {}
    edit: Callable[[Path, Sequence[Edit]], bytes] = _not_editable
    """A file's content after the edits that are in it. It writes nothing, and refuses with an `AuditError`."""
    rejection: Callable[[Task], Rejection | None] = lambda task: None
    package: Package | None = None
    script: Callable[[Task, Mapping[str, Tool]], Script | None] = script_of_turns
    """What the agent is sent, given the tools that the task offers. None if a model must play the user."""
    as_sent: Callable[[Task, str, str, Any], Any] = lambda task, tool, argument, value: value
    """An accepted value or a default, in the form in which an agent passes it."""
    accepted_entry: Callable[[str, Accepted], Any] | None = None
    """Where arguments have lists of accepted values: from a tool's name and those lists, the call as a file has it."""
    not_editable: str = ""
    """If its files cannot be mended: why, and what to do instead."""
    not_replayable: str = ""
    """If it has no tools that can be run: why, as a sentence."""
    grades_prose: bool = False
    """True if a model holds one answer against the statements, with no user, policy or database."""
    statements: Callable[[Task], tuple[str, ...]] = lambda task: task.criteria.statements
    """As its grader parts and keeps them."""
    has_columns: bool = False
    """Whether it reads `Source.columns` and `Source.grading`."""
