from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.checks.case import Case, Check, cite_call


def inspect(case: Case) -> Iterator[Finding]:
    yield from _too_early(case)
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


def _too_early(case: Case) -> Iterator[Finding]:
    for call in case.evidence.calls:
        name, turn = call.action.name, call.action.turn
        if turn and (offered := case.task.held_back(turn).get(name)):
            yield CHECK.finding(
                Weight.ERROR,
                "fails-correct",
                f"Turn {turn} expects a call to {name}, which the agent is offered only from turn {offered}.",
                advice=f"Offer {name} from the start, or expect the call in turn {offered}.",
                subject=f"{name} held back",
                evidence=[Citation(source="task", at=f"turn {offered}", text=f"newly offers {name}"), cite_call(call)],
            )


CHECK = Check("withheld-tool", "The user or the agent must call a tool that they do not have", on_task=inspect)
