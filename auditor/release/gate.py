"""Whether an audited benchmark may be released."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

from auditor.benchmark import Finding, Weight
from auditor.benchmark.finding import SEVERITIES
from auditor.checks.doubt import is_doubt
from auditor.errors import AuditError, suggestion
from auditor.judges.verdict import MODEL_METRICS
from auditor.release.decisions import Decision, read_entries, standing
from auditor.release.pairing import pair_tasks
from auditor.report.model import REVIEWER, Gap, GapKind, Gate, Report, TaskFinding, TaskReport
from auditor.report.risk import risk

_METRICS = (*MODEL_METRICS, "coverage", "challenge_coverage")


def gate(
    report: Report,
    *,
    fail_on: Literal["error", "warning", "flagged"] = "error",
    baseline: Report | str | Path | None = None,
    decisions: Sequence[str | Path] | str | Path = (),
    minimums: Mapping[str, float] | None = None,
    accept: Sequence[str] | str = (),
) -> Gate:
    """Hold a report against the release rules, as `audit check` does. `accept` names the kinds of gap that may stay."""
    if fail_on not in ("error", "warning", "flagged"):
        raise AuditError(f"fail_on is 'error', 'warning' or 'flagged', not '{fail_on}'.")
    check_minimums(minimums or {})
    accept = [accept] if isinstance(accept, str) else accept
    check_accepted(accept)
    earlier = baseline if baseline is None or isinstance(baseline, Report) else Report.load(baseline)
    known = _known(report, earlier)
    entries = standing(read_entries([decisions] if isinstance(decisions, str | Path) else decisions))
    decided = [entry for entry in entries if isinstance(entry, Decision)]
    confirmed = {decision.fingerprint for decision in decided if decision.broken}
    disputed = {decision.fingerprint for decision in decided if not decision.broken} & confirmed
    withdrawn = {entry.fingerprint for entry in entries if entry.replaces_confirmation} - confirmed
    by_task = defaultdict(list)
    for decision in decided:
        by_task[decision.fingerprint].append(decision)

    failing: list[TaskFinding] = []
    old, dismissed = 0, 0
    for task in (*report.by_risk(), None):
        was, own = (known.get(id(task)), by_task[task.fingerprint]) if task else (None, [])
        by_flag = fail_on == "flagged" and task is not None and task.flagged
        levels = ("error", "warning") if fail_on == "warning" or by_flag else ("error",)
        counted = [finding for finding in (task or report).findings if finding.severity in levels]
        if fail_on == "flagged" and task is None:
            # Else a set would pass because most of its tasks are broken, and not only a few.
            counted += [finding for finding in report.findings if is_doubt(finding) and finding not in counted]
        before = was if task else earlier
        new = [finding for finding in counted if not _is_known(finding, before.findings if before else ())]
        left = [finding for finding in new if not is_dismissed(finding, own)]
        old, dismissed = old + len(counted) - len(new), dismissed + len(new) - len(left)
        # A flag that was accepted is not raised again by a finding too weak to flag the task.
        flag_accepted = (was is not None and was.flagged) or len(left) < len(new)
        if by_flag and flag_accepted and risk(left) < Weight.FLAG:
            left = []
        if fail_on == "flagged" and not left and not _known_broken(was, earlier):
            left = [_confirmation(decision) for decision in own if decision.broken][:1]
        failing += (TaskFinding(task=task.id if task else None, finding=finding) for finding in left)
    unmet = [problem for name, least in (minimums or {}).items() if (problem := _unmet(report, name, least))]
    lacking = [*report.gaps, *_lost_pack(report, earlier)]
    gaps = [gap for gap in lacking if gap.kind not in accept]
    return Gate(
        passed=not (failing or unmet or report.incomplete or gaps),
        fail_on=fail_on,
        failing=failing,
        unmet=unmet,
        in_baseline=old,
        dismissed=dismissed,
        lapsed=_lapsed(report, decided),
        gaps=gaps,
        accepted=[gap for gap in lacking if gap.kind in accept],
        flagged=[task.id for task in report.by_risk() if _stays_flagged(task, by_task[task.fingerprint])],
        confirmed=[task.id for task in report.tasks if task.fingerprint in confirmed],
        disputed=[task.id for task in report.tasks if task.fingerprint in disputed],
        withdrawn=[task.id for task in report.tasks if task.fingerprint in withdrawn],
    )


def check_accepted(kinds: Sequence[str]) -> None:
    for kind in kinds:
        if kind not in get_args(GapKind):
            raise AuditError(f"'{kind}' is nothing to accept. The kinds of gap are: {', '.join(get_args(GapKind))}.")


def check_minimums(minimums: Mapping[str, float]) -> None:
    for name, least in minimums.items():
        metric = name.rpartition(":")[2]
        if metric not in _METRICS:
            hint = suggestion(metric, _METRICS) or f" The metrics are: {', '.join(_METRICS)}."
            raise AuditError(f"'{metric}' is no metric.{hint}")
        if not math.isfinite(least):
            raise AuditError(f"The minimum {metric} must be a number, not {least}.")
        if metric.endswith("coverage") and least > 1:
            raise AuditError(f"The minimum {metric} is a share: write {least / 100:g}, not {least:g}.")


def _known(report: Report, baseline: Report | None) -> dict[int, TaskReport]:
    """The baseline's tasks, by the `id()` of the task that each has become.

    Tasks are paired one to one, so a new task inherits nothing from one whose id or text it takes.
    """
    if baseline is None:
        return {}
    pairs = pair_tasks(baseline.tasks, report.tasks).items()
    return {id(report.tasks[new]): baseline.tasks[old] for old, new in pairs}


def _is_known(finding: Finding, earlier: Sequence[Finding]) -> bool:
    """A finding that has become graver is new."""
    gravity = SEVERITIES.index(finding.severity)
    return any(f.fingerprint == finding.fingerprint and SEVERITIES.index(f.severity) <= gravity for f in earlier)


def _known_broken(task: TaskReport | None, baseline: Report | None) -> bool:
    """Whether the baseline has this task of its own flagged or confirmed."""
    confirmed = baseline.gate.confirmed if baseline and baseline.gate else ()
    return task is not None and (task.flagged or task.id in confirmed)


def _stays_flagged(task: TaskReport, decisions: Sequence[Decision]) -> bool:
    return task.flagged and not all(is_dismissed(f, decisions) for f in task.findings if f.severity != "note")


def _confirmation(decision: Decision) -> Finding:
    return Finding(
        check="confirmed",
        severity="warning",
        effect="none",
        message=f"{decision.rater or 'A reviewer'} confirmed this task as broken. {decision.reason}".strip(),
        advice="Repair the task; the confirmation lapses when it changes.",
        witness=REVIEWER,
    )


def _lost_pack(report: Report, baseline: Report | None) -> Iterator[Gap]:
    """Once every quote is gone, only the baseline remembers that there were rules."""
    has_policy = not any(gap.kind == "policy" for gap in report.gaps)
    if baseline and baseline.policy.rule_pack and not report.policy.rule_pack and has_policy:
        yield Gap(
            kind="stale-rule",
            message=f"The baseline was checked by the rule pack '{baseline.policy.rule_pack}', and now no pack applies",
            advice="Name a pack for the present policy with --rules, or make a new baseline.",
        )


def _lapsed(report: Report, decisions: Sequence[Decision]) -> list[str]:
    """The tasks that were dismissed, have changed, and have not been decided again."""
    present, decided = {task.fingerprint for task in report.tasks}, {decision.fingerprint for decision in decisions}
    gone = {decision.task_id for decision in decisions if not decision.broken and decision.fingerprint not in present}
    return [task.id for task in report.tasks if task.id in gone and task.fingerprint not in decided]


def is_dismissed(finding: Finding, decisions: Sequence[Decision]) -> bool:
    """Nobody confirmed the task, and somebody who saw this finding dismissed it."""
    covering = (not decision.findings or finding.fingerprint in decision.findings for decision in decisions)
    return not any(decision.broken for decision in decisions) and any(covering)


def _unmet(report: Report, name: str, least: float) -> str | None:
    """`name` is a metric, or `JUDGE:METRIC` to hold one judge's figure whoever else is asked."""
    judge, _, metric = name.rpartition(":")
    value = (report.by_judge.get(judge, {}) if judge else report.metrics).get(metric)
    if value is None:
        return f"{name} was not assessed, and must be at least {least:g}"
    return f"{name} is {value:g}, below the minimum of {least:g}" if value < least else None
