"""One row for each finding, and for each task or part that was not checked."""

from auditor.benchmark import Citation
from auditor.report.counterexample import trial_sentence
from auditor.report.model import Report, TaskReport
from auditor.sources.sheet import as_csv

_COLUMNS = ("task_id", "risk", "severity", "check", "effect", "message", "evidence", "advice", "counterexample")


def citation_line(citation: Citation) -> str:
    return f"{citation.source} {citation.at}".strip() + f": {citation.text}"


def _reasons(task: TaskReport) -> str:
    reasons = "; ".join(f"{metric}: {reason}" for metric, reason in task.not_assessed.items())
    return f"Its outcome was not assessed ({reasons})."


def findings_csv(report: Report) -> str:
    rows = [
        finding.model_dump(include=set(_COLUMNS))
        | {"task_id": task and task.id, "risk": task and task.risk}
        | {"evidence": "\n".join(map(citation_line, finding.evidence)), "counterexample": trial_sentence(finding)}
        for task, finding in report.listed()
    ]
    problems = {"incomplete": report.incomplete, "minimum": report.gate.unmet if report.gate else []}
    rows += [
        {"severity": "error", "check": kind, "message": text} for kind, texts in problems.items() for text in texts
    ]
    rows += [
        {"task_id": task, "severity": "error", "check": "incomplete", "message": gap.message, "advice": gap.advice}
        for gap in report.open_gaps()
        for task in gap.tasks or [""]
    ]
    rows += [
        {"task_id": task.id, "severity": "note", "check": "not-assessed", "message": _reasons(task)}
        for task in report.tasks
        if task.assessed is False
    ]
    return as_csv(rows, _COLUMNS)
