"""An agent that works alone gets the ticket, and has no user to ask."""

from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Citation, Finding, Scenario, Weight
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.model import Origin
from auditor.evidence.text import clip

_UNREACHABLE = (Origin.NOWHERE, Origin.UNKNOWN, Origin.FREE_TEXT)


def inspect(case: Case) -> Iterator[Finding]:
    task = case.task
    if not task.ticket:
        return
    only_told = [
        argument
        for argument in case.evidence.arguments
        if argument.origin is Origin.SCENARIO
        and argument.call.position < len(task.criteria.actions)
        and not isinstance(argument.value, bool | None)
        and str(argument.value) not in task.ticket
        and case.affects_grade(argument)
    ]
    if not only_told:
        return
    # The ticket may spell the value otherwise, or lead to a record that has it.
    alone = case.context.gather(replace(task, scenario=Scenario({"ticket": task.ticket})))
    lost = {(one.call.position, one.path) for one in alone.arguments if one.origin in _UNREACHABLE}
    for argument in only_told:
        if (argument.call.position, argument.path) in lost:
            action = argument.call.action
            yield CHECK.finding(
                Weight.WEAK,
                "fails-correct",
                f"{action.name} is graded on {argument.name}={argument.value}, which the scenario gives and the ticket "
                "does not. An agent that works alone has only the ticket.",
                advice="Put the value in the ticket, or remove the ticket if the task needs a user.",
                subject=f"{action.name} {argument.field}",
                evidence=[
                    cite_call(argument.call),
                    Citation(source="task", at="ticket", text=clip(task.ticket, 600)),
                    case.cite_scenario(str(argument.value)),
                ],
            )


CHECK = Check("incomplete-ticket", "A graded value is in the scenario but not in the ticket", on_task=inspect)
