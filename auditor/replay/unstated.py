"""Probes for an optional argument that nothing tells the agent to pass, and without which it fails."""

import json
from collections.abc import Iterator
from typing import Any

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.environment import Rehearsal
from auditor.benchmark.values import brief, dig, is_number, replaced, without
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.trials import with_arguments
from auditor.evidence.fields import detail_of, is_prose_field
from auditor.evidence.model import Argument, Call, Origin
from auditor.evidence.spelling import as_days, as_number
from auditor.evidence.text import Text, clip, name_words, stems

UNASKED_OPTION = Check("unasked-option", "The outcome needs an option that the user never asks for", witness="replay")
HIDDEN_LABEL = Check("hidden-label", "A graded amount comes only from a label that no agent is told", witness="replay")


def unasked_options(case: Case, call: Call) -> Iterator[Finding]:
    tool = case.tool(call.action)
    if tool is None:
        return
    described = Text(f"{tool.description} {json.dumps(tool.schema)}")
    for argument in case.evidence.arguments:
        if argument.call is not call or not _is_option(argument, tool.schema) or _is_asked_for(case, argument):
            continue
        # What the tool names is the agent's to work out, if anything tells it the value.
        if described.has(argument.field) and (argument.value is True or _is_told(case, argument, described)):
            continue
        tried = case.trials.changing({call.position: without(call.action.arguments, argument.path)})
        if not tried.fails_though_legal:
            continue
        finding = UNASKED_OPTION.finding(
            # A scenario in another language than the tool's values may ask for it in its own words.
            Weight.FIRM if case.evidence.scenario.is_english else Weight.WEAK,
            "fails-correct",
            f"{call.action.name} must pass {argument.name} = {brief(argument.value)}, which the user never asks for. "
            "The tool accepts the call without it, and the grader does not.",
            advice="Have the user ask for it, or remove it from the expected call.",
            subject=f"{call.action.key} {argument.name}",
            evidence=[tried.citation(f"without {argument.field}"), cite_call(call)],
        )
        yield tried.confirm(finding)


def _is_option(argument: Argument, schema: dict[str, Any]) -> bool:
    """A word or a switch that the call may lack. Ids, amounts, dates and prose have their own checks."""
    value, path = argument.value, argument.path
    if not isinstance(path[-1], str) or argument.is_id or is_prose_field(argument.field):
        return False
    if len(path) == 1 and path[0] in schema.get("required", ()):
        return False
    # The fields of a list's entry or of an address are not options, even if a lax tool takes a part of them.
    if len(path) > 1 and (type(path[-2]) is int or any(map(detail_of, dig(argument.call.action.arguments, path[:-1])))):
        return False
    return value is True or (isinstance(value, str) and bool(value) and as_number(value) is None and not as_days(value))


def _is_asked_for(case: Case, argument: Argument) -> bool:
    if argument.origin in (Origin.SCENARIO, Origin.SETUP):
        return True
    words = (*name_words(argument.field), *(name_words(argument.value) if argument.value is not True else ()))
    return bool(stems(words) & case.evidence.scenario.stems)


def _is_told(case: Case, argument: Argument, described: Text) -> bool:
    if argument.origin in (Origin.RECORD, Origin.SHARED, Origin.POLICY, Origin.EARLIER_CALL):
        return True
    return described.has(argument.value) or case.context.gather.policy_for(case.task).has(argument.value)


def hidden_labels(case: Case, call: Call, rehearsal: Rehearsal) -> Iterator[Finding]:
    """A lookup that gives a number only for a label which the agent cannot know, where a graded value needs it."""
    tool, actions = case.tool(call.action), case.task.criteria.actions
    labels = [
        argument
        for argument in case.evidence.arguments
        if argument.call is call and len(argument.path) == 1 and isinstance(argument.value, str)
    ]
    labels = [
        label for label in labels if tool and _is_option(label, tool.schema) and label.origin is not Origin.SCENARIO
    ]
    if not (tool and labels):
        return
    earlier = [reply.text for reply in rehearsal.replies[: call.position]]
    told = [tool.description, json.dumps(tool.schema), case.context.gather.policy_for(case.task).raw]
    seen = Text("\n".join([*told, case.task.scenario.text, *earlier]))
    for label in labels:
        if seen.has(label.value):
            continue
        bare = without(call.action.arguments, label.path)
        reply = case.trials.replies([*actions[: call.position], with_arguments(call.action, bare)])[-1]
        labelled = rehearsal.replies[call.position].text
        revealed = Text(labelled).numbers - Text(reply.text).numbers
        needing = _needing(case, call, revealed, Text("\n".join(earlier)).numbers)
        if reply.error or needing is None:
            continue
        tried = case.trials.changing({call.position: bare, needing.call.position: None})
        if tried.fails_though_legal:
            finding = HIDDEN_LABEL.finding(
                Weight.FIRM,
                "fails-correct",
                f"{needing.call.action.name} must pass {needing.name} = {brief(needing.value)}, which follows from "
                f"{call.action.name} only with {label.name} = {label.value}. Neither the policy nor the tool's "
                "description gives that label.",
                advice="List the labels in the tool's description, or have the tool work the label out.",
                subject=f"{call.action.key} {label.name}",
                evidence=[
                    Citation(source="replay", at=f"with {label.name}", text=clip(labelled, 400)),
                    Citation(source="replay", at="without it", text=clip(reply.text, 400)),
                    cite_call(call),
                    cite_call(needing.call),
                ],
            )
            yield tried.confirm(finding)


def _needing(case: Case, lookup: Call, revealed: frozenset[float], known: frozenset[float]) -> Argument | None:
    """A later graded amount that is a revealed number, or that share of an amount which the agent has seen."""
    amounts = {*revealed, *(round(base * rate / whole, 2) for base in known for rate in revealed for whole in (1, 100))}
    for argument in case.evidence.arguments:
        call, value = argument.call, argument.value
        is_later = lookup.position < call.position < len(case.task.criteria.actions)
        if is_later and is_number(value) and value and value in amounts and case.affects_grade(argument):
            # A tool that takes no other amount works it out for itself, and the match is a coincidence.
            less = replaced(call.action.arguments, argument.path, value - 1)
            if not case.trials.changing({call.position: less}).refusal:
                return argument
    return None
