"""A task's rank for review. Its findings choose the band, and all the evidence orders it within the band."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from auditor.benchmark import Finding, Weight

_ERRORS = (0.9, 0.99)
_FLAGS = (Weight.FLAG, 0.89)
_OTHERS = (0.0, 0.49)
_FURTHER = 0.1
_BEST_SCORE, _WORST_SCORE = 10, 1


def risk(
    findings: Sequence[Finding], model_scores: Mapping[str, float] | None = None, failure_rate: float | None = None
) -> float:
    """A model's doubt and agents' failures rank a task even where they give no finding, but never flag it."""
    low, high = _band(findings)
    signs = [sign for sign in (_doubt(model_scores or {}), failure_rate) if sign is not None]
    if not signs:
        return round(min(max(_combined(findings), low), high), 2)
    # Scores and failures speak of correct agents that fail. Next to them, another kind of flaw only breaks ties.
    weighed = [f if _harms(f) else f.model_copy(update={"weight": min(f.weight, Weight.MINOR)}) for f in findings]
    return round(low + (high - low) * fmean([_combined(weighed), *signs]), 3)


def _band(findings: Sequence[Finding]) -> tuple[float, float]:
    if any(finding.severity == "error" for finding in findings):
        return _ERRORS
    # Warnings flag a task only if a correct agent can fail it, by one firm finding or by two witnesses.
    harmful = [finding for finding in findings if _harms(finding) and finding.weight >= Weight.WEAK]
    firm = any(finding.weight >= Weight.FLAG for finding in harmful)
    return _FLAGS if firm or len({finding.witness for finding in harmful}) > 1 else _OTHERS


def _harms(finding: Finding) -> bool:
    return finding.severity == "error" or finding.effect == "fails-correct"


def _doubt(scores: Mapping[str, float]) -> float | None:
    """How far the lowest score is from the best, from 0 to 1."""
    given = [scores[metric] for metric in ("fit", "policy", "clarity") if metric in scores]
    return min((_BEST_SCORE - min(given)) / (_BEST_SCORE - _WORST_SCORE), 1) if given else None


def _combined(findings: Sequence[Finding]) -> float:
    """Each witness counts by its gravest finding. Witnesses combine as independent chances would."""
    seen: dict[str, dict[str, float]] = defaultdict(dict)
    for finding in findings:
        by_check = seen[finding.witness]
        by_check[finding.check] = max(by_check.get(finding.check, 0), finding.weight)
    return 1 - math.prod(1 - _witness(sorted(weights.values())) for weights in seen.values())


def _witness(weights: list[float]) -> float:
    *others, gravest = weights
    return 1 - (1 - gravest) * math.prod(1 - _FURTHER * weight for weight in others)
