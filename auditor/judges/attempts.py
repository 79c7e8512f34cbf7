"""The attempt that a model's claim rests on: built from the model's answer, and tried on the grader."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from auditor.benchmark import Action, Attempt, Counterexample, Grade, Part
from auditor.benchmark.environment import CannotStart, Lost
from auditor.benchmark.task import TURN
from auditor.checks.case import Case
from auditor.checks.policy_rule import is_proof
from auditor.checks.trials import with_arguments
from auditor.errors import suggestion
from auditor.files import parse_json
from auditor.judges.schema import CallEdit, OtherAttempt
from auditor.sources import grade
from auditor.sources.tau_calls import unwrap

Outcome = Literal["fails", "passes", "illegal", "unknown"]

ON_THE_TOOLS = "run on the benchmark's tools"


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    reason: str
    """What code established, as a sentence that the model is shown too."""
    counterexample: Counterexample | None = None


class _Illegal(Exception):
    """No agent could, or may, make this attempt."""


def try_attempt(case: Case, other: OtherAttempt, *, must_be_legal: bool = True) -> Result:
    """Without the tools, it goes as far as the grader and the rule pack can."""
    try:
        attempt = _built(case, other)
        if must_be_legal:
            _check_rules(case, attempt.calls)
        graded, method = _graded(case, attempt)
    except _Illegal as fault:
        return Result("illegal", str(fault))
    except (Lost, CannotStart) as error:
        return Result("unknown", f"The tools gave no result for it: {error}.")
    outcome, reason = _outcome(case, other, graded)
    return Result(outcome, reason, Counterexample.of(attempt, graded).model_copy(update={"method": method}))


def _built(case: Case, other: OtherAttempt) -> Attempt:
    criteria = case.task.criteria
    numbered = dict(enumerate(criteria.actions, 1))
    named = [*other.leaves_out, *(number for edit in other.calls for number in (edit.changes, edit.before) if number)]
    if unknown := [number for number in named if number not in numbered]:
        raise _Illegal(f"There is no action {unknown[0]}.")
    added: dict[int, list[Action]] = {}
    for edit in other.calls:
        if edit.changes:
            numbered[edit.changes] = _changed(numbered[edit.changes], edit)
        else:
            added.setdefault(edit.before, []).append(_new(case, edit))
    calls: list[Action] = []
    for number, action in numbered.items():
        calls += added.get(number, []) + ([] if number in other.leaves_out else [action])
    said = [text for number, text in enumerate(criteria.must_say, 1) if number not in other.does_not_say]
    calls += added.get(0, ())
    return Attempt(
        tuple(_in_turns(case, calls) if case.task.is_graded_by_turn else calls),
        (*said, *filter(None, [other.says.strip()])),
    )


def _in_turns(case: Case, calls: Sequence[Action]) -> list[Action]:
    """A new call that names no turn is in that of the call after it, or else in the last."""
    placed, following = list[Action](), len(case.task.turns)
    for call in reversed(calls):
        arguments = dict(call.arguments)
        turn = arguments.pop(TURN, call.turn or following)
        if type(turn) is not int or not 1 <= turn <= len(case.task.turns):
            raise _Illegal(f"There is no turn {json.dumps(turn)}.")
        is_expected = any((one.name, one.turn) == (call.name, turn) for one in case.task.criteria.actions)
        if not is_expected and (offered := case.task.held_back(turn).get(call.name)):
            raise _Illegal(f"{call.name} is offered only from turn {offered}.")
        if not is_expected and case.offered and call.name not in case.offered:
            raise _Illegal(f"There is no tool {call.name}.{suggestion(call.name, case.offered)}")
        following = call.turn or following
        placed.insert(0, replace(call, arguments=arguments, turn=turn))
    return sorted(placed, key=lambda call: call.turn or 0)


def _arguments(edit: CallEdit) -> dict[str, object]:
    try:
        arguments = parse_json(edit.arguments or "{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise _Illegal(f"The arguments of {edit.tool} are no JSON object: {json.dumps(edit.arguments[:200])}.")
    return arguments


def _changed(action: Action, edit: CallEdit) -> Action:
    if edit.tool and edit.tool not in (action.name, (action.wrapper or action).name):
        raise _Illegal(f"Action {edit.changes} calls {action.name}. For {edit.tool}, leave it out and add a call.")
    given = _arguments(edit)
    kept = {name: value for name, value in (action.arguments | given).items() if given.get(name, "") is not None}
    return with_arguments(action, kept)


def _new(case: Case, edit: CallEdit) -> Action:
    """A tool that the task calls through another is called in the same way."""
    side, arguments = "user" if edit.by_user else "assistant", _arguments(edit)
    for action in case.task.criteria.actions:
        if action.wrapper and action.name == edit.tool:
            return with_arguments(action, arguments)
    return unwrap(Action(edit.tool, arguments, side))


def _check_rules(case: Case, calls: Sequence[Action]) -> None:
    """A fault that the expected actions have too is not this attempt's."""
    known = {(ruling.rule.id, step.action.key) for step in case.steps for ruling in step.broken}
    for step in case.walk(calls):
        for ruling in step.broken:
            if (ruling.rule.id, step.action.key) not in known and is_proof(case, ruling.rule):
                raise _Illegal(f"The policy forbids {step.action}: {ruling.message}")


def _graded(case: Case, attempt: Attempt) -> tuple[Grade, str]:
    toolbox, expected = case.trials.toolbox, case.task.criteria.actions
    if toolbox is None:
        return _graded_without_tools(case, attempt)
    failing = {a.key for a, reply in zip(expected, toolbox.rehearsal(case.task).replies, strict=True) if reply.error}
    for call, reply in zip(attempt.calls, case.trials.replies(attempt.calls), strict=True):
        if call.key in failing or not reply.error:
            continue
        if reply.missing:
            raise _Illegal(f"There is no tool {call.name}.{suggestion(call.name, toolbox.tools)}")
        if case.context.usage.may_write(call):
            raise _Illegal(f"The tool refuses {call}: {reply.error}")
    return grade(case.task, attempt, toolbox), ON_THE_TOOLS


def _graded_without_tools(case: Case, attempt: Attempt) -> tuple[Grade, str]:
    benchmark, expected = case.context.benchmark, case.task.criteria.actions
    for call in attempt.calls:
        is_new = call.requestor == "assistant" and all(call.name != action.name for action in expected)
        if is_new and case.offered and benchmark.tool(call, case.task) is None:
            raise _Illegal(f"There is no tool {call.name}.{suggestion(call.name, case.offered)}")
    graded = grade(case.task, attempt)
    ours, theirs = ([a.key for a in calls if case.context.usage.may_write(a)] for calls in (attempt.calls, expected))
    if ours == theirs and not case.task.is_graded_by_turn:  # the same writes end in the same state
        same = {part: True for part in graded.unknown if part in (Part.STATE, Part.ASSERTIONS)}
        graded = replace(graded, parts={**graded.parts, **same})
    is_decided = graded.failed or set(graded.unknown) <= {Part.STATEMENTS}
    rules = ", and held against the rule pack" if case.context.rules else ""
    return graded, f"{'graded without the tools' if is_decided else 'not run, for want of the tools'}{rules}"


def _outcome(case: Case, other: OtherAttempt, graded: Grade) -> tuple[Outcome, str]:
    if graded.crash:
        return "unknown", f"The grader crashes: {graded.crash}."
    if graded.failed:
        faults = (graded.reasons[part] for part, passes in graded.parts.items() if passes is False)
        return "fails", f"The grader fails it: {'; '.join(faults)}."
    if set(graded.unknown) - {Part.STATEMENTS}:
        return "unknown", "It was not run, so neither whether the tools accept it nor its end state is known."
    if graded.unknown and 1 <= other.fails_statement <= len(case.task.criteria.statements):
        return (
            "unknown",
            f"It passes all that code can grade. Only a model can check statement {other.fails_statement}.",
        )
    return "passes", "The grader passes it" + (", in all that code can grade." if graded.unknown else ".")
