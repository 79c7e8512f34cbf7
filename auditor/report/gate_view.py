"""The gate's verdict. It names what fails and nothing else."""

from rich.console import Console

from auditor.benchmark.values import count, listing
from auditor.checks.doubt import is_doubt
from auditor.report.console import styled
from auditor.report.model import Gate, Report
from auditor.report.scope import all_clear, next_lines, scope_lines
from auditor.report.task_view import print_finding

_IN_FULL = 20
_LEVELS = {"error": "error", "warning": "error or warning", "flagged": "error or flag"}


def gate_lines(report: Report) -> list[str]:
    """The verdict first, then what else bears on it."""
    gate = report.gate
    assert gate is not None
    if gate.failing:
        ids = list(dict.fromkeys(entry.task for entry in gate.failing if entry.task is not None))
        places = ["the set"] * any(entry.task is None for entry in gate.failing)
        places += [f"{count(len(ids), 'task')}: {listing(ids, 20)}"] * bool(ids)
        verdict = f"Failed: {count(len(gate.failing), 'finding')} in {' and '.join(places)}."
    elif report.incomplete:
        verdict = "Not passed: the audit is incomplete."
    elif gate.unmet:
        verdict = "Failed: a minimum is not met."
    elif gate.gaps:
        verdict = "Not passed: the audit lacked something that it should have had."
    else:
        new = "new " if gate.in_baseline or gate.dismissed else ""
        verdict = f"Passed: {all_clear(report, new + _LEVELS[gate.fail_on])}."
    excused = [f"{n} {why}" for n, why in ((gate.in_baseline, "in the baseline"), (gate.dismissed, "dismissed")) if n]
    return [
        verdict,
        *(f"Minimum: {problem}." for problem in gate.unmet),
        *(f"Incomplete: {reason}" for reason in report.incomplete),
        *_gap_lines(gate),
        *_doubt_lines(gate),
        *_reviewer_lines(gate),
        *(f"Doubted: {finding.message} {finding.advice}" for finding in report.findings if is_doubt(finding)),
        *[f"Findings not counted: {', '.join(excused)}."] * bool(excused),
        *[f"These tasks changed, so their dismissals lapsed: {listing(gate.lapsed, 20)}."] * bool(gate.lapsed),
        *scope_lines(report),
        # With a gap, the lines above have said what to do.
        *(() if gate.gaps else next_lines(report)),
    ]


def _gap_lines(gate: Gate) -> list[str]:
    remedies = {gap.kind: gap.advice for gap in gate.gaps}
    return [
        *(f"Not checked: {gap}" for gap in gate.gaps),
        *(f"Next: {advice} To pass without that: --accept {kind}" for kind, advice in remedies.items()),
        *(f"Not checked, and accepted: {gap}" for gap in gate.accepted),
    ]


def _doubt_lines(gate: Gate) -> list[str]:
    """The tasks that are flagged or confirmed, and that the verdict has not named."""
    failing = {entry.task for entry in gate.failing}
    flagged, confirmed = ([task for task in tasks if task not in failing] for tasks in (gate.flagged, gate.confirmed))
    lines = []
    if flagged:
        lines.append(f"Flagged for review, but not failing: {count(len(flagged), 'task')}.")
    if confirmed:
        tasks = f"{count(len(confirmed), 'task')} ({listing(confirmed, 10)})"
        lines.append(f"Confirmed broken by a reviewer, but not failing: {tasks}.")
    if lines and gate.fail_on != "flagged":
        lines[-1] += " --fail-on flagged fails on new ones."
    return lines


def _reviewer_lines(gate: Gate) -> list[str]:
    notes = {
        "Reviewers disagree on {}, and the confirmation counts: {}.": gate.disputed,
        "A reviewer took back their confirmation of {}: {}.": gate.withdrawn,
    }
    return [note.format(count(len(ids), "task"), listing(ids, 20)) for note, ids in notes.items() if ids]


def print_gate(report: Report, out: Console) -> None:
    assert report.gate is not None
    causes: dict[tuple[str, str], list[int]] = {}
    failing = report.gate.failing
    for place, entry in enumerate(failing):
        causes.setdefault((entry.finding.check, entry.finding.message), []).append(place)
    for places in list(causes.values())[:_IN_FULL]:
        tasks = list(dict.fromkeys(failing[place].task or "(the set)" for place in places))
        out.print(styled((f"Task{'s' * (len(tasks) > 1)} {listing(tasks, 20)}", "bold")))
        print_finding(failing[places[0]].finding, out)
        out.print()
    if len(causes) > _IN_FULL:
        out.print(f"{len(causes) - _IN_FULL:,} more; --format csv lists them all.\n")
    verdict, *rest = gate_lines(report)
    out.print(styled((verdict, "bold green" if report.gate.passed else "bold red")))
    for line in rest:
        out.print(styled(line), soft_wrap=line.startswith("Next"))
