"""The report as a comment on a pull request."""

from auditor.benchmark.values import count, listing
from auditor.evidence.text import clip
from auditor.report.counterexample import trial_sentence
from auditor.report.figures import LOCAL_LEGEND, marked
from auditor.report.findings_csv import citation_line
from auditor.report.gate_view import gate_lines
from auditor.report.markdown_text import inert
from auditor.report.model import Report
from auditor.report.scope import next_lines, scope_lines

# GitHub refuses a comment of more than 65,536 characters.
_MOST_CHARACTERS = 50_000
_MOST_ROWS = 40
_TILDE = r"\~"  # two bare ones strike out what is between them


def _opening(report: Report) -> list[str]:
    unassessed = report.scope.unassessed if report.scope else 0
    return [
        *(f"Incomplete: {reason}" for reason in report.incomplete),
        *(f"Not checked: {gap}" for gap in report.gaps),
        *[f"The outcome of {count(unassessed, 'task')} was not assessed."] * bool(unassessed),
        *scope_lines(report),
        *next_lines(report),
    ]


def as_markdown(report: Report) -> str:
    summary = report.summary
    metrics = ("fit", "policy", "complexity", "coverage")
    lines = [f"## Audit of {inert(report.source)}", ""]
    lines += [f"{inert(line)}\n" for line in (gate_lines(report) if report.gate else _opening(report))]
    lines += [f"| judge | {' | '.join(metrics)} |", "|---" * 5 + "|"]
    for judge, scores in report.by_judge.items():
        figures = (marked(scores.get(metric), metric in report.estimates.get(judge, ())) for metric in metrics)
        lines.append(f"| {inert(judge)} | {' | '.join(cell.replace('~', _TILDE) for cell in figures)} |")
    lines += ["", LOCAL_LEGEND.replace("~", _TILDE)]
    gaps = ", ".join(f"{metric} on {count(tasks, 'task')}" for metric, tasks in summary.not_assessed.items())
    lines += [
        "",
        f"{summary.flagged} of {count(summary.tasks, 'task')} flagged." + f" Not assessed: {gaps}." * bool(gaps),
        "",
    ]
    causes: dict[tuple[str, str, str], tuple[str, list[str]]] = {}
    for task, finding in report.listed():
        evidence = trial_sentence(finding) or "".join(map(citation_line, finding.evidence[:1]))
        key = finding.severity, finding.check, finding.message
        causes.setdefault(key, (evidence, []))[1].append(task.id if task else "the set")
    rows, room = [], _MOST_CHARACTERS
    for (severity, check, message), (evidence, ids) in list(causes.items())[:_MOST_ROWS]:
        cells = (listing(list(dict.fromkeys(ids))), severity, check, message, evidence)
        row = f"| {' | '.join(inert(clip(cell, 400)) for cell in cells)} |"
        rows += [row] if (room := room - len(row)) > 0 else []
    if rows:
        lines += ["| Tasks | Severity | Check | Finding | Evidence |", "|---" * 5 + "|", *rows]
    if len(rows) < len(causes):
        lines += ["", f"{len(causes) - len(rows):,} more are in the full report."]
    return "\n".join(lines).rstrip() + "\n"
