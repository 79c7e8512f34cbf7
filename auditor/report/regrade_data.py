"""The JSON of `audit regrade`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from auditor import stats
from auditor.regrade.leaderboard import Leaderboard, Standing
from auditor.regrade.model import Regrade, Regraded


def regrade_data(result: Regrade, board: Leaderboard) -> dict[str, Any]:
    runs = [
        _run(row, [one for one in result.trials if one.run == row.name], has_tools=result.tools is not None)
        for row in board.standings
    ]
    return {
        "source": result.source,
        "tools": result.tools,
        "runs": runs,
        "shared_tasks": board.tasks,
        "ungraded_tasks": board.ungraded,
        "comparisons": [asdict(pair) | {"supported": pair.supported} for pair in board.comparisons],
        "trials": list(map(_trial, result.trials)),
        "reworded": list(map(_trial, result.reworded)),
    }


def _trial(one: Regraded) -> dict[str, Any]:
    return {
        "run": one.run,
        "task": one.task.id,
        "trial": one.trial.number,
        "recorded": one.recorded,
        "reward": one.reward,
        "cause": one.cause,
        "corrected": one.corrected,
        "unfair": one.is_unfair,
        "void": one.is_void,
        "reason": one.reason,
        "changed": one.changed,
        "reworded": one.reworded,
        "read_by": one.read_by,
        "same_end_state_as": one.same_end_state_as and dict(zip(("run", "trial"), one.same_end_state_as, strict=True)),
        "evidence": asdict(one.blame) if one.blame else None,
    }


def _run(standing: Standing, trials: Sequence[Regraded], has_tools: bool) -> dict[str, Any]:
    found: dict[str, Any] = {"name": standing.name}
    scores = {"recorded": standing.recorded, "regraded": standing.regraded, "corrected": standing.corrected}
    for name, score in scores.items():
        found |= {name: score.value, f"{name}_interval": score.interval, f"{name}_rank": score.rank}
    # A trial that neither code nor a model could look at is not a fair one.
    examined = sum(one.reward is not None or bool(one.read_by or one.blame) for one in trials)
    unfair = sum(one.is_unfair for one in trials)
    read = sum(one.read_by is not None for one in trials)
    # With neither tools nor a model, code can settle little but failures, whose share is not the run's.
    is_skewed = not (has_tools or read) and examined < len(trials)
    share, interval = (None, None) if is_skewed else stats.share(unfair, examined)
    return found | {
        "corrected_bounds": standing.bounds,
        "trials": len(trials),
        "examined": examined,
        "read": read,
        "unfair": unfair,
        "unfair_share": share,
        "unfair_share_interval": interval,
        "void": sum(one.is_void for one in trials),
        "causes": dict(Counter(one.cause for one in trials if one.cause)),
        "now_pass": [one.task.id for one in trials if one.moved and not one.trial.passed],
        "now_fail": [one.task.id for one in trials if one.moved and one.trial.passed],
    }
