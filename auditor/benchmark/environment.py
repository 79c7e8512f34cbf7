"""A task's live state on the benchmark's own tools."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from auditor.benchmark.task import Action, Task
from auditor.benchmark.tool import Tool
from auditor.benchmark.values import Steps, brief
from auditor.errors import dotted

Change = tuple[Steps, Any, Any]
"""A place in the database, with its old value and its new one."""


class Lost(Exception):
    """The tools gave no result: they hung, or ended their interpreter. That says nothing about the task."""


class CannotStart(Exception):
    """The task's initial state cannot be built, so no agent can be run or graded on it."""

    def __init__(self, cause: str, call: Action | None = None, missing: bool = False) -> None:
        super().__init__(cause)
        self.call = call
        """The set-up call that fails; None if the database does not load."""
        self.missing = missing
        """Whether the function that it calls does not exist."""


@dataclass(frozen=True)
class Reply:
    text: str = ""
    """What the caller would see."""
    error: str | None = None
    """Why the call was refused, whether the tool raised or returned an error."""
    raised: bool = False
    missing: bool = False
    """There is no such tool."""
    truth: bool | None = None
    """The result, if it is true or false."""
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class State:
    changes: tuple[Change, ...] = ()
    """How it differs from the task's initial state."""
    digest: str | None = None
    """The benchmark's own hash of it, if the benchmark has its own idea of which differences count."""


@dataclass(frozen=True)
class Rehearsal:
    """What happens when a task's expected actions are made as an agent would make them."""

    replies: tuple[Reply, ...]
    state: State
    assertions: tuple[Reply, ...]
    target: State
    """The end state that the grader works out for itself from the same actions."""
    ended: float
    """By `time.monotonic`."""
    after_turns: tuple[State, ...] = ()
    """Where the user is scripted, the state at the end of each turn."""


class Environment(Protocol):
    def call(self, action: Action) -> Reply:
        """Make one call, as the agent or the user would in a conversation."""

    def run(self, actions: Sequence[Action], *, watched: bool = True) -> list[Reply]:
        """Make several. It is quicker not `watched`, and the replies then lack their `changes`."""

    def check(self, assertions: Sequence[Action]) -> list[Reply]:
        """Call functions that look at the state and are not tools."""

    def state(self) -> State: ...


class Toolbox(Protocol):
    """The benchmark's own tools, loaded. Any number of environments can be open on them at once."""

    name: str
    is_own: bool
    """Whether these tools came with the tasks, so that a difference between them is a defect."""
    tools: Mapping[str, Tool]
    user_tools: Mapping[str, Tool]

    def open(self, task: Task) -> AbstractContextManager[Environment]:
        """The task in its initial state. Its first use raises `CannotStart` if there is none."""

    def rehearsal(self, task: Task) -> Rehearsal:
        """Made once for each task."""

    def records(self, task: Task) -> dict[str, Any]:
        """The whole initial state, where the tools hold it themselves and add to the task's. Else empty."""

    def is_repeated(self, action: Action) -> bool:
        """Whether the grader makes this call again when it rebuilds an attempt's end state."""


def described(change: Change) -> str:
    path, old, new = change
    return f"{dotted(path)}: {'' if old is None else f'{_short(old, 200)} -> '}{_short(new, 600)}"


def _short(value: Any, width: int) -> str:
    text = brief(value)
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def differences(state: State, target: State) -> Iterator[tuple[str, str, str]]:
    """Each place where two end states of one task differ, with what each has there. As in a hash, 1 is not 1.0."""
    if json.dumps(state.digest or state.changes) == json.dumps(target.digest or target.changes):
        return
    ours, wanted = _values(state.changes), _values(target.changes)
    places = [place for place in ours | wanted if ours.get(place) != wanted.get(place)]
    for place in places:
        yield dotted(place), _shown(ours.get(place)), _shown(wanted.get(place))
    if state.digest and not places:
        yield "the hash of the state", state.digest, target.digest or ""


def _shown(value: str | None) -> str:
    return "unchanged" if value is None else _short(json.loads(value), 200)


def _values(changes: Sequence[Change]) -> dict[Steps, str]:
    """The JSON of each new scalar or empty container, by its place."""
    found: dict[Steps, str] = {}

    def add(place: Steps, value: Any) -> None:
        if isinstance(value, dict | list) and value:
            for step, child in value.items() if isinstance(value, dict) else enumerate(value):
                add((*place, step), child)
        else:
            found[place] = json.dumps(value)

    for place, _, new in changes:
        add(tuple(place), new)
    return found
