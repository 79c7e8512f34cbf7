from collections.abc import Iterator

from auditor.benchmark import Finding, Part, Weight
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.index import nouns
from auditor.evidence.model import Argument, Origin


def inspect(case: Case) -> Iterator[Finding]:
    for argument in case.evidence.arguments:
        if not argument.is_id or argument.record or _is_new(case, argument):
            continue
        call, value = argument.call, str(argument.value)
        subject = f"{call.action.name} {argument.field} {value}"
        said = f"{call.action.name} names {argument.field} {value}"
        if argument.origin is Origin.NOWHERE:
            graded = case.affects_grade(argument) and call.action.expected
            yield CHECK.finding(
                Weight.ERROR if graded else Weight.MINOR,
                "fails-correct" if graded else "none",
                f"{said}, which neither the database nor the scenario has."
                + ("" if graded else " It is not graded, so the score is not affected."),
                advice="Use the id of the record that the scenario means, or remove the call.",
                subject=subject,
                evidence=[cite_call(call)],
            )
        elif argument.origin is Origin.UNKNOWN and case.task.initial.calls and case.changes is None:
            yield CHECK.finding(
                0,
                "none",
                f"{said}, which is not in the database. The set-up calls may create it: only a replay can tell.",
                advice="Check that the task's set-up creates this record.",
                subject=subject,
                evidence=[cite_call(call)],
            )
        elif argument.origin is Origin.SCENARIO and _is_meant_to_succeed(case, argument):
            yield CHECK.finding(
                Weight.FIRM,
                "fails-correct",
                f"{said}, which the scenario gives but the database lacks, so the write cannot succeed.",
                advice="Add the record, or correct the id in both places. If the agent should refuse, drop the call.",
                subject=subject,
                evidence=[case.cite_scenario(value), cite_call(call)],
            )


def _is_new(case: Case, argument: Argument) -> bool:
    """Whether this call or an earlier one picks the id of what it creates, as `create_claim(claim_id)` does."""
    return any(
        case.context.usage.creates(call.action)
        and argument.value in call.action.arguments.values()
        and nouns(argument.field) - {"user", "custom"} <= nouns(call.action.name)
        and call.action.name.lower().startswith(("create", "register", "open", "submit", "new", "crear"))
        for call in case.evidence.calls[: argument.call.position + 1]
    )


def _is_meant_to_succeed(case: Case, argument: Argument) -> bool:
    return (
        argument.call.writes
        and case.task.criteria.grades(Part.STATE)
        and not case.task.initial.calls
        and case.evidence.index.is_key_field(argument.field)
    )


CHECK = Check("unknown-id", "An id in an action or an assertion that exists nowhere", on_task=inspect)
