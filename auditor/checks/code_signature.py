"""The part of `argument-shape` that holds calls against the benchmark's own code."""

from collections.abc import Iterator
from dataclasses import dataclass

from auditor.benchmark import Action, Citation, Part
from auditor.checks.case import Case
from auditor.errors import suggestion
from auditor.evidence.model import Call


@dataclass(frozen=True)
class Mismatch:
    """Why a call is sure to raise."""

    problem: str
    evidence: Citation
    argument: str | None = None
    """None where the function itself is missing."""


def mismatches(case: Case, action: Action, is_tool: bool) -> Iterator[Mismatch]:
    """Assertions and set-up calls may use any function of a toolkit; an expected action only its tools."""
    code = case.context.benchmark.code
    if not code or not (toolkit := code.toolkits.get(action.requestor)):
        return
    known = {name: one for name, one in toolkit.functions.items() if one.is_tool or not is_tool}
    signature = known.get(action.name)
    if signature is None:
        if toolkit.complete:
            missing = "is not among the benchmark's tools" if is_tool else "is not in the benchmark's code"
            problem = f"{missing}.{suggestion(action.name, toolkit.tools if is_tool else known)}".removesuffix(".")
            text = f"no {'tool' if is_tool else 'function'} of this name on the {action.requestor}'s side"
            yield Mismatch(problem, Citation(source="tools", at=code.path.name, text=text))
        return
    shown = ", ".join(signature.takes if signature.takes is not None else (*signature.required, "..."))
    evidence = Citation(source="tools", at=signature.place, text=f"{action.name}({shown})")
    for name in action.arguments:
        if signature.takes is not None and name not in signature.takes:
            yield Mismatch(f"passes {name}, which the tool does not take", evidence, name)
    for name in signature.required:
        if name not in action.arguments:
            yield Mismatch(f"lacks {name}, which the tool requires", evidence, name)


def has_fixed_signature(case: Case, action: Action) -> bool:
    code = case.context.benchmark.code
    toolkit = code.toolkits.get(action.requestor) if code else None
    signature = toolkit.functions.get(action.name) if toolkit else None
    return signature is not None and signature.takes is not None


def costs_reward(case: Case, call: Call, mismatch: Mismatch) -> bool:
    """Whether a correct agent can fail because this expected action raises."""
    criteria, action, benchmark = case.task.criteria, call.action, case.context.benchmark
    if criteria.grades(Part.STATE) and (call.writes or case.context.usage.is_logged(action)):
        return True
    if not criteria.grades(Part.CALLS):
        return False
    if mismatch.argument is None:
        # The grader matches a call whichever side makes it.
        return action.name not in (benchmark.tools if action.requestor == "user" else benchmark.user_tools)
    if action.compare_args is not None:
        return mismatch.argument in action.compare_args
    # The arguments that the agent passes are compared, so one that it cannot pass does no harm.
    return action.wrapper is not None or mismatch.argument not in action.arguments
