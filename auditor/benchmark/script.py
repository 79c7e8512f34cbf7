"""How a task is put to an agent where the benchmark scripts the user."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor.benchmark.task import Task
from auditor.benchmark.tool import Tool

_MORE_TOOLS = "More functions are available to you now. Please try my last request again."


@dataclass(frozen=True)
class Cue:
    """What the agent gets at the start of one turn."""

    messages: tuple[tuple[str, str], ...]
    """Each with its role, `system`, `user` or `assistant`. They are sent word for word."""
    tools: Mapping[str, Tool]
    """All that it is offered in this turn."""


@dataclass(frozen=True, kw_only=True)
class Script:
    cues: tuple[Cue, ...]
    runs_calls: bool = True
    """False where the agent's first reply is its answer, and its calls are graded without being made."""
    most_rounds: int | None = None
    """The conversation ends once the agent has made this many rounds of calls in one turn."""


def script_of_turns(
    task: Task, tools: Mapping[str, Tool], *, runs_calls: bool = True, most_rounds: int | None = None
) -> Script | None:
    """None for a task with no turns, whose user a model must play."""
    earlier = tuple((str(one.get("role")), str(one.get("content") or "")) for one in task.initial.history)
    cues = []
    for number, turn in enumerate(task.turns, 1):
        words = turn.words or (_MORE_TOOLS if turn.new_tools else "")
        held_back = task.held_back(number)
        offered = {name: tool for name, tool in tools.items() if name not in held_back}
        cues.append(Cue((*(earlier if number == 1 else ()), ("user", words)), offered))
    return Script(cues=tuple(cues), runs_calls=runs_calls, most_rounds=most_rounds) if cues else None
