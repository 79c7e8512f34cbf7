"""Which run is ahead. Runs are set side by side only on the tasks that all share."""

from collections.abc import Mapping, Sequence
from typing import Any

from auditor import stats
from auditor.benchmark.values import count, listing
from auditor.report.study import Headline, Plot, Series
from auditor.runs.model import Run
from auditor.runs.summary import score_on

_SIGNIFICANT = 0.05
_UNTESTED = "This does not test whether the lead is more than chance. For that, give two runs and --compare."


def different_tasks(shared: int) -> str:
    advice = f"Compare them only on the {count(shared, 'task')} that all share." if shared else "None is shared by all."
    return f"The runs have different tasks. {advice}"


def standing(runs: Sequence[Run], shared: set[str], seed: int) -> tuple[Headline, Plot | None]:
    several = len(runs) > 1
    scores = {run.name: score for run in runs if (score := score_on(run, shared)) is not None}
    if not scores:
        lack = "The runs share no task, so they are not ranked." if several else "No trial counts towards a score."
        return Headline(lack, tone="undecided"), None
    ranked = sorted((run for run in runs if run.name in scores), key=lambda run: -scores[run.name])
    rates = [[rate for task, rate in run.pass_rates.items() if task in shared] for run in ranked]
    best, tasks = scores[ranked[0].name], count(len(shared), "shared task" if several else "task")
    leaders = [name for name, score in scores.items() if score == best]
    text = f"{'Highest Pass^1' if several else 'Pass^1'} on {tasks}: {best:.3f}, by {listing(leaders, len(leaders))}."
    names, intervals = [run.name for run in ranked], [stats.mean_interval(own, seed) for own in rates]
    series = Series("Pass^1", names, [scores[name] for name in names], intervals)
    return Headline(text, [_UNTESTED] * several), Plot("bars", "", "Pass^1", [series], f"Pass^1 on {tasks}")


def comparison_headline(comparison: Mapping[str, Any], evidence: str) -> Headline:
    first, second, p = comparison["first"], comparison["second"], comparison["p_value"]
    if p is None or p >= _SIGNIFICANT:
        return Headline(f"The data shows no difference between {first} and {second}.", [evidence])
    return Headline(f"{second} is {'ahead of' if comparison['difference'] > 0 else 'behind'} {first}.", [evidence])
