"""Assemble the report from what the witnesses said."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median
from typing import Any

from auditor.benchmark import Finding, Part, Weight
from auditor.benchmark.values import count
from auditor.checks.case import Case, Context
from auditor.judges.local import NAME as LOCAL
from auditor.judges.verdict import MODEL_METRICS, Verdict
from auditor.report.counterexample import explained
from auditor.report.gaps import find_gaps
from auditor.report.merge import merge_findings, settle_refuted
from auditor.report.model import ItemReport, PolicyReport, Report, Scores, Summary, TaskReport
from auditor.report.panel import panel_report
from auditor.report.risk import risk
from auditor.witnesses.levels import Levels
from auditor.witnesses.witness import Testimony, gathered

_UNREADABLE = Verdict.none("the task cannot be read")
_UNREAD = Verdict.none("outcome unread")


def build_report(
    cases: Sequence[Case], testimonies: Sequence[Testimony], coverage_k: int, levels: Levels | None = None
) -> Report:
    # The share that an idle agent passes is a measurement, and stands even if its check is switched off.
    heard = gathered(testimonies)
    do_nothing = fmean(_passed_by_inaction(settle_refuted(heard.get(case, []))) for case in cases)
    testimonies = [testimony.at(levels or {}) for testimony in testimonies]
    context, findings = cases[0].context, gathered(testimonies)
    verdicts = {
        name: [given.get(case, _UNREAD if case.task.criteria.unread else _UNREADABLE) for case in cases]
        for testimony in testimonies
        for name, given in testimony.verdicts.items()
    }
    models = [name for name in verdicts if name != LOCAL] or [LOCAL]
    headline = [_median(group) for group in zip(*(verdicts[name] for name in models), strict=True)]
    tasks = [
        _task(
            case, findings.get(case, []), headline[n], {name: found[n] for name, found in verdicts.items()}, testimonies
        )
        for n, case in enumerate(cases)
    ]
    about_set = sorted(settle_refuted(findings.get(None, [])), key=lambda finding: finding.rank)
    items = len(context.benchmark.policy.items)
    flagged = [task.id for task in tasks if task.flagged]
    sections = _joined(testimony.section(flagged) for testimony in testimonies if testimony.section)
    return Report(
        source=context.benchmark.name,
        judges=list(verdicts),
        metrics=set_metrics(headline, items, coverage_k),
        by_judge={name: set_metrics(found, items, coverage_k) for name, found in verdicts.items()},
        assessed={name: _assessed(found) for name, found in verdicts.items()},
        estimates={name: metrics for name, found in verdicts.items() if (metrics := _estimates(found))},
        incomplete=[*_failures(verdicts), *(work for testimony in testimonies for work in testimony.incomplete)],
        gaps=find_gaps(cases, heard, levels or {}),
        panel=panel_report([task.id for task in tasks], {name: verdicts[name] for name in models}),
        check_levels=dict(levels or {}),
        summary=_summary(tasks, about_set, do_nothing),
        policy=_policy(context, headline, coverage_k),
        findings=about_set,
        tasks=tasks,
        **sections,
    )


def _joined(parts: Iterable[Mapping[str, object]]) -> dict[str, Any]:
    return {key: value for part in parts for key, value in part.items()}


def _failures(verdicts: Mapping[str, Sequence[Verdict]]) -> list[str]:
    return [
        f"{name}, {count(number, 'task')}: {reason}"
        for name, found in verdicts.items()
        for reason, number in Counter(verdict.failure for verdict in found if verdict.failure).most_common()
    ]


def _metrics_of(verdicts: Iterable[Verdict]) -> list[str]:
    named = {metric for verdict in verdicts for metric in (*verdict.scores, *verdict.not_assessed)}
    return [metric for metric in MODEL_METRICS if metric in named]


def _scores(verdict: Verdict) -> Scores:
    return {metric: verdict.scores.get(metric) for metric in _metrics_of([verdict])}


def _assessed(verdicts: Sequence[Verdict]) -> dict[str, int]:
    counts = {metric: sum(metric in v.scores for v in verdicts) for metric in _metrics_of(verdicts)}
    return counts | {"coverage": counts.get("complexity", 0)}


def _estimates(verdicts: Sequence[Verdict]) -> list[str]:
    metrics = sorted({metric for verdict in verdicts for metric in verdict.estimates})
    return [*metrics, "coverage"] if "complexity" in metrics else metrics


def set_metrics(verdicts: Sequence[Verdict], items: int, coverage_k: int) -> Scores:
    """The means of the scores that were given, and the share of the policy that the tasks cover."""
    metrics: Scores = {}
    for metric in _metrics_of(verdicts):
        scores = [verdict.scores[metric] for verdict in verdicts if metric in verdict.scores]
        metrics[metric] = round(fmean(scores), 3) if scores else None
    for name, basis, listed in (
        ("coverage", "complexity", Counter(item for verdict in verdicts for item in verdict.items)),
        (
            "challenge_coverage",
            "challenges",
            Counter(item for verdict in verdicts for item in verdict.challenged),
        ),
    ):
        if basis in metrics:
            covered = sum(tasks >= coverage_k for tasks in listed.values())
            metrics[name] = round(covered / items, 3) if items and metrics[basis] is not None else None
    return metrics


def _median(panel: Sequence[Verdict]) -> Verdict:
    """A panel's verdict: the median of each score, and the items that at least half of it lists."""
    if len(panel) == 1:
        return panel[0]
    given = {m: [verdict.scores[m] for verdict in panel if m in verdict.scores] for m in _metrics_of(panel)}

    def majority(lists: Iterable[tuple[str, ...]], metric: str) -> tuple[str, ...]:
        votes = Counter(item for items in lists for item in items)
        return tuple(item for item, number in votes.items() if 2 * number >= len(given.get(metric, ())))

    return Verdict(
        scores={metric: median(scores) for metric, scores in given.items() if scores},
        not_assessed={m: why for verdict in panel for m, why in verdict.not_assessed.items() if not given[m]},
        items=majority((verdict.items for verdict in panel), "complexity"),
        challenged=majority((verdict.challenged for verdict in panel), "challenges"),
    )


def _task(
    case: Case,
    findings: list[Finding],
    headline: Verdict,
    by_judge: dict[str, Verdict],
    testimonies: Sequence[Testimony],
) -> TaskReport:
    findings = settle_refuted([*findings, *(finding for verdict in by_judge.values() for finding in verdict.findings)])
    failure_rate = next((heard.failure_rates[case] for heard in testimonies if case in heard.failure_rates), None)
    rank = risk(findings, headline.scores if len(by_judge) > 1 else {}, failure_rate)
    return TaskReport(
        id=case.task.id,
        fingerprint=case.task.fingerprint,
        splits=list(case.task.splits),
        risk=rank,
        flagged=rank >= Weight.FLAG,
        assessed=_is_assessed(case, by_judge.values(), rank),
        has_target=case.task.criteria.grades(Part.STATE),
        scores=_scores(headline),
        not_assessed=headline.not_assessed | _joined(testimony.not_assessed.get(case, {}) for testimony in testimonies),
        by_judge={name: _scores(verdict) for name, verdict in by_judge.items()},
        estimates=list(headline.estimates),
        items=list(headline.items),
        challenged=list(headline.challenged),
        reasoning={name: verdict.reasoning for name, verdict in by_judge.items() if verdict.reasoning},
        findings=[
            explained(finding, case.task.criteria, case.context.usage.does_something)
            for finding in merge_findings(findings)
        ],
        **_joined(testimony.task_sections.get(case, {}) for testimony in testimonies),
    )


def _is_assessed(case: Case, verdicts: Iterable[Verdict], rank: float) -> bool:
    """Complexity does not count: it says nothing of whether the outcome is right."""
    scored = any(metric in verdict.scores for verdict in verdicts for metric in ("fit", "policy"))
    return not case.task.malformed and (scored or case.changes is not None or rank >= Weight.FLAG)


def _passed_by_inaction(findings: Sequence[Finding]) -> bool:
    return any(finding.check == "inaction-passes" and not finding.refuted for finding in findings)


def _summary(tasks: Sequence[TaskReport], about_set: Sequence[Finding], do_nothing: float) -> Summary:
    findings = [*about_set, *(finding for task in tasks for finding in task.findings)]
    severities = Counter(finding.severity for finding in findings)
    return Summary(
        tasks=len(tasks),
        flagged=sum(task.flagged for task in tasks),
        errors=severities["error"],
        warnings=severities["warning"],
        notes=severities["note"],
        do_nothing=round(do_nothing, 3),
        not_assessed=dict(Counter(metric for task in tasks for metric in task.not_assessed)),
    )


def _policy(context: Context, verdicts: Sequence[Verdict], coverage_k: int) -> PolicyReport:
    exercised = Counter(item for verdict in verdicts for item in verdict.items)
    estimated = Counter(item for verdict in verdicts for item in verdict.estimated_items)
    decided = context.rules.items if context.rules else {}
    items = [
        ItemReport(
            id=item.id,
            section=item.section,
            text=item.text,
            tasks=exercised[item.id],
            estimated_tasks=estimated[item.id],
            rules=[rule for rule, ids in decided.items() if item.id in ids],
        )
        for item in context.benchmark.policy.items
    ]
    judged = any("complexity" in verdict.scores for verdict in verdicts)
    return PolicyReport(
        rule_pack=context.rules.pack.name if context.rules else None,
        coverage_k=coverage_k,
        by_document=context.benchmark.policy.by_document,
        items=items,
        unexercised=[item.id for item in items if judged and not item.tasks],
        without_rule=[item.id for item in items if not item.rules],
    )
