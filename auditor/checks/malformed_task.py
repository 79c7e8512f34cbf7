import re
from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Rejection, Task, Weight
from auditor.benchmark.values import listing
from auditor.checks.case import Case, Check, Context
from auditor.sources import format_named

_MOST_CITED = 10


def inspect(context: Context) -> Iterator[tuple[Case, Finding]]:
    for case in context.cases:
        rejection = format_named(case.task.format).rejection(case.task)
        if case.task.malformed:
            yield case, _unreadable(case.task, case.task.malformed, rejection)
        elif rejection:
            yield case, _rejected(rejection)


def _unreadable(task: Task, reason: str, rejection: Rejection | None) -> Finding:
    place = f"{task.file.name}, " if task.file else ""
    return CHECK.finding(
        Weight.ERROR,
        "fails-correct",
        f"The task cannot be read: {reason}.{f' {rejection.consequence}.' if rejection else ''}",
        advice="Repair the entry. Nothing else about this task was checked.",
        subject=reason,
        evidence=[Citation(source="task", at=f"{place}entry {task.position + 1}", text=reason), *_cited(rejection)],
    )


def _rejected(rejection: Rejection) -> Finding:
    problems = [f"{place} ({cause})" for place, cause in rejection.causes.items()]
    fields = {re.sub(r"\[\d+\]", "", place) for place in rejection.causes}
    return CHECK.finding(
        Weight.ERROR,
        "fails-correct",
        f"{rejection.consequence}, because of {listing(problems, 3)}.",
        advice="Repair the entry. The rest of the task was audited as it was evidently meant.",
        subject=f"rejected: {', '.join(sorted(fields))}",
        evidence=_cited(rejection),
    )


def _cited(rejection: Rejection | None) -> list[Citation]:
    causes = rejection.causes.items() if rejection else ()
    return [Citation(source="task", at=place, text=cause) for place, cause in causes if place][:_MOST_CITED]


CHECK = Check("malformed-task", "A task that cannot be read, or that its benchmark refuses to load", on_set=inspect)
