"""`audit runs`: each run's scores, a task-by-run table, and a paired comparison of two."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from auditor import stats
from auditor.benchmark.values import count, listing
from auditor.errors import AuditError
from auditor.report.console import figure
from auditor.report.runs_standing import comparison_headline, different_tasks, standing
from auditor.report.study import Study, Table, with_interval
from auditor.runs.model import Run
from auditor.runs.summary import score_on, shared_tasks

_SHOWN_KS = 4
_SHOWN_RUNS = 6


def runs_study(runs: Sequence[Run], compare: bool = False, seed: int = 0) -> Study:
    if compare and len(runs) != 2:
        raise AuditError(f"--compare takes exactly two runs, and there are {len(runs)}.")
    summaries = [_summary(run, seed) for run in runs]
    tasks: dict[str, dict[str, Any]] = {}
    versions: dict[str, set[str]] = {}
    for run in runs:
        for task_id, trials in run.by_task.items():
            task = tasks.setdefault(task_id, {"id": task_id, "trials": 0, "passes": 0, "by_run": {}})
            own = {"trials": len(trials), "passes": sum(trial.passed for trial in trials)}
            task["by_run"][run.name] = own
            task |= {key: task[key] + number for key, number in own.items()}
            versions.setdefault(task_id, set()).update(trial.fingerprint for trial in trials if trial.fingerprint)
    tasks = {task_id: tasks[task_id] for task_id in sorted(tasks, key=_natural)}
    failing = [task["id"] for task in tasks.values() if task["trials"] > 1 and not task["passes"]]
    mixed = [task_id for task_id in tasks if len(versions[task_id]) > 1]
    comparison = _compare(runs[0], runs[1], set(mixed), seed) if compare else None

    conclusions = [
        f"{count(len(failing), 'task')} failed in every one of several trials: {listing(failing, 20)}."
    ] * bool(failing)
    conclusions += [
        f"{run.name}: {count(run.unscored, 'trial')} with an infrastructure error, no reward or no known task left out."
        for run in runs
        if run.unscored
    ]
    conclusions += [
        f"{run.name}: the scores leave out {count(biased, 'trial')} that repeated a failure or could not have passed."
        for run in runs
        if (biased := sum(not trial.sampled for trial in run.trials))
    ]
    if free := [run.name for run in runs if run.mean("cost") == 0]:
        conclusions.append(f"The cost of {listing(free)} is recorded as 0, which τ also writes for an unknown price.")
    if len(runs) > _SHOWN_RUNS:
        conclusions.append("The task-by-run table is too wide to print. --out DIR writes it.")
    if mixed:
        conclusions.append(
            f"The runs differ in what these tasks are: {listing(mixed)}. Give --source to keep one version."
        )
    conclusions += _compared(comparison) if comparison else []
    data = {"runs": summaries, "tasks": list(tasks.values()), "always_failing": failing, "comparison": comparison}
    by_task = [
        {"task_id": task["id"], "trials": task["trials"], "passes": task["passes"]}
        | {_column(run.name): run.pass_rates.get(task["id"]) for run in runs}
        for task in sorted(tasks.values(), key=lambda task: task["passes"] / task["trials"])
    ]
    shared = shared_tasks(runs, tasks.keys() - set(mixed))
    headline, plot = standing(runs, shared, seed)
    scores = _scores(summaries)
    if len(runs) > 1 and len(shared) < len(tasks):
        conclusions.append(different_tasks(len(shared)))
        scores = [
            row | {"tasks": len(run.by_task), "shared_Pass^1": figure(score_on(run, shared), ".3f")}
            for run, row in zip(runs, scores, strict=True)
        ]
    terms = ["run", "reward", "cost", "turns"]
    tables = [
        Table("runs", "Scores, with cost and turns per conversation", scores, len(runs), terms=terms),
        Table("intervals", "95% bootstrap intervals over tasks", _intervals(summaries), len(runs)),
        Table("tasks", "Share of trials passed, lowest first", by_task, shown=8 if len(runs) <= _SHOWN_RUNS else 0),
    ]
    lists = {"Tasks that failed in every trial": failing, "Tasks that differ between the runs": mixed}
    lists |= {f"Tasks {key}": comparison[key] for key in ("won", "lost") if comparison}
    return Study(
        "runs",
        count(len(runs), "run"),
        data,
        conclusions,
        tables,
        plot,
        headline=comparison_headline(comparison, _compared(comparison)[0]) if comparison else headline,
        terms=["trial", "Pass^k", "interval", *["p"] * compare],
        lists=lists,
    )


def _summary(run: Run, seed: int) -> dict[str, Any]:
    chances = {str(k): run.pass_hat(k) for k in range(1, run.largest_k + 1)}
    rewards = [fmean(trial.reward for trial in trials) for trials in run.by_sample.values()]
    return {
        "name": run.name,
        "tasks": len(run.by_task),
        "trials": len(run.trials),
        "unscored": run.unscored,
        "left_out": list(run.other_tasks),
        "mean_reward": round(fmean(rewards), 6) if rewards else None,
        "mean_reward_interval": stats.mean_interval(rewards, seed),
        "pass_hat": {k: round(fmean(values), 6) for k, values in chances.items()},
        "pass_hat_intervals": {k: stats.mean_interval(values, seed) for k, values in chances.items()},
        "cost": run.mean("cost"),
        "turns": run.mean("turns"),
    }


def _natural(task_id: str) -> list[tuple[int, str]]:
    """Sorts 9 before 14."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", task_id)]


def _column(name: str) -> str:
    """A run's name must not pass for another column, nor `gpt_high` for the end of an interval."""
    return f"{name} (run)" if name in ("task_id", "trials", "passes") or name.endswith(("_low", "_high")) else name


def _shown_ks(summaries: Sequence[dict[str, Any]]) -> list[str]:
    ks = list(max((summary["pass_hat"] for summary in summaries), key=len))
    return ks if len(ks) <= _SHOWN_KS else [*ks[: _SHOWN_KS - 1], ks[-1]]


def _scores(summaries: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    def cell(value: float | None, form: str = ".3f") -> str | None:
        """Tables round numbers to two decimals, but Pass^k is published with three and costs are small."""
        return None if value is None else format(value, form)

    return [
        {"run": summary["name"], "trials": summary["trials"], "reward": cell(summary["mean_reward"])}
        | {f"Pass^{k}": cell(summary["pass_hat"].get(k)) for k in _shown_ks(summaries)}
        | {"cost": cell(summary["cost"], ".4f"), "turns": summary["turns"]}
        for summary in summaries
    ]


def _intervals(summaries: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    def cell(interval: stats.Interval | None) -> str | None:
        return f"{interval[0]:.3f}–{interval[1]:.3f}" if interval else None

    return [
        {"run": summary["name"], "reward": cell(summary["mean_reward_interval"])}
        | {f"Pass^{k}": cell(summary["pass_hat_intervals"].get(k)) for k in _shown_ks(summaries)}
        for summary in summaries
    ]


def _compare(first: Run, second: Run, mixed: set[str], seed: int) -> dict[str, Any]:
    shared = [task for task in first.by_sample if task in second.by_sample and task not in mixed]
    if not shared:
        raise AuditError(f"{first.name} and {second.name} have no task in common.")
    gains = {task: second.pass_rates[task] - first.pass_rates[task] for task in shared}
    before, after = (replace(run, trials=tuple(t for t in run.trials if t.task_id in gains)) for run in (first, second))
    changes = {
        f"{measure}_change": None if old is None or new is None else round(new - old, 6)
        for measure in ("cost", "turns")
        for old, new in [(before.mean(measure), after.mean(measure))]
    }
    return {
        "first": first.name,
        "second": second.name,
        "tasks": len(shared),
        "difference": round(fmean(gains.values()), 6),
        "interval": stats.mean_interval(list(gains.values()), seed),
        "p_value": stats.paired_p(list(gains.values()), seed),
        "won": sorted((task for task, gain in gains.items() if gain > 0), key=_natural),
        "lost": sorted((task for task, gain in gains.items() if gain < 0), key=_natural),
        **changes,
    }


def _compared(comparison: dict[str, Any]) -> list[str]:
    change = with_interval(comparison["difference"], comparison["interval"], "+.3f")
    return [
        f"{comparison['second']} against {comparison['first']} on {count(comparison['tasks'], 'shared task')}: "
        f"Pass^1 {change}, paired p = {figure(comparison['p_value'], '.2g')}.",
        *(
            f"{key.capitalize()} {len(comparison[key])}: {listing(comparison[key], 20) or 'none'}."
            for key in ("won", "lost")
        ),
        f"Change per conversation: cost {figure(comparison['cost_change'], '+.4f')}, "
        f"turns {figure(comparison['turns_change'], '+.1f')}.",
    ]
