"""Each run's score as recorded and as corrected, and the differences between runs that the data supports."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from auditor import stats
from auditor.regrade.model import Regrade, Regraded
from auditor.runs.model import is_pass

LEVEL = 0.05
"""The chance of calling any one difference real when none is."""

Rates = dict[str, float]
"""By task, the share of trials that pass."""


@dataclass(frozen=True)
class Score:
    value: float | None
    interval: stats.Interval | None
    rank: int | None


@dataclass(frozen=True)
class Standing:
    name: str
    recorded: Score
    regraded: Score
    """By the benchmark's grader alone, on the source as it is now."""
    corrected: Score
    bounds: tuple[float, float] | None
    """The corrected score if every void trial had failed, and if every one had passed."""


@dataclass(frozen=True)
class Comparison:
    ahead: str
    behind: str
    tasks: int
    difference: float
    interval: stats.Interval | None
    p_value: float
    adjusted_p: float = 1.0
    """By Holm's method, over all pairs of runs."""

    @property
    def supported(self) -> bool:
        return self.adjusted_p < LEVEL


@dataclass(frozen=True)
class Leaderboard:
    tasks: list[str]
    ungraded: list[str]
    """Shared tasks that are left out, because their criteria changed and a part of them cannot be computed."""
    standings: list[Standing]
    comparisons: list[Comparison]


def leaderboard(result: Regrade, seed: int = 0) -> Leaderboard:
    sampled = [one for one in result.trials if one.trial.sampled]
    runs_on = defaultdict(set)
    for one in sampled:
        runs_on[one.task.id].add(one.run)
    present = len({one.run for one in sampled})
    shared = [task for task, runs in runs_on.items() if len(runs) == present]
    ungraded = {one.task.id for one in sampled if _lacks_a_part(one)}
    tasks = dict.fromkeys(task for task in shared if task not in ungraded)
    by_run: dict[str, list[Regraded]] = {name: [] for name in result.runs}
    for one in sampled:
        if one.task.id in tasks:
            by_run[one.run].append(one)

    def rates(reward: Callable[[Regraded], float | None]) -> dict[str, Rates]:
        return {name: _rates(trials, reward) for name, trials in by_run.items()}

    fair = rates(lambda one: one.corrected)
    recorded = _scores(rates(lambda one: one.recorded), seed)
    regraded = _scores(rates(lambda one: one.standing), seed)
    corrected = _scores(fair, seed)
    standings = [
        Standing(name, recorded[name], regraded[name], corrected[name], _bounds(trials))
        for name, trials in by_run.items()
    ]
    standings.sort(key=lambda standing: standing.corrected.rank or len(standings) + 1)
    ranked = {standing.name: fair[standing.name] for standing in standings}
    return Leaderboard(list(tasks), [task for task in shared if task in ungraded], standings, _compared(ranked, seed))


def _lacks_a_part(one: Regraded) -> bool:
    """Also true where another part fails: to drop only the trials that might pass would keep only failures."""
    return one.changed and (one.grade is None or one.reward is None or bool(one.grade.unknown))


def _rates(trials: Sequence[Regraded], reward: Callable[[Regraded], float | None]) -> Rates:
    passes = defaultdict(list)
    for one in trials:
        if (value := reward(one)) is not None:
            passes[one.task.id].append(is_pass(value))
    return {task: fmean(found) for task, found in passes.items()}


def _mean(rates: Rates) -> float:
    return round(fmean(rates.values()), 4)


def _scores(by_run: dict[str, Rates], seed: int) -> dict[str, Score]:
    means = {name: _mean(rates) for name, rates in by_run.items() if rates}
    scores = dict.fromkeys(by_run, Score(None, None, None))
    for name, mean in means.items():
        rank = 1 + sum(other > mean for other in means.values())
        scores[name] = Score(mean, stats.mean_interval(list(by_run[name].values()), seed), rank)
    return scores


def _bounds(trials: Sequence[Regraded]) -> tuple[float, float] | None:
    def score(void: float) -> float:
        return _mean(_rates(trials, lambda one: void if one.is_void else one.corrected))

    return (score(0), score(1)) if trials else None


def _compared(ranked: dict[str, Rates], seed: int) -> list[Comparison]:
    found = []
    for ahead, behind in combinations(ranked, 2):
        gaps = [rate - ranked[behind][task] for task, rate in ranked[ahead].items() if task in ranked[behind]]
        if not gaps:
            continue
        if fmean(gaps) < 0:  # void trials can leave a pair with other tasks than its two scores have
            ahead, behind, gaps = behind, ahead, [-gap for gap in gaps]
        p_value = stats.paired_p(gaps, seed)
        interval = stats.mean_interval(gaps, seed)
        found.append(
            Comparison(ahead, behind, len(gaps), round(fmean(gaps), 4), interval, 1.0 if p_value is None else p_value)
        )
    adjusted = stats.holm([pair.p_value for pair in found])
    return [replace(pair, adjusted_p=p_value) for pair, p_value in zip(found, adjusted, strict=True)]
