from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.checks.case import Case, Check, cite_call


def inspect(case: Case) -> Iterator[Finding]:
    allowed, criteria = case.task.user_tools, case.task.criteria
    if allowed is None:
        return
    for call in case.evidence.calls[: len(criteria.actions)]:
        name = (call.action.wrapper or call.action).name
        if call.action.requestor != "user" or name in allowed:
            continue
        matters = case.is_graded(call) or (call.writes and criteria.grades(Part.ASSERTIONS))
        yield CHECK.finding(
            Weight.FIRM if matters else Weight.MINOR,
            "fails-correct" if matters else "none",
            f"The outcome has the user call {name}, which user_tools does not give them.",
            advice=f"Add {name} to the task's user_tools.",
            subject=name,
            evidence=[cite_call(call), Citation(source="task", at="user_tools", text=", ".join(allowed) or "empty")],
        )


CHECK = Check("withheld-tool", "The user must call a tool that the task does not give them", on_task=inspect)
