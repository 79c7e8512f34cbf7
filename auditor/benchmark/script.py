"""How a task is put to an agent where the benchmark scripts the user."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor.benchmark.task import Task, Tool


@dataclass(frozen=True)
class Cue:
    """What the agent gets at the start of one turn."""

    messages: tuple[tuple[str, str], ...]
    """Each with its role, `user` or `assistant`. They are sent word for word."""
    tools: Mapping[str, Tool]
    """All that it is offered in this turn."""


@dataclass(frozen=True, kw_only=True)
class Script:
    cues: tuple[Cue, ...]
    system: str = ""
    runs_calls: bool = True
    """False where the agent's first reply is its answer, and its calls are graded without being made."""
    most_rounds: int | None = None
    """The conversation ends once the agent has made this many rounds of calls in one turn."""


def script_of_turns(task: Task, tools: Mapping[str, Tool]) -> Script | None:
    """None for a task with no turns, whose user a model must play."""
    cues = tuple(Cue((("user", turn.words),), tools) for turn in task.turns)
    return Script(cues=cues) if cues else None
