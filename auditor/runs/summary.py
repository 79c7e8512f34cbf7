"""What runs add to a report, as plain data."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, Field

from auditor.runs.model import Run


class Instead(BaseModel):
    """What some failing trials did."""

    runs: list[str]
    difference: list[str]


class TrialName(BaseModel):
    run: str
    trial: int


class Cause(BaseModel):
    run: str
    trial: int
    cause: Literal["agent", "user", "task", "grader"]
    explanation: str
    turn: int
    quote: str
    verified: bool
    """Whether the quote stands in that turn."""
    guideline: str | None = None
    """The guideline that the agent broke in that turn, if following it leads to the expected outcome."""
    scenario_quote: str = ""
    """The scenario's words that the user left, or that leave the matter open. Empty unless they stand there."""
    wording_invites: bool = False
    """Whether the scenario's wording would lead other simulated users the same way."""
    remedy: str = ""
    same_end_state: list[TrialName] = []
    """Trials that made the same writes and were not read. Their cause may be another."""
    unearned: Literal["broke-policy", "only-claimed", "untested"] | None = None
    """For a trial that passed, why it should not count."""


class Conversation(BaseModel):
    """One trial, as the review page shows it."""

    run: str
    trial: int
    passed: bool
    cut_short: bool
    turns: list[tuple[str, str, list[str]]]
    """Each with its role, its text and its calls."""
    marked: list[int]
    basis: str | None
    note: str
    """How the marked turns are known, or why none is."""
    difference: list[str]
    cause: Cause | None


class TaskRuns(BaseModel):
    trials: int
    passes: int
    recorded: int = 0
    """The trials that have a conversation."""
    conversations: list[Conversation] = Field(default=[], exclude=True)
    """A few of them, if a page is to be written. The report's JSON has none."""
    instead: list[Instead] = []
    causes: list[Cause] = []
    careful_passes: int | None = None
    """Of 10 careful agents, how many the model that read the failures expects to pass."""
    sorted_as: Literal["hard", "suspect"] | None = None


class Standing(BaseModel):
    name: str
    tasks: int
    score: float | None
    rank: int | None
    score_without_flagged: float | None
    rank_without_flagged: int | None
    left_out: list[str]
    """Tasks on which this run met another version of the task."""


class Condition(BaseModel):
    guidelines: Literal["none", "compact", "full"]
    tasks: int
    mean_reward: float | None
    pass_hat: dict[str, float]
    cost: float | None
    turns: float | None


class RunsReport(BaseModel):
    leaderboard: list[Standing]
    hard: list[str] = []
    suspect: list[str] = []
    held_out: list[Condition] = []


def leaderboard(runs: Sequence[Run], tasks: Collection[str], flagged: Collection[str]) -> list[Standing]:
    def scores(wanted: set[str]) -> list[float | None]:
        rates = ([rate for task, rate in run.pass_rates.items() if task in wanted] for run in runs)
        return [round(fmean(found), 4) if found else None for found in rates]

    def rank(score: float | None, among: list[float | None]) -> int | None:
        return None if score is None else 1 + sum(other is not None and other > score for other in among)

    before, after = scores(set(tasks)), scores(set(tasks) - set(flagged))
    standings = [
        Standing(
            name=run.name,
            tasks=len(run.by_task.keys() & set(tasks)),
            score=with_all,
            rank=rank(with_all, before),
            score_without_flagged=without,
            rank_without_flagged=rank(without, after),
            left_out=list(run.other_tasks),
        )
        for run, with_all, without in zip(runs, before, after, strict=True)
    ]
    return sorted(standings, key=lambda standing: standing.rank or len(runs) + 1)
