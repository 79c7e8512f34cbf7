"""An expected write that states only what is compared. An agent completes it; replay cannot."""

from auditor.benchmark import Action, Part
from auditor.benchmark.environment import Rehearsal
from auditor.checks.case import Case
from auditor.evidence.model import Call


def is_outline(case: Case, action: Action) -> bool:
    """Where the end state is graded, τ makes the call as it is written, so it must be whole."""
    tool = case.tool(action)
    if tool is None or action.compare_args is None or case.task.criteria.grades(Part.STATE):
        return False
    return bool(set(tool.schema.get("required", ())) - action.arguments.keys() - set(action.compare_args))


def first_outline(case: Case, rehearsal: Rehearsal) -> Call | None:
    """After it, the replayed state is not the one that a correct agent reaches, so a failure there proves nothing."""
    steps = zip(case.evidence.calls, rehearsal.replies, strict=False)
    return next((call for call, reply in steps if reply.error and call.writes and is_outline(case, call.action)), None)


def left_open(case: Case, outline: Call, rehearsal: Rehearsal) -> list[str]:
    """The names of the later writes and the assertions that exist and fail."""
    later = list(zip(case.evidence.calls, rehearsal.replies, strict=False))[outline.position + 1 :]
    writes = [call.action.name for call, reply in later if call.writes and reply.error and not reply.missing]
    checked = zip(case.task.criteria.assertions, rehearsal.assertions, strict=True)
    unmet = [one.name for one, reply in checked if reply.truth != one.expected and not reply.missing]
    return list(dict.fromkeys([*writes, *unmet]))
