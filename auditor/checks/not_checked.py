from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.benchmark import Citation, Finding, Task
from auditor.benchmark.values import count, listing
from auditor.checks.case import Check, Context
from auditor.evidence.text import clip
from auditor.sources import format_named

LANGUAGE = "language"
"""The subject of the finding that says which checks could not read which scenarios."""


def inspect(context: Context) -> Iterator[tuple[None, Finding]]:
    tasks = context.benchmark.tasks
    if tasks and format_named(tasks[0].format).grades_prose:
        finding = CHECK.finding(
            0,
            "none",
            "A model grades these tasks against prose. Code cannot tell whether it answers the request, is true, "
            "or will stay true.",
            advice="Have a model read the tasks with --judge.",
            subject="prose",
        )
        yield None, finding
    elif not context.benchmark.database and not any(task.initial.data for task in tasks):
        finding = CHECK.finding(
            0,
            "none",
            "There is no database, so no id, owner or value was checked against records.",
            advice="If the benchmark has one, put it beside the tasks as db.json, db.toml, db.sqlite or db/*.csv.",
            subject="database",
        )
        yield None, finding
    if scripted := [case.task for case in context.cases if case.task.initial.calls and case.changes is None]:
        finding = CHECK.finding(
            0,
            "none",
            f"Set-up calls make the starting state of {count(len(scripted), 'task')}. It cannot be known without "
            "replay, so the checks accept any id or value that those calls might create.",
            advice="Run the calls on the benchmark's own tools with --replay.",
            subject="set-up",
            evidence=[Citation(source="task", at="set-up call 1", text=clip(str(scripted[0].initial.calls[0])))],
            tasks=[task.id for task in scripted],
        )
        yield None, finding
    if blank := [task for task in tasks if task.criteria.unread]:
        columns = Counter(column for task in blank for column in task.criteria.unread)
        finding = CHECK.finding(
            0,
            "none",
            f"Not assessed: {count(len(blank), 'task')} with a blank outcome, which may be graded by columns that "
            f"were not read: {listing([column for column, _ in columns.most_common()], 4)}.",
            advice="If one holds calls or statements, name it with --column. Write [] where nothing is expected.",
            subject="outcome",
            tasks=[task.id for task in blank],
        )
        yield None, finding
    if untried := {
        t.id: t.criteria.answer.scorer for t in tasks if t.criteria.answer and not t.criteria.answer.is_computed
    }:
        finding = CHECK.finding(
            0,
            "none",
            f"Code cannot apply the scorer {next(iter(untried.values()))}, so no reply was tried on it in "
            f"{count(len(untried), 'task')}.",
            advice="Have a model read the targets with --judge, and give the recorded scores with --runs.",
            subject="scorer",
            tasks=untried,
        )
        yield None, finding


def unread(tasks: Sequence[Task], checks: Sequence[Check]) -> Iterator[Finding]:
    """What the checks that read English left out of tasks that are not. Each citation is one check: `at` is its id."""
    readers = [check for check in checks if check.reads_english]
    if readers and tasks:
        yield CHECK.finding(
            0,
            "none",
            f"The scenario is not plainly English in {count(len(tasks), 'task')}, so the parts of these checks that "
            f"read English did not run: {', '.join(check.id for check in readers)}.",
            advice="Have a model read the scenarios with --judge. Ids, emails, numbers and quoted text were traced.",
            subject=LANGUAGE,
            evidence=[Citation(source="computed", at=c.id, text=f"Not looked for: {c.reads_english}") for c in readers],
            tasks=[task.id for task in tasks],
        )


CHECK = Check(
    "not-checked",
    "What the checks could not see: a database, the result of set-up calls, or a scenario's language",
    on_set=inspect,
)
