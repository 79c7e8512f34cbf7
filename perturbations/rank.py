"""Task sets side by side, and whether the metrics order them as their generators' strength would."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from auditor import stats
from auditor.checks.case import Case
from auditor.errors import AuditError
from auditor.judges.verdict import TASK_METRICS, Judge
from auditor.pipeline import Examiner, examine
from auditor.report.console import figure
from auditor.report.figures import study_notes
from auditor.report.model import Report
from auditor.report.study import Headline, Plot, Series, Study, Table, interval_cells
from auditor.report.terms import metric_terms
from perturbations.levels import scores_of
from perturbations.sufficiency import FEWEST_TASKS

_METRICS = (*TASK_METRICS, "coverage", "sound")


def rank_study(
    sets: Sequence[Sequence[Case]],
    judges: Sequence[Judge] = (),
    *,
    expected: Sequence[str] = (),
    seed: int = 0,
    examine: Examiner = examine,
) -> Study:
    """`expected` names some or all of the sets, best first."""
    names = [cases[0].context.benchmark.name for cases in sets]
    if len(set(names)) < max(len(names), 2):
        raise AuditError("Give at least two different task sets.")
    if expected and (set(expected) - set(names) or len(set(expected)) < max(len(expected), 2)):
        raise AuditError(f"--expected takes two or more of the sets, best first: {', '.join(names)}.")
    rows: dict[str, dict[str, Any]] = {}
    warnings, incomplete = list[str](), list[str]()
    for name, cases in zip(names, sets, strict=True):
        report = examine(cases, judges).report
        incomplete += (f"{name}: {reason}" for reason in report.incomplete)
        warnings += (f"{name}: {finding.message}" for finding in report.findings if finding.check == "self-judged")
        if (known := len(_flags(report))) < FEWEST_TASKS:
            warnings.append(
                f"{name}: {known} of its tasks were assessed, too few to rank it by; it takes {FEWEST_TASKS}."
            )
        rows[name] = {
            "source": name,
            "tasks": len(cases),
            "malformed": sum(bool(case.task.malformed) for case in cases),
            "generated_by": sorted({case.task.generated_by for case in cases if case.task.generated_by}),
            "metrics": report.metrics | {"sound": _sound(report)},
            "estimates": report.estimates,
            "intervals": {m: stats.mean_interval(scores_of(report.tasks, m), seed) for m in TASK_METRICS},
            "assessed": {metric: len(scores_of(report.tasks, metric)) for metric in TASK_METRICS},
        }
    ordering = {metric: _ordered([rows[name]["metrics"].get(metric) for name in expected]) for metric in _METRICS}
    conclusions = [f"Warning: {warning}" for warning in warnings]
    conclusions += study_notes(report.judges)
    if len({row["tasks"] for row in rows.values()}) > 1:
        conclusions.append("Coverage grows with the number of tasks, and these sets differ in size.")
    if expected:
        shares = ", ".join(f"{metric} {figure(share)}" for metric, share in ordering.items())
        conclusions.append(f"Share of pairs in the expected order (a tie or a missing figure is not): {shares}.")
    data = {
        "judges": ["local", *(judge.name for judge in judges)],
        "sets": list(rows.values()),
        "expected": list(expected),
        "ordering": ordering if expected else None,
        "warnings": warnings,
    }
    sizes, means = [], []
    for name, row in rows.items():
        shares_of_set = {metric: row["metrics"].get(metric) for metric in ("coverage", "sound")}
        sizes.append({"set": name, "tasks": row["tasks"], "malformed": row["malformed"], **shares_of_set})
        cells: dict[str, Any] = {"set": name}
        for metric in TASK_METRICS:
            cells |= interval_cells(metric, row["metrics"].get(metric), row["intervals"][metric])
        means.append(cells)
    series = [
        Series(
            metric,
            names,
            [r["metrics"].get(metric) for r in rows.values()],
            [r["intervals"][metric] for r in rows.values()],
        )
        for metric in TASK_METRICS
    ]
    title = f"Task sets side by side, judge {', '.join(judge.name for judge in judges) or 'local'}"
    tables = [
        Table("sets", "The sets; sound is the share of assessed tasks not flagged", sizes, terms=["malformed"]),
        Table("means", "Means over the tasks assessed, with 95% bootstrap intervals", means, terms=["interval", "n/a"]),
    ]
    return Study(
        "rank",
        title,
        data,
        conclusions,
        tables,
        Plot("bars", "", "mean", series, "Mean scores of each set"),
        incomplete,
        headline=_headline(rows, ordering if expected else {}, is_doubtful=bool(warnings or incomplete)),
        about="Each set was audited by the same judge. There is no pass or fail.",
        terms=["judge", "sound", "flagged", *metric_terms(report.judges, *TASK_METRICS, "coverage")],
    )


def _headline(rows: dict[str, dict[str, Any]], ordering: dict[str, float | None], is_doubtful: bool) -> Headline:
    sound = {name: share for name, row in rows.items() if (share := row["metrics"]["sound"]) is not None}
    if not sound:
        return Headline("No set was assessed, so none is ranked.", tone="undecided")
    shares = ", ".join(f"{name} {sound[name]:.0%}" for name in sorted(sound, key=lambda name: -sound[name]))
    in_order = ", ".join(metric for metric, share in ordering.items() if share == 1) or "none"
    details = [f"Metrics that put the sets in the expected order: {in_order}."] if ordering else []
    return Headline(f"Assessed tasks that are not flagged: {shares}.", details, "undecided" if is_doubtful else "plain")


def _flags(report: Report) -> list[bool]:
    """A task that nothing could assess is neither sound nor broken."""
    return [task.flagged for task in report.tasks if task.assessed or task.flagged]


def _sound(report: Report) -> float | None:
    flags = _flags(report)
    return round(1 - sum(flags) / len(flags), 3) if flags else None


def _ordered(values: Sequence[float | None]) -> float | None:
    pairs = list(combinations(values, 2))
    in_order = [a > b for a, b in pairs if a is not None and b is not None]
    return round(sum(in_order) / len(pairs), 3) if in_order else None
