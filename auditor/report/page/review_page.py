"""The review page: a report with each task's text and records."""

import json
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from auditor.benchmark import Finding
from auditor.benchmark.task import Difference
from auditor.checks.case import Case
from auditor.evidence.digest import BUDGET, shown_records
from auditor.report.decisions_format import decisions_format
from auditor.report.gate_view import gate_lines
from auditor.report.model import DECISIONS_VERSION, Report, TaskReport
from auditor.report.page.comparison import comparison
from auditor.report.page.policy_data import policy_data
from auditor.report.page.shell import document
from auditor.report.page.whole_text import whole_text
from auditor.report.reference_view import reference_rows
from auditor.report.runs_view import runs_tab
from auditor.report.scope import next_lines, scope_lines
from auditor.report.terms import TERMS


@dataclass(frozen=True)
class Repairs:
    """What the page says of repairs."""

    by_task: Mapping[str, list[dict[str, Any]]] = field(default_factory=dict)
    """By the task's fingerprint."""
    untried: frozenset[str] = frozenset()
    """The fingerprints of the tasks for which none was looked for."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By its id, why a task is not mended."""
    absent: str | None = None
    """Why no task has any."""

    def of(self, task: TaskReport) -> dict[str, Any]:
        if task.fingerprint in self.by_task:
            return {"repairs": self.by_task[task.fingerprint]}
        if task.id in self.reasons:
            return {"no_repair": self.reasons[task.id]}
        return {"untried": True} if task.fingerprint in self.untried else {}


_NO_REPAIRS = Repairs(absent="This page was made without repairs. audit fix SOURCE --out DIR writes one with them.")


class _Shared(dict[str, int]):
    """Values by their place in one list: thousands of tasks repeat the same records, scenarios and findings."""

    def __call__(self, value: Any) -> int:
        return self.setdefault(json.dumps(value, ensure_ascii=False), len(self))


def _finding(finding: Finding, case: Case | None = None, differences: Sequence[Difference] = ()) -> dict[str, Any]:
    tried = comparison(finding.counterexample, case) if finding.counterexample else None
    entry = finding.model_dump(mode="json", exclude={"counterexample"})
    for citation, shown in zip(finding.evidence, entry["evidence"], strict=True):
        if case and (whole := whole_text(citation, case, differences)):
            shown["whole"] = whole
    return entry | {"tried": tried}


def _task(
    task: TaskReport, case: Case, differences: Sequence[Difference], shared: _Shared, is_alone: bool
) -> dict[str, Any]:
    """A task that `is_alone` in its page has all its records, and its reference's results in full."""
    budget = sys.maxsize if is_alone else BUDGET
    criteria, initial = case.task.criteria, case.task.initial
    records, left_out = ([], 0) if case.task.malformed else shown_records(case.evidence, budget)
    acted_on = set() if case.task.malformed else {r.root for call in case.evidence.writes for r in call.records}
    own = case.offered if initial.functions else {}
    functions = [(f"function {n}", f"{name}: {tool.in_full}") for n, (name, tool) in enumerate(own.items(), 1)]
    entry = task.model_dump(mode="json", exclude={"findings", "items"}, exclude_defaults=True) | {
        "findings": [shared(_finding(finding, case, differences)) for finding in task.findings],
        "items": shared(task.items),
        "scenario": [shared(part) for part in (*case.task.scenario.parts.items(), *functions)],
        "outcome": [shared(line) for line in (*criteria.lines(), *(("set-up", str(call)) for call in initial.calls))],
        "graded": sorted(criteria.basis),
        "records": [shared([row.at, data, row in acted_on]) for row, data in records],
        "left_out": left_out,
    }
    if reference := reference_rows(case, whole=is_alone):
        entry["reference"] = [shared(row) for row in reference.items()]
    if task.runs and task.runs.conversations:
        entry["conversations"] = [
            one.model_dump(mode="json") | {"turns": [shared(turn) for turn in one.turns]}
            for one in task.runs.conversations
        ]
    case.release()
    return entry


def review_page(
    report: Report, cases: Sequence[Case], decisions: dict[str, Any] | None = None, repairs: Repairs = _NO_REPAIRS
) -> str:
    """`decisions` are those already on file, by task fingerprint. The page shows them and exports them again."""
    shared, differences = _Shared(), defaultdict(list)
    for difference in cases[0].context.benchmark.copy_differences:
        differences[difference.task].append(difference)
    data = report.model_dump(mode="json", exclude={"tasks", "runs", "gate"}) | {
        "tasks": [
            _task(task, case, differences[task.id], shared, len(cases) == 1) | repairs.of(task)
            for task, case in zip(report.tasks, cases, strict=True)
        ],
        "findings": [_finding(finding) for finding in report.findings],
        "repairs_absent": repairs.absent,
        "runs": runs_tab(report.runs, report.tasks) if report.runs else {},
        "policy_view": policy_data(report, cases[0].context.benchmark),
        "terms": TERMS,
        "scope_lines": scope_lines(report),
        "next_lines": next_lines(report),
        "gate_verdict": gate_lines(report)[0] if report.gate else None,
        "gaps": [str(gap) for gap in report.gaps],
        "decisions": decisions or {},
        "decisions_version": DECISIONS_VERSION,
        "decisions_format": decisions_format(),
    }
    data["shared"] = list(shared)
    scripts = (
        "dom.js",
        "entries.js",
        "store.js",
        "decisions.js",
        "sheet.js",
        "comparison.js",
        "conversations.js",
        "repairs.js",
        "task.js",
        "policy.js",
        "tabs.js",
        "header.js",
        "filters.js",
        "list.js",
        "pane.js",
        "bulk.js",
        "code_pages.js",
        "exchange.js",
        "keys.js",
        "app.js",
    )
    body = "<noscript>This page needs JavaScript.</noscript>"
    return document(f"Audit of {report.source}", body, data, scripts, ["proof.css", "review.css"])
