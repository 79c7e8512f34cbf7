"""One trial graded again, and all of them."""

from dataclasses import dataclass
from typing import Literal

from auditor.benchmark import Grade, Task
from auditor.runs.conversation import turns_of
from auditor.runs.model import Trial, Turn, is_pass

Cause = Literal["agent", "user", "task", "grader"]
CODE = "code"


@dataclass(frozen=True)
class Blame:
    """Who caused a trial's outcome, with evidence that a person can look up."""

    cause: Cause
    kind: str
    """A short id, such as `hung-up`."""
    explanation: str
    turn: int | None = None
    """Counted from 1, in `Regraded.turns`."""
    place: str | None = None
    """In the database or the grade."""
    quote: str = ""
    deserved: float | None = None
    """The reward that the conversation earned, where that is known and the grade gives another."""
    by: str = CODE
    """Or the model's name."""


@dataclass(frozen=True)
class Regraded:
    run: str
    trial: Trial
    """As it was recorded."""
    task: Task
    """As the source has it now."""
    grade: Grade | None = None
    """None if nothing could be graded."""
    reason: str | None = None
    """Why it fails, or why there is no reward."""
    changed: bool = False
    """It was recorded under other criteria than the source's."""
    reworded: bool = False
    """It was played on another wording of the scenario."""
    blame: Blame | None = None
    read_by: str | None = None
    """The model that read the conversation, whether or not it found a fault."""
    same_end_state_as: tuple[str, int] | None = None
    """If it was not read: the run and the number of a trial that made the same writes and was."""

    @property
    def recorded(self) -> float:
        return self.trial.reward

    @property
    def reward(self) -> float | None:
        """What the benchmark's grader gives now."""
        return self.grade.reward if self.grade else None

    @property
    def standing(self) -> float | None:
        """The reward now or, where there is none and the criteria are as they were, the recorded one."""
        return self.recorded if self.reward is None and not self.changed else self.reward

    @property
    def cause(self) -> Cause | None:
        return self.blame.cause if self.blame else None

    @property
    def is_void(self) -> bool:
        """The user or the task took the agent's chance away. Nobody knows whether it would have passed."""
        return self.cause in ("user", "task") and self.blame is not None and self.blame.deserved is None

    @property
    def corrected(self) -> float | None:
        """What it counts as in the corrected score. None if it is void or cannot be graded."""
        if self.blame and self.blame.deserved is not None:
            return self.blame.deserved
        return None if self.is_void else self.standing

    @property
    def is_unfair(self) -> bool:
        """Its grade does not say how the agent did. A mended task alone does not make the old grade unfair."""
        if self.blame is None:
            return False
        overturned = None not in (self.corrected, self.standing) and self.corrected != self.standing
        return self.cause != "agent" or overturned

    @property
    def moved(self) -> bool:
        """It passed and now fails, or the reverse."""
        return self.reward is not None and is_pass(self.reward) != self.trial.passed

    @property
    def turns(self) -> list[Turn]:
        return turns_of(self.trial.record.messages) if self.trial.record else []


@dataclass(frozen=True)
class Regrade:
    source: str
    runs: tuple[str, ...]
    trials: tuple[Regraded, ...]
    """Those that count."""
    reworded: tuple[Regraded, ...] = ()
    """Those that were played on another wording, and do not count."""
    tools: str | None = None
    """What the calls were made on."""
    notes: tuple[str, ...] = ()
    """What was left out or not looked at."""
    incomplete: tuple[str, ...] = ()
