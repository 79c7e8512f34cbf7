"""What a set of guidelines changes on held-out tasks. The task is the unit: its trials are not independent."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from auditor import stats
from auditor.runs.model import Run
from auditor.runs.summary import Condition

Given = Literal["none", "compact", "full"]

_SIGNIFICANCE = 0.05


class Change(BaseModel):
    """One measure with a set of guidelines, minus the same without."""

    guidelines: Given
    measure: str
    tasks: int
    difference: float
    interval: stats.Interval | None
    """None where every task changed by the same amount, since resampling those shows no spread."""
    p_value: float | None
    shown: bool
    """Whether these tasks show a change at all."""


class Gain(BaseModel):
    conditions: list[Condition]
    changes: list[Change]
    passes: dict[str, dict[Given, tuple[int, int]]]
    """For each task that is compared, its passes and its trials under each condition."""
    still_failing: list[str]
    """No trial passes with either set."""
    left_out: list[str]
    """Some condition has no graded trial of these."""


def on_tasks(run: Run, tasks: Collection[str]) -> Run:
    return replace(run, trials=tuple(trial for trial in run.trials if trial.task_id in tasks))


def condition(given: Given, run: Run) -> Condition:
    return Condition(
        guidelines=given,
        tasks=len(run.by_sample),
        mean_reward=_mean(_task_means(run, "reward")),
        pass_hat={str(k): round(fmean(run.pass_hat(k)), 4) for k in range(1, run.largest_k + 1)},
        cost=_mean(_task_means(run, "cost")),
        turns=_mean(_task_means(run, "turns")),
    )


def measure_gain(runs: Mapping[Given, Run], tasks: Collection[str]) -> Gain:
    """Each condition on those of `tasks` that all of them finished."""
    shared = dict.fromkeys(task for task in tasks if all(task in run.by_sample for run in runs.values()))
    runs = {given: on_tasks(run, shared) for given, run in runs.items()}
    largest_k = min(run.largest_k for run in runs.values())
    measures = {given: _measures(run, largest_k) for given, run in runs.items()}
    guided = [given for given in runs if given != "none"]
    changes = [
        _change(given, name, differences)
        for given in guided
        for name, before in measures["none"].items()
        if (differences := _differences(before, measures[given][name]))
    ]
    passes = {task: {given: _passes(run, task) for given, run in runs.items()} for task in shared}
    return Gain(
        conditions=[condition(given, run) for given, run in runs.items()],
        changes=changes,
        passes=passes,
        still_failing=[task for task in shared if not any(runs[given].pass_rates[task] for given in guided)],
        left_out=[task for task in tasks if task not in shared],
    )


def _passes(run: Run, task: str) -> tuple[int, int]:
    return sum(trial.passed for trial in run.by_sample[task]), len(run.by_sample[task])


def _mean(by_task: Mapping[str, float]) -> float | None:
    return round(fmean(by_task.values()), 6) if by_task else None


def _task_means(run: Run, measure: str) -> dict[str, float]:
    known = {
        task: [value for trial in trials if (value := getattr(trial, measure)) is not None]
        for task, trials in run.by_sample.items()
    }
    return {task: fmean(values) for task, values in known.items() if values}


def _pass_hat(run: Run, k: int) -> dict[str, float]:
    return dict(zip((task for task, trials in run.by_sample.items() if len(trials) >= k), run.pass_hat(k), strict=True))


def _measures(run: Run, largest_k: int) -> dict[str, dict[str, float]]:
    return {
        "reward": _task_means(run, "reward"),
        **{f"Pass^{k}": _pass_hat(run, k) for k in range(1, largest_k + 1)},
        "cost": _task_means(run, "cost"),
        "turns": _task_means(run, "turns"),
    }


def _differences(before: Mapping[str, float], after: Mapping[str, float]) -> list[float]:
    return [round(after[task] - before[task], 9) for task in sorted(before) if task in after]


def _change(given: Given, measure: str, differences: list[float]) -> Change:
    interval = stats.mean_interval(differences) if len(set(differences)) > 1 else None
    p_value = stats.paired_p(differences)
    # On a handful of tasks a bootstrap interval is too narrow: four wins in eight exclude 0, by luck one time in eight.
    beyond_luck = p_value is not None and p_value < _SIGNIFICANCE
    holds_zero = interval is not None and interval[0] <= 0 <= interval[1]
    return Change(
        guidelines=given,
        measure=measure,
        tasks=len(differences),
        difference=round(fmean(differences), 6),
        interval=interval,
        p_value=p_value,
        shown=beyond_luck and not holds_zero,
    )
