"""One row for each finding."""

from auditor.benchmark import Citation
from auditor.report.counterexample import trial_sentence
from auditor.report.model import Report
from auditor.sources.sheet import as_csv

_COLUMNS = ("task_id", "risk", "severity", "check", "effect", "message", "evidence", "advice", "counterexample")


def citation_line(citation: Citation) -> str:
    return f"{citation.source} {citation.at}".strip() + f": {citation.text}"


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
    return as_csv(rows, _COLUMNS)
