"""Statistics, from scipy. Each gives None where the data cannot support it."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy
import scipy  # loads scipy.stats, which takes a second, on first use

Interval = tuple[float, float]

_RESAMPLES = 2_000


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 4)


def _p(value: float) -> float | None:
    return None if math.isnan(value) else float(f"{value:.3g}")


def share(hits: int, total: int) -> tuple[float | None, Interval | None]:
    """A proportion and its 95% Wilson interval."""
    if not total:
        return None, None
    low, high = scipy.stats.binomtest(hits, total).proportion_ci(method="wilson")
    return _rounded(hits / total), (round(float(low), 4), round(float(high), 4))


def mean_interval(values: Sequence[float], seed: int = 0) -> Interval | None:
    """The 95% percentile bootstrap interval of the mean."""
    if len(values) < 2:
        return None
    result = (
        scipy.stats.bootstrap(
            (values,), numpy.mean, n_resamples=_RESAMPLES, batch=100, method="percentile", rng=abs(seed)
        )
        if len(set(values)) > 1
        else None
    )
    low, high = result.confidence_interval if result else (values[0], values[0])
    return round(float(low), 4), round(float(high), 4)


def auroc(positives: Sequence[float], negatives: Sequence[float]) -> float | None:
    """The chance that a positive scores above a negative; a tie counts half."""
    if not (positives and negatives):
        return None
    ranks = scipy.stats.rankdata([*positives, *negatives])[: len(positives)]
    return _rounded((ranks.sum() - len(positives) * (len(positives) + 1) / 2) / (len(positives) * len(negatives)))


def correlations(x: Sequence[float], y: Sequence[float]) -> dict[str, float | None]:
    if len(set(x)) < 2 or len(set(y)) < 2:
        return dict.fromkeys(("kendall_tau", "kendall_p", "spearman", "spearman_p"))
    tau, rho = scipy.stats.kendalltau(x, y, variant="b"), scipy.stats.spearmanr(x, y)
    return {
        "kendall_tau": _rounded(tau.statistic),
        "kendall_p": _p(tau.pvalue),
        "spearman": _rounded(rho.statistic),
        "spearman_p": _p(rho.pvalue),
    }


def cohen_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    if not first:
        return None
    observed = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    others = Counter(second)
    chance = sum(times * others[label] for label, times in Counter(first).items()) / len(first) ** 2
    return None if chance == 1 else _rounded((observed - chance) / (1 - chance))


def falling_trend(rates: Sequence[float], scores: Sequence[Sequence[float]]) -> float | None:
    """The p-value of a fall: a one-sided Wilcoxon test on each task's slope over the rates.

    The levels share most of their tasks, so a test over the levels' means would overstate the evidence.
    """
    if not scores or len(rates) < 2:
        return None
    centred = numpy.array(rates) - numpy.mean(rates)
    slopes = [slope for slope in numpy.round(numpy.array(scores) @ centred, 9) if slope]
    return _p(scipy.stats.wilcoxon(slopes, alternative="less").pvalue) if slopes else 1.0


def paired_p(differences: Sequence[float], seed: int = 0) -> float | None:
    """The two-sided p-value that paired differences have mean zero, by flipping their signs."""
    changed = [difference for difference in differences if abs(difference) > 1e-12]
    if len({round(abs(difference), 9) for difference in changed}) <= 1:  # McNemar's exact test
        return _p(scipy.stats.binomtest(sum(d > 0 for d in changed), len(changed)).pvalue) if changed else 1.0
    result = scipy.stats.permutation_test((changed,), numpy.mean, permutation_type="samples", batch=500, rng=abs(seed))
    return _p(result.pvalue)


def more_often_p(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """The p-value that the first of a pair holds more often than the second: McNemar's exact test, one-sided."""
    discordant = [first for first, second in pairs if first != second]
    if not discordant:
        return 1.0 if pairs else None
    return _p(scipy.stats.binomtest(sum(discordant), len(discordant), alternative="greater").pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, adjusted for how many were tested. scipy has only the false discovery rate."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for smaller, place in enumerate(numpy.argsort(p_values)):
        highest = max(highest, (len(p_values) - smaller) * p_values[place])
        adjusted[place] = float(f"{min(highest, 1):.3g}")
    return adjusted
