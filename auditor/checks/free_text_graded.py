from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Attempt, Citation, Finding, Part, Weight
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.fields import is_prose_field
from auditor.evidence.model import Argument, Call, Origin
from auditor.evidence.text import clip, name_words
from auditor.sources import grade
from auditor.sources.tau_calls import PAYLOAD

# A shorter value may be a label from a list that only the tool's description gives.
_SENTENCE = 5
_GIVEN = (Origin.POLICY, Origin.RECORD, Origin.SETUP, Origin.EARLIER_CALL)
_ADVICE = "Name in compare_args only the arguments that have one right value."
_IF_GUESSED = "The table does not say that arguments are compared. State how it is graded with --grading."


def inspect(case: Case) -> Iterator[Finding]:
    if not case.task.criteria.grades(Part.CALLS):
        return
    actions = case.evidence.calls[: len(case.task.criteria.actions)]
    for call in actions:
        yield from _json_as_text(call)
    for argument in case.evidence.arguments:
        action, name = argument.call.action, str(argument.path[0])
        is_compared = action.compare_args is None or name in action.compare_args
        if argument.call.position < len(actions) and is_compared and is_composed(case, argument):
            tool = case.offered.get(action.name)
            # With no compare_args, τ compares what the agent passes, so leaving out an optional text passes.
            is_sure = action.compare_args is not None or (tool is not None and name in tool.schema.get("required", ()))
            is_sure = is_sure or _fails_without(case, argument)
            # Only the field's name makes free text of a few words, and only the tool can rule out a fixed phrase.
            is_shown = len(argument.value.split()) >= _SENTENCE and case.tool(action) is not None
            yield CHECK.finding(
                case.by_grading if is_sure and is_shown else Weight.FIRM,
                "fails-correct",
                f"{action.name} must match in {argument.name}, free text that no agent writes word for word.",
                advice=_IF_GUESSED if case.task.criteria.is_guessed else _ADVICE,
                subject=f"{action.name} {argument.field}",
                evidence=[cite_call(argument.call), _cite_grading(argument.call)],
            )


def _fails_without(case: Case, argument: Argument) -> bool:
    """Whether the grader fails the expected calls when this text is left out."""
    calls, action = list(case.task.criteria.actions), argument.call.action
    kept = {name: value for name, value in action.arguments.items() if name != argument.path[0]}
    calls[argument.call.position] = replace(action, arguments=kept)
    return grade(case.task, Attempt(tuple(calls))).parts.get(Part.CALLS) is False


def is_composed(case: Case, argument: Argument) -> bool:
    """Whether the agent must find its own words for this value."""
    value = argument.value
    if not isinstance(value, str) or argument.is_id or not is_prose_field(argument.field):
        return False
    if "summary" not in name_words(argument.field) and len(value.split()) < _SENTENCE:
        return False
    if value in case.context.usage.fixed_list(argument.call.action.name, argument.field):
        return False
    tool = case.tool(argument.call.action)
    if value and tool and value in f"{tool.description} {tool.schema}":
        return False
    is_dictated = case.evidence.scenario.dictates(value) or argument.origin in _GIVEN
    return not is_dictated and not (value and case.evidence.index.holds(value))


def _json_as_text(call: Call) -> Iterator[Finding]:
    """The arguments of a wrapped call are one string, which the grader does not parse."""
    action = call.action
    written = action.wrapper.arguments.get(PAYLOAD) if action.wrapper else None
    if isinstance(written, str) and action.arguments and action.compare_args is None:
        yield CHECK.finding(
            Weight.FIRM if len(action.arguments) > 1 else Weight.WEAK,
            "fails-correct",
            f"The arguments of {action.name} are compared as one JSON string, "
            "so the right values fail in another order or spacing.",
            advice=f"Grade the end state with {Part.STATE}, or leave `arguments` out of compare_args.",
            subject=f"{action.name} {PAYLOAD}",
            evidence=[Citation(source="outcome", at=call.label, text=clip(written, 400)), _cite_grading(call)],
        )


def _cite_grading(call: Call) -> Citation:
    compared = (call.action.wrapper or call.action).compare_args
    text = f"compare_args is {', '.join(compared)}" if compared else "with no compare_args, every argument is compared"
    return Citation(source="outcome", at="reward_basis", text=f"{Part.CALLS}; {text}")


CHECK = Check("free-text-graded", f"{Part.CALLS} grading compares text that no agent can reproduce", on_task=inspect)
