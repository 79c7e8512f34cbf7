"""The report on one screen."""

import shlex
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from auditor.benchmark import Finding
from auditor.benchmark.values import count, listing
from auditor.report.console import STYLES, cited, one_line, styled, table
from auditor.report.figures import figure_line, policy_line
from auditor.report.model import Report, TaskReport
from auditor.report.scope import all_clear, next_lines, scope_lines

_SCREEN = 24
_TALLEST = 45
_REASON_LINES = 3
_MOST_GAPS = 2
_FORMS = {"fit": ".2f", "policy": ".2f", "complexity": ".1f", "coverage": ".0%", "clarity": ".2f"}

Cause = tuple[Finding, list[TaskReport]]
Groups = dict[tuple[str, str], list[str]]


def print_summary(report: Report, out: Console, options: Sequence[str] = (), lacks_judge: bool = False) -> None:
    """`options` are the words that `audit show` needs in order to find the same, but for a judge that they lack."""
    width = out.width
    head, foot = list(_head(report, width)), list(_foot(report, width, options, lacks_judge))
    # The last row of the screen is the shell's prompt, and a long reason or command wraps.
    wrapped = sum(max(line.cell_len - 1, 0) // width for line in (*head, *foot))
    room = min(max(out.height, _SCREEN), _TALLEST) - 1 - len(head) - len(foot) - wrapped
    causes = _causes(report)
    lines: list[Text] = []
    rest = _others(report, [])
    for shown, cause in enumerate(causes, 1):
        entry, after = _entry(*cause, width), _others(report, causes[:shown])
        if lines and len(lines) + len(entry) + len(_by_severity(after, width)) > room:
            break
        lines, rest = lines + entry, after
    by_check = [Text(), *_by_check(rest, width)] if lines and rest else _by_check(rest, width)
    lines += by_check if len(lines) + len(by_check) <= room else _by_severity(rest, width)
    for line in (*head, *(lines or [Text(_nothing_found(report))]), *foot):
        out.print(line, soft_wrap=True)


def _nothing_found(report: Report) -> str:
    if report.scope and report.scope.unassessed:
        return f"{all_clear(report, 'errors or warnings').capitalize()}."
    return "No errors or warnings."


def _fitted(names: Sequence[str], width: int) -> str:
    """As many whole names as there is room for, and the number of the others. Half an id reads as another id."""
    options = (listing(names, most) for most in range(min(len(names), width), 0, -1))
    return next((text for text in options if cell_len(text) <= width), "")


def _head(report: Report, width: int) -> Iterator[Text]:
    summary, policy = report.summary, report.policy
    judges = ", ".join([name for name in report.judges if name != "local"] or report.judges)
    pack = f"rules: {policy.rule_pack}" if policy.rule_pack else "no rule pack"
    about = f"  {count(summary.tasks, 'task')}, judge: {judges}, {pack}"
    yield one_line((_ending(report.source, max(width - cell_len(about), 20)), "bold"), about, width=width)
    yield figure_line(report, _FORMS)
    yield from _not_assessed(report, width)
    for reason in report.incomplete[:3]:
        yield one_line(("Incomplete: ", "bold red"), reason, width=_REASON_LINES * width)
    for gap in report.gaps[:_MOST_GAPS]:
        names = _fitted(gap.tasks, width - cell_len(f"Not checked: {gap.message}: "))
        yield one_line(("Not checked: ", "bold red"), gap.message, f": {names}" if names else "", width=width)
    if len(report.gaps) > _MOST_GAPS:
        yield one_line(
            f"{len(report.gaps) - _MOST_GAPS:,} more things were not checked; --all lists them.", width=width
        )
    yield one_line(
        (f"{summary.flagged:,} flagged", "bold"),
        "; ",
        (count(summary.errors, "error"), STYLES["error"] if summary.errors else ""),
        f", {count(summary.warnings, 'warning')}, {count(summary.notes, 'note')}",
        " (hidden). " if summary.notes else ". ",
        f"Doing nothing passes {summary.do_nothing:{'.1%' if 0 < summary.do_nothing < 0.01 else '.0%'}}.",
        width=width,
    )
    yield Text()


def _ending(text: str, width: int) -> str:
    """The end of a path, which tells more than its start."""
    return text if len(text) <= width else "…" + text[1 - max(width, 2) :]


def _not_assessed(report: Report, width: int) -> Iterator[Text]:
    """Each metric's gaps, with the commonest reason. Metrics with the same gaps share a line."""
    gaps = defaultdict(list)
    for metric in _FORMS:
        reasons = Counter(task.not_assessed[metric] for task in report.tasks if metric in task.not_assessed)
        for reason, tasks in reasons.most_common(1):
            share = f" ({tasks:,} of them)" if len(reasons) > 1 else ""
            gaps[f"{count(reasons.total(), 'task')}: {reason}{share}"].append(metric)
    for gap, names in gaps.items():
        yield one_line((f"{', '.join(names)} not assessed on {gap}", "dim"), width=width)


def _causes(report: Report) -> list[Cause]:
    """Each risky task's gravest finding. Tasks with the same cause share an entry."""
    causes: dict[tuple[str, str], Cause] = {}
    ranked = [task for task in report.by_risk() if task.risk and task.findings]
    for task in [task for task in ranked if task.flagged] or ranked:
        gravest = task.findings[0]
        causes.setdefault((gravest.fingerprint, gravest.message), (gravest, []))[1].append(task)
    return list(causes.values())


def _entry(finding: Finding, tasks: list[TaskReport], width: int) -> list[Text]:
    severity = (f"{finding.severity:<8}", STYLES[finding.severity])
    title = f"{finding.check}  risk {tasks[0].risk:.2f}  "
    ids = [task.id for task in tasks]
    label = _tasks(ids, width - 8 - len(title))
    lines = [one_line(severity, title, (label, "bold"), width=width)]
    if label == count(len(ids), "task") and (names := _fitted(ids, width - 2)):
        lines.append(one_line("  ", (names, "bold"), width=width))
    message = textwrap.wrap(finding.message, max(width - 2, 10), max_lines=2, placeholder=" …", break_on_hyphens=False)
    lines += (one_line("  ", line, width=width) for line in message)
    for citation in finding.evidence[:1]:
        # The value is the evidence, so a long path gives way to it.
        space = width - len(citation.source) - 5 - min(cell_len(citation.text), width // 2)
        lines.append(
            one_line("  ", *cited(citation.model_copy(update={"at": _ending(citation.at, space)})), width=width)
        )
    return lines


def _tasks(ids: Sequence[str], width: int) -> str:
    label = "task " if len(ids) == 1 else f"{len(ids):,} tasks: "
    names = _fitted(ids, width - len(label))
    return label + names if names else count(len(ids), "task")


def _others(report: Report, shown: list[Cause]) -> Groups:
    """The ids of the tasks with other errors and warnings, by severity and check."""
    seen = {id(task) for _, tasks in shown for task in tasks}
    groups: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for task in report.by_risk():
        for finding in task.findings[1:] if id(task) in seen else task.findings:
            groups[finding.severity, finding.check][id(task)] = task.id
    for finding in report.findings:
        groups.setdefault((finding.severity, finding.check), {})
    ordered = sorted(groups, key=lambda group: group[0])
    return {group: list(groups[group].values()) for group in ordered if group[0] != "note"}


def _by_check(groups: Groups, width: int) -> list[Text]:
    column = max((len(check) for _, check in groups), default=0) + 2
    return [
        one_line(
            (f"{severity:<8}", STYLES[severity]),
            check.ljust(column),
            _tasks(ids, width - 8 - column) if ids else "the set",
            width=width,
        )
        for (severity, check), ids in groups.items()
    ]


def _by_severity(groups: Groups, width: int) -> list[Text]:
    """The same in a line for each severity, when the screen is short of room."""
    checks = defaultdict(list)
    for (severity, check), ids in groups.items():
        checks[severity].append(f"{check} ({len(ids):,})" if ids else check)
    lines = [
        one_line((f"{severity:<8}", STYLES[severity]), "also ", _fitted(names, width - 13), width=width)
        for severity, names in checks.items()
    ]
    return lines


def _foot(report: Report, width: int, options: Sequence[str], lacks_judge: bool) -> Iterator[Text]:
    yield Text()
    if report.policy.items:
        yield from (one_line(line, width=width) for line in textwrap.wrap(policy_line(report), max(width, 20)))
    yield from (one_line(line, width=width) for line in scope_lines(report))
    yield from (styled((line, "bold")) for line in next_lines(report))
    riskiest = report.by_risk()[0]
    if riskiest.findings:
        arguments = [report.source, riskiest.id]
        guard = ["--"] if any(argument.startswith("-") for argument in arguments) else []
        words = [*options, *guard, *arguments] if guard else [*arguments, *options]
        yield styled("Evidence: ", (shlex.join(["audit", "show", *words]).replace("\n", " "), "bold"))
        if lacks_judge:
            yield one_line("Add this run's judge options to see the judge's findings too.", width=width)


def print_details(report: Report, out: Console) -> None:
    """Every finding, notes too, and the gaps in the policy."""
    causes: dict[tuple[str, str, bool], tuple[Finding, list[str]]] = {}
    for task in report.by_risk():
        for finding in task.findings:
            causes.setdefault((finding.check, finding.message, finding.refuted), (finding, []))[1].append(task.id)
    out.print()
    for gap in report.gaps:
        out.print(styled(("Not checked: ", "bold red"), f"{gap} {gap.advice}"))
    for finding, ids in [*((finding, []) for finding in report.findings), *causes.values()]:
        where = f"task{'s' if len(ids) > 1 else ''} {listing(ids, 40)}" if ids else "the set"
        out.print(styled((finding.severity, STYLES[finding.severity]), f" {finding.check}, ", (where, "bold")))
        out.print(styled("  ", "Refuted by the grader: " * finding.refuted, finding.message), soft_wrap=True)
    texts = {i.id: i.section if report.policy.by_document else " ".join(i.text.split()) for i in report.policy.items}
    for title, listed in (
        ("Policy items that no task exercises", report.policy.unexercised),
        ("Policy items that no rule decides", report.policy.without_rule),
    ):
        if listed:
            out.print(styled("\n", (title, "bold")))
            out.print(table(["", ""], ((item, texts[item]) for item in listed)))
