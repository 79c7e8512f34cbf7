"""A task's live state on the benchmark's own tools."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from auditor.benchmark.task import Action, Task, Tool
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


class Environment(Protocol):
    def call(self, action: Action) -> Reply:
        """Make one call, as the agent or the user would in a conversation."""

    def run(self, actions: Sequence[Action], *, synced: bool = True) -> list[Reply]:
        """Make several. Without `synced`, the user's side does not follow the agent's between them."""

    def check(self, assertions: Sequence[Action]) -> list[Reply]:
        """Call functions that look at the state and are not tools."""

    def changes(self) -> list[Change]:
        """How the state now differs from the task's initial one."""


class Toolbox(Protocol):
    """The benchmark's own tools, loaded. Any number of environments can be open on them at once."""

    @property
    def name(self) -> str: ...

    @property
    def is_own(self) -> bool:
        """Whether these tools came with the tasks, so that a difference between them is a defect."""

    @property
    def tools(self) -> Mapping[str, Tool]: ...

    @property
    def user_tools(self) -> Mapping[str, Tool]: ...

    def open(self, task: Task) -> AbstractContextManager[Environment]:
        """The task in its initial state. Raises `CannotStart`."""

    def is_repeated(self, action: Action) -> bool:
        """Whether the grader makes this call again when it rebuilds an attempt's end state."""

    def target(self, task: Task) -> list[Change]:
        """The change that the grader takes the expected actions to make."""


def differences(state: Sequence[Change], target: Sequence[Change]) -> Iterator[str]:
    """Each place in which two changes to one initial state end differently. As in a hash, 1 is not 1.0."""
    if json.dumps(state) == json.dumps(target):
        return
    ours, wanted = _values(state), _values(target)
    for place in ours | wanted:
        if ours.get(place) != wanted.get(place):
            made, expected = (
                brief(json.loads(side[place])) if place in side else "as it was" for side in (ours, wanted)
            )
            yield f"{dotted(place)} is {made}; expected: {expected}"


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
