"""How far an audit agrees with labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from auditor import stats
from auditor.errors import AuditError
from auditor.judges.verdict import TASK_METRICS
from auditor.report.model import Report, TaskReport
from auditor.report.study import Plot, Series, Study, Table, interval_cells
from auditor.report.terms import metric_terms
from perturbations.agreement_verdict import figures_in_words, shortfall_on_broken, shortfall_on_scores, verdict
from perturbations.labels import Label, origin_of
from perturbations.levels import judge_of, lowest_score, verdict_headline
from perturbations.sufficiency import no_verdict, too_few_labels, too_few_scores

_WORST = 10
_STATISTICS = ("AUROC", "precision", "recall", "F1", "Cohen's κ", "Kendall τ-b, Spearman", "interval", "p")
_DISAGREEMENT_WORDS = {"finding": "The check behind the task's gravest finding."}


def agreement_study(pairs: Sequence[tuple[Report, Sequence[Label]]], lapsed: int = 0) -> Study:
    """Several reports, each with its labels, are pooled. `lapsed` counts the labels left out as out of date."""
    tasks: dict[str, TaskReport] = {}
    labelled: dict[str, list[Label]] = defaultdict(list)
    for report, labels in pairs:
        prefix = f"{report.source} " if len(pairs) > 1 else ""
        tasks |= {prefix + task.id: task for task in report.by_risk()[::-1]}
        for label in labels:
            if prefix + label.task_id in tasks:
                labelled[prefix + label.task_id].append(label)
    votes = {key: [label.broken for label in labels if label.broken is not None] for key, labels in labelled.items()}
    truth = {key: fmean(cast) > 0.5 for key, cast in votes.items() if cast and fmean(cast) != 0.5}
    by_metric = {metric: found for metric in TASK_METRICS if (found := _by_score(metric, labelled, tasks))}
    if len(set(truth.values())) < 2 and not any(row["varied"] for row in by_metric.values()):
        raise AuditError(
            "The labels are all the same, so agreement cannot be measured. It takes both broken and fine tasks, "
            "or scores that differ."
        )

    data = _by_flag(truth, tasks)
    classes: dict[str, dict[str, Any]] = {}
    for key, labels in labelled.items():
        if name := labels[0].group or {True: "broken", False: "fine", None: None}[truth.get(key)]:
            row = classes.setdefault(name, {"total": 0, "flagged": 0})
            row["total"] += 1
            row["flagged"] += tasks[key].flagged
    order = ("outcome", "wording", "untouched", "reads", "removed", "broken", "fine")
    classes = {name: classes[name] for name in order if name in classes}
    worst = _disagreements(truth, labelled, tasks)
    incomplete = [reason for report, _ in pairs for reason in report.incomplete]
    # Risk includes the checks, which would carry a model that answers at random.
    own = _by_own_scores(truth, tasks) if any(set(report.judges) - {"local"} for report, _ in pairs) else None
    if any(truth.values()) or not by_metric:
        scored_by_model = [broken for key, broken in truth.items() if lowest_score(tasks[key]) is not None]
        lacking = too_few_labels(scored_by_model if own else truth.values())
        shortfall = shortfall_on_broken(data, own)
    else:
        testable = {metric: row for metric, row in by_metric.items() if not row["lacking"]}
        lacking = None if testable else max(by_metric.values(), key=lambda row: row["tasks"])["lacking"]
        shortfall = shortfall_on_scores(testable)
    undecided = no_verdict(incomplete, lacking)
    source = ", ".join(report.source for report, _ in pairs)
    data = {"source": source, "judges": pairs[0][0].judges, "labelled": len(labelled), **data} | {
        "classes": classes,
        "ties": sum(bool(cast) and fmean(cast) == 0.5 for cast in votes.values()),
        "lapsed": lapsed,
        "own_scores": own,
        "failure_rate": _by_failure_rate(truth, tasks),
        "metrics": by_metric,
        "raters": _among_raters(labelled),
        "disagreements": worst[:_WORST],
        "passed": None if undecided else not shortfall,
    }
    recall = [
        {"class": name, **row} | interval_cells("share", *stats.share(row["flagged"], row["total"]))
        for name, row in classes.items()
    ]
    scored = [
        {"metric": metric} | {k: v for k, v in row.items() if k not in ("varied", "lacking")}
        for metric, row in by_metric.items()
    ]
    tables = [
        Table(
            "classes",
            "Flagged in each class, with 95% Wilson intervals",
            recall,
            terms=[f"label: {name}" for name in classes],
        ),
        Table("metrics", "Scores against the raters' mean", scored, terms=metric_terms(data["judges"], *by_metric)),
        Table("disagreements", "Worst disagreements", worst, shown=5, meanings=_DISAGREEMENT_WORDS),
    ]
    title = f"Agreement with labels: {source}, judge {judge_of(pairs[0][0])}"
    conclusions = [*figures_in_words(data), undecided or verdict(shortfall)]
    return Study(
        "validate",
        title,
        data,
        conclusions,
        tables,
        _plot(truth, tasks, by_metric),
        incomplete,
        headline=verdict_headline(data["passed"], conclusions[-1], *_flag_counts(truth, tasks)),
        about=origin_of([label for own in labelled.values() for label in own]),
        terms=["judge", "flagged", "risk", *_STATISTICS],
    )


def _flag_counts(truth: Mapping[str, bool], tasks: Mapping[str, TaskReport]) -> list[str]:
    broken, fine = ([tasks[key].flagged for key in truth if truth[key] is side] for side in (True, False))
    counts = f"{sum(broken):,} of the {len(broken):,} tasks labelled broken, and {sum(fine):,} of the {len(fine):,}"
    return [f"It flags {counts} labelled fine."] if truth else []


def _by_own_scores(truth: Mapping[str, bool], tasks: Mapping[str, TaskReport]) -> dict[str, float | None]:
    return _by_doubt(truth, {key: -score for key in truth if (score := lowest_score(tasks[key])) is not None})


def _by_failure_rate(truth: Mapping[str, bool], tasks: Mapping[str, TaskReport]) -> dict[str, float | None] | None:
    rates = {key: 1 - runs.passes / runs.trials for key in truth if (runs := tasks[key].runs) and runs.trials}
    return _by_doubt(truth, rates) if rates else None


def _by_doubt(truth: Mapping[str, bool], doubts: Mapping[str, float]) -> dict[str, float | None]:
    sides = ([doubt for key, doubt in doubts.items() if truth[key] is side] for side in (True, False))
    return {"auroc": stats.auroc(*sides), **stats.correlations(list(doubts.values()), [truth[key] for key in doubts])}


def _by_flag(truth: Mapping[str, bool], tasks: Mapping[str, TaskReport]) -> dict[str, Any]:
    risks, flags = [tasks[key].risk for key in truth], [tasks[key].flagged for key in truth]
    broken = list(truth.values())
    hits = sum(flag and is_broken for flag, is_broken in zip(flags, broken, strict=True))
    (precision, precision_interval), (recall, recall_interval) = (stats.share(hits, sum(of)) for of in (flags, broken))
    everything = (
        {"precision": fmean(broken), "recall": 1.0, "f1": 2 * sum(broken) / (sum(broken) + len(broken))}
        if any(broken)
        else {}
    )
    return {
        "auroc": stats.auroc(*([tasks[key].risk for key in truth if truth[key] is side] for side in (True, False))),
        **stats.correlations(risks, broken),
        "precision": precision,
        "precision_interval": precision_interval,
        "recall": recall,
        "recall_interval": recall_interval,
        "f1": round(2 * hits / (sum(flags) + sum(broken)), 4) if any(broken) else None,
        "cohen_kappa": stats.cohen_kappa(flags, broken),
        "flag_everything": {name: round(value, 4) for name, value in everything.items()},
    }


def _mean_score(labels: Sequence[Label], metric: str) -> float | None:
    scores = [label.scores[metric] for label in labels if metric in label.scores]
    return fmean(scores) if scores else None


def _by_score(metric: str, labelled: Mapping[str, list[Label]], tasks: Mapping[str, TaskReport]) -> dict[str, Any]:
    given = {key: mean for key, labels in labelled.items() if (mean := _mean_score(labels, metric)) is not None}
    judged = {key: score for key in given if (score := tasks[key].scores.get(metric)) is not None}
    counts = {"tasks": len(judged), "not_assessed": len(given) - len(judged), "varied": len(set(given.values())) > 1}
    theirs = [given[key] for key in judged]
    figures = stats.correlations(list(judged.values()), theirs)
    return {**counts, **figures, "lacking": too_few_scores(theirs)} if given else {}


def _among_raters(labelled: Mapping[str, list[Label]]) -> dict[str, Any]:
    """The mean over pairs of raters, each pair on the tasks that both labelled."""
    shared: dict[tuple[str, str], list[tuple[Label, Label]]] = defaultdict(list)
    for labels in labelled.values():
        for a, b in combinations(sorted(labels, key=lambda label: label.rater), 2):
            if a.rater != b.rater:  # unnamed reviewers cannot be followed from task to task
                shared[a.rater, b.rater].append((a, b))
    found: dict[str, list[float | None]] = defaultdict(list)
    for both in shared.values():
        flags = [(a.broken, b.broken) for a, b in both if a.broken is not None and b.broken is not None]
        found["cohen_kappa"].append(stats.cohen_kappa([a for a, _ in flags], [b for _, b in flags]))
        for metric in TASK_METRICS:
            scores = [
                (a.scores[metric], b.scores[metric]) for a, b in both if metric in a.scores and metric in b.scores
            ]
            found[f"{metric}_kendall_tau"].append(
                stats.correlations([a for a, _ in scores], [b for _, b in scores])["kendall_tau"]
            )
    means = {
        name: round(fmean(known), 4)
        for name, values in found.items()
        if (known := [v for v in values if v is not None])
    }
    return {"count": len({label.rater for labels in labelled.values() for label in labels}), **means}


def _disagreements(
    truth: Mapping[str, bool], labelled: Mapping[str, list[Label]], tasks: Mapping[str, TaskReport]
) -> list[dict[str, Any]]:
    rows = []
    for key, labels in labelled.items():
        task = tasks[key]
        gaps = []
        if key in truth and truth[key] != task.flagged:
            gaps.append((abs(truth[key] - task.risk), labels[0].group or ("broken" if truth[key] else "fine")))
        for metric in ("fit", "policy"):
            theirs, ours = _mean_score(labels, metric), task.scores.get(metric)
            if theirs is not None and ours is not None and abs(theirs - ours) > 2:
                gaps.append((abs(theirs - ours) / 9, f"{metric} {theirs:g}, judged {ours:g}"))
        if gaps:
            finding = next((f.check for f in task.findings if f.severity != "note"), "none")
            rows.append((max(gaps)[0], {"task_id": key, "label": max(gaps)[1], "risk": task.risk, "finding": finding}))
    return [row for _, row in sorted(rows, key=lambda entry: -entry[0])]


def _plot(truth: Mapping[str, bool], tasks: Mapping[str, TaskReport], by_metric: Mapping[str, Any]) -> Plot:
    if len(set(truth.values())) < 2:
        taus = [row["kendall_tau"] for row in by_metric.values()]
        return Plot("bars", "", "Kendall τ-b", [Series("τ-b", list(by_metric), taus)])
    fine, broken = ([tasks[key].risk for key in truth if truth[key] is side] for side in (False, True))
    cuts = [2.0, *sorted({*fine, *broken}, reverse=True)]
    x, y = ([fmean(risk >= cut for risk in risks) for cut in cuts] for risks in (fine, broken))
    curves = [Series("risk", x, [*y]), Series("chance", [0, 1], [0, 1])]
    return Plot(
        "lines",
        "share of fine tasks above a threshold",
        "share of broken tasks above it",
        curves,
        "How well risk separates broken tasks from fine ones",
    )
