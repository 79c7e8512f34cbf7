"""One task in full: its findings, scenario, expected outcome and evidence."""

from typing import Any

from rich.console import Console

from auditor.benchmark import Finding
from auditor.benchmark.values import brief, listing
from auditor.checks.case import Case
from auditor.errors import dotted
from auditor.evidence.digest import record_lines
from auditor.report.console import STYLES, cited, indented, styled, table
from auditor.report.counterexample import trial_lines
from auditor.report.figures import LOCAL_LEGEND, is_local, marked, metric_name
from auditor.report.model import TaskReport
from auditor.report.reference_view import reference_rows


def task_details(case: Case) -> dict[str, Any]:
    """The task and its evidence as plain data."""
    task = case.task
    details: dict[str, Any] = {"scenario": task.scenario.parts, "outcome": dict(task.criteria.lines())}
    details |= {"reward_basis": sorted(task.criteria.basis), "user": None, "origins": [], "records": {}}
    if task.initial.functions:
        details["tools"] = {name: tool.in_full for name, tool in case.offered.items()}
    if reference := reference_rows(case):
        details["reference"] = reference
    if not task.malformed:
        evidence = case.evidence
        details["user"] = evidence.user.id if evidence.user else None
        details["records"] = dict(record_lines(evidence))
        details["origins"] = [
            {
                "call": a.call.label,
                "argument": a.name,
                "value": a.value,
                "origin": a.origin.value,
                "at": dotted(a.at),
            }
            for a in evidence.arguments
            if a.call.writes or case.affects_grade(a)
        ]
    return details


def print_finding(finding: Finding, out: Console) -> None:
    witnesses = [name for name in (finding.witness, *finding.confirmed_by) if name != "checks"]
    by = f", {'also ' * (finding.witness == 'checks')}seen by {', '.join(witnesses)}" if witnesses else ""
    by += ", rebutted" * finding.rebutted + ", refuted by the grader" * finding.refuted
    out.print(styled((finding.severity, STYLES[finding.severity]), f" {finding.check} ({finding.effect}){by}"))
    out.print(indented(styled((finding.message, "bold"))))
    for citation in finding.evidence:
        out.print(indented(styled(*cited(citation)), 4))
    if trial := trial_lines(finding):
        out.print(indented(styled(("tried: ", "cyan"), trial[0]), 4))
        for line in trial[1:]:
            out.print(indented(styled(line), 6))
    if finding.counterexample and (places := finding.counterexample.end_states):
        rows = [(place.at, place.expected, place.attempt) for place in places]
        out.print(indented(table(["End state", "Expected", "This attempt"], rows), 4))
    if finding.tasks:
        out.print(indented(styled(("see tasks: ", "cyan"), listing(finding.tasks, 20)), 4))
    if not finding.refuted:
        out.print(indented(styled(("Fix: ", "green"), finding.advice)))


def print_task(case: Case, task: TaskReport, out: Console) -> None:
    details = task_details(case)
    scores = "   ".join(
        f"{metric_name(metric, task.by_judge)} {marked(score, metric in task.estimates, 'g')}"
        for metric, score in task.scores.items()
    )
    state = f"  risk {task.risk:.2f}{', flagged' if task.flagged else ''}   {scores}"
    out.print(styled((f"Task {task.id}", "bold"), state))
    if is_local(task.by_judge):
        out.print(styled((LOCAL_LEGEND, "dim")))
    for metric, reason in task.not_assessed.items():
        out.print(styled((f"{metric} not assessed: {reason}", "dim")))
    for finding in task.findings:
        out.print()
        print_finding(finding, out)
    if not task.findings:
        out.print("\nNo findings.")
    whole = case.context.benchmark.policy
    policy = {item.id: item.section if whole.by_document else item.text for item in whole.items}
    origins = [
        (
            o["call"],
            f"{o['argument']} = {brief(o['value'])}",
            o["origin"] + (f": {o['at']}" if o["at"] else ""),
        )
        for o in details["origins"]
    ]
    sections: dict[str, list[Any]] = {
        "The judges' reasoning": list(task.reasoning.items()),
        **_runs(task),
        "Scenario": list(details["scenario"].items()),
        "Its tools": list(details.get("tools", {}).items()),
        f"Expected outcome (graded: {', '.join(details['reward_basis'])})": list(details["outcome"].items()),
        "Tools and reference (not graded)": list(details.get("reference", {}).items()),
        "What it changes, by replay": [(c,) for c in task.changes or ["nothing"] if task.changes is not None],
        "Where each graded value comes from": origins,
        f"Policy items that bear on it{' (estimate)' * bool(task.estimates)}": [
            (item, policy[item]) for item in task.items
        ],
    }
    for title, rows in sections.items():
        if rows:
            out.print(styled("\n", (title, "bold")))
            out.print(indented(table([""] * len(rows[0]), rows)))
    if details["records"]:
        out.print(styled("\n", ("Records" + (f" (user {details['user']})" if details["user"] else ""), "bold")))
        for place, text in details["records"].items():
            out.print(indented(styled((f"{place}: ", "cyan"), text)))


def _runs(task: TaskReport) -> dict[str, list[Any]]:
    if task.runs is None:
        return {}
    runs = task.runs
    instead = [(listing(other.runs), "\n".join(other.difference) or "the expected writes") for other in runs.instead]
    causes = [
        (c.run, c.cause, f'{c.explanation}\nturn {c.turn}: "{c.quote}"{"" if c.verified else " (unverified)"}')
        for c in runs.causes
    ]
    title = f"Runs: {runs.passes} of {runs.trials} trials pass" + (f" ({runs.sorted_as})" if runs.sorted_as else "")
    return {title: instead or [("", "No failed conversation to compare.")], "Why they failed": causes}
