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


class SharedScore(BaseModel):
    """On the tasks that every run has."""

    tasks: int
    score: float | None
    score_without_flagged: float | None


class Standing(BaseModel):
    name: str
    tasks: int
    score: float | None
    rank: int | None
    score_without_flagged: float | None
    rank_without_flagged: int | None
    left_out: list[str]
    """Tasks on which this run met another version of the task."""
    shared: SharedScore | None = None
    """What the ranks rest on. None in an older report."""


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


def shared_tasks(runs: Sequence[Run], among: Collection[str]) -> set[str]:
    """The tasks on which every run has a score. A run with none of them is not compared at all."""
    scored = [own for run in runs if (own := run.pass_rates.keys() & set(among))]
    return set.intersection(*scored) if scored else set()


def score_on(run: Run, tasks: Collection[str]) -> float | None:
    rates = [rate for task, rate in run.pass_rates.items() if task in tasks]
    return round(fmean(rates), 4) if rates else None


def leaderboard(runs: Sequence[Run], tasks: Collection[str], flagged: Collection[str]) -> list[Standing]:
    """Each run is scored on the tasks that it has, and ranked only on those that all share."""

    def rank(score: float | None, among: list[float | None]) -> int | None:
        return None if score is None else 1 + sum(other is not None and other > score for other in among)

    audited, shared = set(tasks), shared_tasks(runs, tasks)
    before, after = ([score_on(run, wanted) for run in runs] for wanted in (shared, shared - set(flagged)))
    standings = [
        Standing(
            name=run.name,
            tasks=len(run.by_task.keys() & audited),
            score=score_on(run, audited),
            rank=rank(with_all, before),
            score_without_flagged=score_on(run, audited - set(flagged)),
            rank_without_flagged=rank(without, after),
            left_out=list(run.other_tasks),
            shared=SharedScore(tasks=len(shared), score=with_all, score_without_flagged=without),
        )
        for run, with_all, without in zip(runs, before, after, strict=True)
    ]
    return sorted(standings, key=lambda standing: standing.rank or len(runs) + 1)
