"""A diff for reading: on one screen, and in full as a study."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from auditor.benchmark.values import count, listing
from auditor.release.diff import Diff, Entry
from auditor.report.console import STYLES, figure, one_line, styled
from auditor.report.figures import metric_name
from auditor.report.study import Headline, Study, Table
from auditor.report.terms import TERMS, metric_terms

_KINDS = {
    "outcome": "Outcome changed",
    "wording": "Reworded",
    "reads": "Lookups changed",
    "grading": "Grading changed",
    "tools": "Tools changed",
    "reference": "Reference changed (not graded)",
    "unknown": "Changed",
}
_SECTIONS = {
    "introduced": "Findings introduced",
    "fixed": "Findings fixed",
    "remaining": "Findings remaining",
    "unchecked": "Findings not checked again",
}
_MOST_CAUSES = 10
_MOST_EDITS = 8
_MOST_SHARED = 3
_GONE, _NEW = re.compile(r"\[-.*?-\]"), re.compile(r"\{\+.*?\+\}")


def _names(ids: Sequence[str]) -> str:
    """As many as fit on a line beside a label."""
    return listing(ids, max((most for most in range(1, 20) if len(listing(ids, most)) <= 50), default=1))


def _causes(entries: Sequence[Entry], by_message: bool = True) -> list[tuple[Entry, list[str]]]:
    """Errors first, each with the tasks that share it."""
    causes: dict[tuple[str, str, str], tuple[Entry, list[str]]] = {}
    for entry in sorted(entries, key=lambda entry: entry.severity):
        key = entry.severity, entry.check, (entry.message if by_message else "") + (entry.reason or "")
        name = "the set" if entry.task is None else entry.task + " (removed)" * entry.task_removed
        if name not in (names := causes.setdefault(key, (entry, []))[1]):
            names.append(name)
    return list(causes.values())


def _edits(diff: Diff) -> list[tuple[list[str], str, str]]:
    """Changed outcomes first. An edit that many tasks share, such as another reward basis, is listed once."""
    edits: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for task in sorted(diff.tasks.changed, key=lambda task: list(_KINDS).index(task.kind)):
        for part, lines in task.edits.items():
            for line in lines:
                edits[part, line][task.id] = None
    return [(list(ids), part, line) for (part, line), ids in edits.items()]


def _task_lists(diff: Diff) -> dict[str, list[str]]:
    tasks = diff.tasks
    return {
        "Added": tasks.added,
        "Removed": tasks.removed,
        "Renumbered": [f"{was} → {now}" for was, now in tasks.renumbered.items()],
        **{title: [task.id for task in tasks.changed if task.kind == kind] for kind, title in _KINDS.items()},
    }


def _task_lines(diff: Diff) -> list[str]:
    tasks = diff.tasks
    return [
        f"Tasks: {len(tasks.added):,} added, {len(tasks.removed):,} removed, {len(tasks.changed):,} changed, "
        f"{tasks.unchanged:,} unchanged.",
        *(f"{title}: {_names(ids)}." for title, ids in _task_lists(diff).items() if ids),
    ]


def _verdict_lines(diff: Diff) -> list[str]:
    verdict = "Agents' scores on the two versions are comparable."
    if not diff.comparable:
        verdict = f"Agents' scores on the two versions are not comparable: {'; '.join(diff.reasons)}."
        if diff.tasks.unchanged and not diff.shared_changes:
            verdict += f" Compare them on the {count(diff.tasks.unchanged, 'unchanged task')}."
    unjudged = (
        "Only a model judge can tell whether the outcome still serves the request after the edits to "
        f"{_names(diff.unjudged)}: add --judge PROVIDER/MODEL."
    )
    return [
        *(f"Not checked in the new version: {gap}" for gap in diff.gaps),
        *[unjudged] * bool(diff.unjudged),
        verdict,
        *(f"Not compared: {what}." for what in diff.not_compared),
    ]


def _findings_table(name: str, entries: Sequence[Entry]) -> Table:
    rows = [
        {"tasks": ", ".join(ids), "severity": entry.severity, "check": entry.check, "message": entry.message}
        | ({"reason": entry.reason} if entry.reason else {})
        for entry, ids in _causes(entries)
    ]
    return Table(name, _SECTIONS[name], rows)


def _changes_table(diff: Diff) -> Table:
    """The page shows it in parts, so that a wide edit to the database cannot bury the edits to tasks."""
    titled = [("Changes to tasks", ", ".join(ids), part, line) for ids, part, line in _edits(diff)]
    titled += [
        (f"Changes to the {part}", "all", part, line) for part, lines in diff.shared_changes.items() for line in lines
    ]
    rows = [{"tasks": ids, "part": part, "change": line} for _, ids, part, line in titled]
    meanings = {
        "change": "Red words that are struck out are gone, and green ones are new. … stands for unchanged words."
    }
    return Table("changes", "Changes", rows, meanings=meanings, part_titles=[title for title, *_ in titled])


def _metrics_table(diff: Diff) -> Table:
    terms = [term for row in diff.metrics for term in metric_terms([row.judge], row.metric) if term in TERMS]
    return Table("metrics", "Metrics", [dict(row) for row in diff.metrics], terms=["judge", *terms])


def _headline(diff: Diff, tally: str) -> Headline:
    details = [tally, *_verdict_lines(diff)]
    if introduced := diff.findings.introduced:
        return Headline(f"The new version introduces {count(len(introduced), 'finding')}.", details, "fail")
    if diff.incomplete or diff.gaps or diff.findings.unchecked or diff.unjudged:
        return Headline("No finding was introduced, but not everything was checked.", details, "undecided")
    return Headline("The new version introduces no finding.", details, "pass")


def diff_study(diff: Diff) -> Study:
    found = dict(diff.findings)
    introduced, fixed, remaining, unchecked = (_findings_table(name, found[name]) for name in _SECTIONS)
    counts = ", ".join(f"{len(found[name]):,} {name}" for name in _SECTIONS if found[name] or name != "unchecked")
    tally = f"Findings: {counts}."
    return Study(
        "diff",
        f"{diff.old} → {diff.new}",
        diff.model_dump(mode="json"),
        [*_task_lines(diff), tally, *_verdict_lines(diff)],
        [introduced, unchecked, fixed, _changes_table(diff), remaining, _metrics_table(diff)],
        incomplete=diff.incomplete,
        headline=_headline(diff, tally),
        terms=["finding", "comparable", "error", "warning"],
        lists=_task_lists(diff) | {"Edited, and read by no model": diff.unjudged},
    )


def _print_wrapped(text: Text, out: Console, first: int, rest: int) -> None:
    for number, line in enumerate(text.wrap(out, max(out.width - rest, 20))):
        line.rstrip()
        out.print(Text(" " * (rest if number else first)) + line, soft_wrap=True)


def _print_findings(name: str, entries: Sequence[Entry], out: Console) -> None:
    # What was there before and is still there is known already, so it gets a line for each check.
    causes = _causes(entries, by_message=name in ("introduced", "fixed"))
    out.print(styled("\n", (_SECTIONS[name], "bold"), f" ({len(entries):,})"))
    for entry, ids in causes[:_MOST_CAUSES]:
        severity = f"{entry.severity:<8}", STYLES[entry.severity]
        out.print(styled("  ", severity, f"{entry.check}: ", (_names(ids), "bold")), soft_wrap=True)
        if name == "introduced":
            _print_wrapped(styled(entry.message), out, first=10, rest=10)
        elif name != "remaining":
            out.print(one_line(" " * 10, (entry.reason or entry.message, "dim"), width=out.width))
    if rest := [task for _, ids in causes[_MOST_CAUSES:] for task in ids]:
        out.print(styled("  More in ", (_names(list(dict.fromkeys(rest))), "bold")), soft_wrap=True)


def _edit_line(ids: Sequence[str], part: str, line: str, width: int) -> Text:
    change = one_line(line, width=2 * width)
    change.highlight_regex(_GONE, "red")
    change.highlight_regex(_NEW, "green")
    return styled((listing(ids, 2), "bold"), (f" {part}: ", "cyan")) + change


def _print_changes(diff: Diff, out: Console) -> None:
    everything = sum(map(len, diff.shared_changes.values())) + len(edits := _edits(diff))
    shown = [(["all"], part, line) for part, lines in diff.shared_changes.items() for line in lines[:_MOST_SHARED]]
    shown += edits[:_MOST_EDITS]
    if shown:
        more = f" ({len(shown)} of {everything:,}; --out DIR writes them all)" * (len(shown) < everything)
        out.print(styled("\n", ("Changes", "bold"), more))
    for edit in shown:
        _print_wrapped(_edit_line(*edit, out.width), out, first=2, rest=4)


def print_diff(diff: Diff, out: Console) -> None:
    out.print(styled((f"{diff.old} → {diff.new}", "bold")))
    for reason in diff.incomplete:
        out.print(styled(("Incomplete: ", "bold red"), reason))
    for line in _task_lines(diff):
        out.print(styled(line))
    _print_changes(diff, out)
    # The findings come late, so that they are on the screen when the command ends.
    for name in _SECTIONS:
        if entries := getattr(diff.findings, name):
            _print_findings(name, entries, out)
    out.print()
    if not (diff.findings.fixed or diff.findings.introduced):
        out.print("No finding was fixed or introduced.")
    for judge in dict.fromkeys(row.judge for row in diff.metrics):
        figures = [
            f"{metric_name(row.metric, [judge])}{' (estimate)' * row.estimate} "
            + " → ".join(dict.fromkeys(map(figure, (row.old, row.new))))
            for row in diff.metrics
            if row.judge == judge
        ]
        out.print(styled((f"{judge}: ", "bold"), ", ".join(figures)))
    for line in _verdict_lines(diff):
        out.print(styled(line))
