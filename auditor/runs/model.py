"""A run: one agent's trials on a benchmark."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import comb
from pathlib import Path
from statistics import fmean, median_low
from typing import Any

from auditor.benchmark import Action, Task

INFRASTRUCTURE = "infrastructure_error"
"""The ending of a trial that says nothing about the agent."""


@dataclass(frozen=True)
class Turn:
    role: str
    text: str = ""
    calls: tuple[Action, ...] = ()


@dataclass(frozen=True)
class Record:
    """All that a run's file holds of one trial, which is what grading it again takes."""

    messages: Sequence[dict[str, Any]] = ()
    ending: str | None = None
    verdicts: Mapping[str, bool] = field(default_factory=dict)
    """Whether each statement was met, as the recorded grader said."""
    task: Task | None = None
    """As the run embeds it."""
    scores: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    """In place of `verdicts`, where the recorded grader gives each statement a score and adds them up."""
    misread: str | None = field(default=None, kw_only=True)
    """The grader's own verdict of failure, where the harness recorded a pass."""


def is_pass(reward: float) -> bool:
    return abs(reward - 1) <= 1e-6


@dataclass(frozen=True, slots=True)
class Trial:
    task_id: str
    number: int
    reward: float
    cost: float | None = None
    turns: int | None = None
    fingerprint: str | None = None
    """Of the task as the run embeds it."""
    calls: tuple[Action, ...] | None = None
    """The calls that did not fail; None if the conversation was not kept or not recorded."""
    crashed: bool = False
    """The conversation was cut short, so its end state is not the agent's answer."""
    position: int = 0
    sampled: bool = True
    """False if it would bias a score: it was played because another failed, or it could not have passed."""
    record: Record | None = field(default=None, compare=False, repr=False)
    """None unless it was asked for."""
    ending: str | None = field(default=None, compare=False)
    """Why the conversation ended, in the harness's own word."""

    @property
    def passed(self) -> bool:
        return is_pass(self.reward)


@dataclass(frozen=True)
class Run:
    name: str
    path: Path
    trials: tuple[Trial, ...]
    unscored: int = 0
    """Trials with an infrastructure error, no reward, or no task that can be told. They are not failures."""
    other_tasks: tuple[str, ...] = ()
    """Tasks whose trials were left out, because the source has no such task or another version of it."""

    @cached_property
    def by_task(self) -> dict[str, list[Trial]]:
        grouped = defaultdict(list)
        for trial in self.trials:
            grouped[trial.task_id].append(trial)
        return dict(grouped)

    @cached_property
    def by_sample(self) -> dict[str, list[Trial]]:
        """`by_task`, with only the trials that a score may count."""
        kept = {task: [trial for trial in trials if trial.sampled] for task, trials in self.by_task.items()}
        return {task: trials for task, trials in kept.items() if trials}

    @cached_property
    def pass_rates(self) -> dict[str, float]:
        return {task: fmean(trial.passed for trial in trials) for task, trials in self.by_sample.items()}

    @cached_property
    def strength(self) -> float:
        return fmean(self.pass_rates.values()) if self.by_sample else 0.0

    @property
    def largest_k(self) -> int:
        """The trials that a typical task has, so that one lost trial does not hide Pass^k."""
        return median_low(map(len, self.by_sample.values())) if self.by_sample else 0

    def pass_hat(self, k: int) -> list[float]:
        """For each task with at least k trials, the chance that k of them all pass."""
        counts = ((sum(trial.passed for trial in trials), len(trials)) for trials in self.by_sample.values())
        return [comb(passes, k) / comb(trials, k) for passes, trials in counts if trials >= k]

    def mean(self, measure: str) -> float | None:
        values = [value for trial in self.trials if trial.sampled and (value := getattr(trial, measure)) is not None]
        return round(fmean(values), 6) if values else None
