"""What an agent or a probe did on a task, and the reward for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from auditor.benchmark.task import Action, Task

NEEDS_TOOLS = "the final records are known only once the benchmark's tools have run; give --replay"
"""Why a part of a grade is unknown."""


@dataclass(frozen=True)
class Attempt:
    """The calls that were made, by either side, and the words that the agent said."""

    calls: tuple[Action, ...] = ()
    said: tuple[str, ...] = ()
    finished: bool = True
    """False if a limit or an error cut the conversation short."""
    results: tuple[str, ...] | None = None
    """What each call returned when it was made, for a grader that makes the calls again and compares."""
    scores: Mapping[str, float] = field(default_factory=dict, kw_only=True, hash=False, repr=False)
    """What a model gave each statement, from 0 to 1, for a grader that adds them up."""
    reply: str | None = field(default=None, kw_only=True)
    """What was handed in as the answer, where a harness records that apart from what was said."""

    @property
    def final_reply(self) -> str:
        return "".join(self.said[-1:]) if self.reply is None else self.reply

    @classmethod
    def expected(cls, task: Task) -> "Attempt":
        """The task's own answer: its actions, each string that must be said, and a right reply."""
        answer = task.criteria.answer
        reply = (answer.replies or answer.targets)[:1] if answer else ()
        return cls(task.criteria.actions, (*task.criteria.must_say, *reply))

    @classmethod
    def in_turns(cls, turns: Iterable[Iterable[Action]], *, finished: bool = True) -> "Attempt":
        """From the calls that were made after each message of a scripted user."""
        calls = (replace(call, turn=number) for number, made in enumerate(turns, 1) for call in made)
        return cls(tuple(calls), finished=finished)


@dataclass(frozen=True)
class Grade:
    parts: Mapping[str, bool | None] = field(default_factory=dict)
    """Whether each graded part passes. None is a part that could not be computed."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """For each part that does not pass, why."""
    crash: str | None = None
    """Why the benchmark's grader would stop with an error and give no reward."""
    differences: tuple[tuple[str, str, str], ...] = ()
    """If the attempt was run: each place where its end state is not the expected one, its value, and that one's."""

    @property
    def failed(self) -> bool:
        return any(passes is False for passes in self.parts.values())

    @property
    def unknown(self) -> tuple[str, ...]:
        return tuple(part for part, passes in self.parts.items() if passes is None)

    @property
    def reward(self) -> float | None:
        """The product of the parts. None if the grader crashes, or if an unknown part would decide it."""
        if self.crash:
            return None
        if self.failed:
            return 0.0
        return None if self.unknown else 1.0

    @property
    def in_words(self) -> str:
        """The verdict and, after a colon, its reasons."""
        if self.crash:
            return f"No grade, since the grader crashes: {self.crash}"
        deciding = [part for part, passes in self.parts.items() if passes is (False if self.failed else None)]
        reasons = "; ".join(dict.fromkeys(self.reasons.get(part, part) for part in deciding))
        if self.failed:
            return f"Fails, with reward 0: {reasons}"
        if not self.unknown:
            return "Passes, with reward 1"
        is_partial = any(self.parts.values())
        return f"{'Only partly graded, and passes so far' if is_partial else 'Not graded'}: {reasons}"
