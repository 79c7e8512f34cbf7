"""What changed between two versions of a benchmark, and which findings came or went."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from auditor.benchmark import Benchmark, Finding, Part, Policy
from auditor.benchmark.finding import SEVERITIES, Severity
from auditor.benchmark.values import count
from auditor.benchmark.versions import change_between
from auditor.checks.case import Case
from auditor.release.edits import line_changes, task_edits, value_changes
from auditor.release.edits_beside import unfingerprinted_edits
from auditor.release.pairing import pair_tasks
from auditor.release.rechecked import Recheck, common_judges, is_unreadable
from auditor.report.model import Report, TaskReport
from auditor.report.scope import read_by_model


@dataclass(frozen=True)
class Version:
    report: Report
    cases: Sequence[Case] = ()
    """A saved report has none, and so no words or records to compare."""


class ChangedTask(BaseModel):
    id: str
    kind: str
    """`outcome`, `wording`, `reads`, `grading`, `tools` or `reference` (not graded); `unknown` for a saved report."""
    edits: dict[str, list[str]] = {}


class TaskChanges(BaseModel):
    added: list[str]
    removed: list[str]
    changed: list[ChangedTask] = []
    renumbered: dict[str, str] = {}
    unchanged: int = 0


class Entry(BaseModel):
    task: str | None
    severity: Severity
    check: str
    message: str
    fingerprint: str
    task_removed: bool = False
    reason: str | None = None
    """Why it was not checked again."""


class FindingChanges(BaseModel):
    fixed: list[Entry] = []
    introduced: list[Entry] = []
    remaining: list[Entry] = []
    unchecked: list[Entry] = []
    """Gone, but not looked for again."""


class MetricChange(BaseModel):
    judge: str
    metric: str
    old: float | None
    new: float | None
    change: float | None
    estimate: bool = False


class Diff(BaseModel):
    old: str
    new: str
    tasks: TaskChanges
    findings: FindingChanges
    metrics: list[MetricChange]
    shared_changes: dict[str, list[str]]
    """To what every task depends on: the policy, the databases and the tools."""
    comparable: bool
    """Whether agents' scores on the two versions are."""
    reasons: list[str]
    not_compared: list[str]
    incomplete: list[str]
    gaps: list[str] = []
    """What the new version's audit should have had, and lacked."""
    unjudged: list[str] = []
    """The tasks with an edited outcome or scenario that no model has read."""


def compare(old: Version, new: Version) -> Diff:
    before, after = old.report, new.report
    pairs = pair_tasks(before.tasks, after.tasks)
    tasks, shared = _task_changes(old, new, pairs), _shared_changes(old, new)
    changed = sum(task.kind != "reference" for task in tasks.changed)
    moved = {"added": len(tasks.added), "removed": len(tasks.removed), "changed": changed}
    reasons = [f"the {part} changed" for part in shared]
    reasons += [f"{count(number, 'task')} {what}" for what, number in moved.items() if number]
    return Diff(
        old=before.source,
        new=after.source,
        tasks=tasks,
        findings=_finding_changes(before, after, pairs),
        metrics=list(_metric_changes(before, after)),
        shared_changes=shared,
        comparable=not reasons,
        reasons=reasons,
        not_compared=list(_not_compared(old, new)),
        incomplete=list(dict.fromkeys(before.incomplete + after.incomplete)),
        gaps=[str(gap) for gap in after.gaps],
        unjudged=_unjudged(tasks, after),
    )


def _unjudged(tasks: TaskChanges, after: Report) -> list[str]:
    read = {task.id for task in after.tasks if read_by_model(task)}
    return [task.id for task in tasks.changed if task.kind in ("outcome", "wording", "unknown") and task.id not in read]


def _task_changes(old: Version, new: Version, pairs: dict[int, int]) -> TaskChanges:
    kept = set(pairs.values())
    changes = TaskChanges(
        added=[task.id for place, task in enumerate(new.report.tasks) if place not in kept],
        removed=[task.id for place, task in enumerate(old.report.tasks) if place not in pairs],
    )
    for a, b in pairs.items():
        was, now = old.report.tasks[a], new.report.tasks[b]
        change = _change(was, now, (old.cases[a], new.cases[b]) if old.cases and new.cases else None)
        if change:
            changes.changed.append(change)
        else:
            changes.unchanged += 1
            if was.id != now.id:
                changes.renumbered[was.id] = now.id
    return changes


def _change(was: TaskReport, now: TaskReport, cases: tuple[Case, Case] | None) -> ChangedTask | None:
    is_same = was.fingerprint == now.fingerprint
    regraded = {was.has_target, now.has_target} == {True, False}
    if cases is None:
        return None if is_same and not regraded else ChangedTask(id=now.id, kind="grading" if is_same else "unknown")
    old, new = cases
    edits = unfingerprinted_edits(old.task, new.task, old.context.benchmark.tools.keys() | new.context.benchmark.tools)
    if regraded or not is_same:
        edits = task_edits(old.task, new.task) | edits
    elif not edits:
        return None
    if edits.keys() == {"reference"}:
        return ChangedTask(id=now.id, kind="reference", edits=edits)
    if edits and edits.keys() <= {"functions", "tools", "reference"}:
        return ChangedTask(id=now.id, kind="tools", edits=edits)
    # Where the calls themselves are graded, a lookup is as much the outcome as a write.
    grades_calls = all(case.task.criteria.grades(Part.CALLS) for case in cases)
    change = change_between(old.task, new.task, lambda call: grades_calls or new.context.usage.writes(call))
    return ChangedTask(id=now.id, kind="grading" if change == "untouched" else change, edits=edits)


def _policy_lines(policy: Policy) -> list[str]:
    return "\n".join([policy.text, *(document.text for document in policy.documents.values())]).splitlines()


def _tools(benchmark: Benchmark, with_code: bool) -> dict[str, dict[str, object]]:
    tools = {**benchmark.tools, **{f"user: {name}": tool for name, tool in benchmark.user_tools.items() if with_code}}
    fields = ("name", "description", "schema", *(("writes", "hidden") if with_code else ()))
    return {name: {f: getattr(t, f) for f in fields} for name, t in tools.items() if with_code or not t.from_code}


def _shared_changes(old: Version, new: Version) -> dict[str, list[str]]:
    if not (old.cases and new.cases):
        was, now = ([item.text for item in version.report.policy.items] for version in (old, new))
        changes = {"policy": line_changes(was, now)}
    else:
        before: Benchmark = old.cases[0].context.benchmark
        after: Benchmark = new.cases[0].context.benchmark
        # Code that only one version came with is no change to the tools.
        with_code = all(b.code and not b.code.unreadable for b in (before, after))
        old_tools, new_tools = (_tools(b, with_code) for b in (before, after))
        changes = {
            "policy": line_changes(_policy_lines(before.policy), _policy_lines(after.policy)),
            "database": list(value_changes(before.database, after.database)),
            "user database": list(value_changes(before.user_database, after.user_database)),
            "tools": list(value_changes(old_tools, new_tools)),
        }
    return {part: lines for part, lines in changes.items() if lines}


def _gravities(findings: Sequence[Finding]) -> dict[str, int]:
    return {f.fingerprint: SEVERITIES.index(f.severity) for f in reversed(findings) if f.severity != "note"}


def _finding_changes(before: Report, after: Report, pairs: dict[int, int]) -> FindingChanges:
    recheck = Recheck(before, after)
    changes = FindingChanges()

    def entry(task: TaskReport | None, finding: Finding, reason: str | None = None, removed: bool = False) -> Entry:
        fields = finding.model_dump(include=set(Entry.model_fields))
        return Entry(task=task.id if task else None, task_removed=removed, reason=reason, **fields)

    def sort(
        earlier: TaskReport | None, task: TaskReport | None, old: Sequence[Finding], new: Sequence[Finding]
    ) -> None:
        was, now = _gravities(old), _gravities(new)
        for finding in old:
            if finding.severity != "note" and finding.fingerprint not in now:
                reason = recheck.why_not(finding, earlier, task)
                (changes.unchecked if reason else changes.fixed).append(entry(task, finding, reason))
        for finding in new:
            if finding.severity != "note" and finding.witness in recheck.witnesses:
                # As in the gate, a finding that has become graver is new.
                known = was.get(finding.fingerprint, len(SEVERITIES)) <= SEVERITIES.index(finding.severity)
                (changes.remaining if known else changes.introduced).append(entry(task, finding))

    paired = {b: before.tasks[a] for a, b in pairs.items()}
    for place, task in enumerate(after.tasks):
        earlier = paired.get(place)
        sort(earlier, task, earlier.findings if earlier else (), task.findings)
    sort(None, None, before.findings, after.findings)
    # An entry that cannot be read may have lost its id, and be the very task that seems removed.
    nameless = any(is_unreadable(task) for place, task in enumerate(after.tasks) if place not in paired)
    gone, reason = (
        (changes.unchecked, "a task cannot be read, and may be this one") if nameless else (changes.fixed, None)
    )
    for place, task in enumerate(before.tasks):
        if place not in pairs:
            gone += (entry(task, f, reason, removed=True) for f in task.findings if f.severity != "note")
    return changes


def _metric_changes(before: Report, after: Report) -> Iterator[MetricChange]:
    for judge in common_judges(before, after):
        for metric, was in before.by_judge[judge].items():
            if metric.endswith("coverage") and before.policy.coverage_k != after.policy.coverage_k:
                continue
            now = after.by_judge[judge].get(metric)
            change = None if was is None or now is None else round(now - was, 3)
            estimate = any(metric in report.estimates.get(judge, ()) for report in (before, after))
            yield MetricChange(judge=judge, metric=metric, estimate=estimate, old=was, new=now, change=change)


def _not_compared(old: Version, new: Version) -> Iterator[str]:
    before, after = old.report, new.report
    if judges := sorted({*before.judges, *after.judges} - set(common_judges(before, after))):
        yield f"{', '.join(judges)}, for want of the same judge and prompts on both sides"
    if before.policy.coverage_k != after.policy.coverage_k:
        yield "coverage, which was counted with another --coverage-k"
    if not (old.cases and new.cases):
        yield "the databases and the tools, which a saved report does not hold"
