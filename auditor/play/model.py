"""One trial as it was played."""

from dataclasses import dataclass, field
from typing import Any

from auditor.benchmark import Grade, Task
from auditor.llm.request import Failure
from auditor.runs.model import INFRASTRUCTURE

Record = dict[str, Any]
"""A message in τ's form."""


class Unscored(Exception):
    """The trial ends with no reward, for a reason that says nothing about the agent."""


class Waiting(Unscored):
    """A model's answer is still to come, from a file or a batch."""


def no_answer(who: str, failure: Failure) -> Unscored:
    return (Waiting if failure.pending else Unscored)(f"the {who}: {failure.reason}")


@dataclass
class Played:
    """It is filled in as the trial goes on, so one that is cut short keeps what it had."""

    task: Task
    number: int
    messages: list[Record] = field(default_factory=list)
    ending: str = INFRASTRUCTURE
    """τ's `termination_reason`."""
    grade: Grade = field(default_factory=Grade)
    statements: list[Record] = field(default_factory=list)
    """The judge's decision on each statement, in τ's form."""
    problem: str | None = "not played"
    """Why it could not be finished or graded."""
    waiting: bool = False
    started: float = 0.0
    ended: float = 0.0

    @property
    def reward(self) -> float | None:
        return None if self.problem else self.grade.reward

    def cost(self, side: str) -> float | None:
        """None if the price of any of that side's messages is unknown."""
        own = self.messages[len(self.task.initial.history) :]
        costs = [message.get("cost") for message in own if message.get("role") == side]
        return None if None in costs or not costs else sum(filter(None, costs))
