"""The part of `argument-shape` that tells a tool's name in the wrong number from another tool."""

from auditor.checks.case import Case
from auditor.evidence.model import Call


def in_other_number(case: Case, call: Call) -> str | None:
    """The tool that was meant, if this name only adds or drops its last letter.

    `get_loan(loan_id)` and `get_loans(member_id)` are two tools, as the ids that they take show.
    """
    usage, name = case.context.usage, call.action.name
    policy = case.context.gather.policy
    if policy.has_exactly(name):
        return None
    for other in sorted(usage.common_tools):
        if other[:-1] != name and name[:-1] != other:
            continue
        takes, passed = set(usage.tasks_passing[other]), set(call.action.arguments)
        takes_no_id = not call.records and not any(usage.takes_ids(other, argument) for argument in takes)
        if (passed and passed == takes) or (takes_no_id and policy.has_exactly(other)):
            return other
    return None
