"""What replaying a task's expected actions shows."""

from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.benchmark.values import brief, normal
from auditor.checks.case import Case, Check, cite_call
from auditor.errors import dotted
from auditor.evidence.model import Call
from auditor.replay.session import Replay, Result
from auditor.rules.evaluate import Step

REPLAY_FAILS = Check("replay-fails", "An expected action raises or returns an error", witness="replay")
RULE_MISMATCH = Check("rule-mismatch", "The rule pack and the tools disagree", witness="replay")
VERSION_MISMATCH = Check("version-mismatch", "The installed tools lack one that the tasks call", witness="replay")


def holds(case: Case, replay: Replay) -> bool:
    pairs = zip(replay.assertions, case.task.criteria.assertions, strict=True)
    return all(result.truth == assertion.expected for result, assertion in pairs)


def failures(case: Case, replay: Replay) -> Iterator[Finding]:
    criteria, calls = case.task.criteria, case.evidence.calls
    for number, (call, result) in enumerate(zip(case.task.initial.calls, replay.setup, strict=True), 1):
        if result.error:
            yield REPLAY_FAILS.finding(
                Weight.ERROR,
                "fails-correct",
                f"The set-up call {call.name} fails, so the task cannot start: {result.error}",
                advice="Mend the call in the task's initial state.",
                subject=f"set-up {call.key}",
                evidence=[Citation(source="task", at=f"set-up call {number}", text=str(call))],
            )
    steps = list(zip(calls, replay.steps, strict=False))
    for position, (expected, result) in enumerate(steps):
        # A lookup that fails is often meant to: the user gives a wrong detail first.
        if result.error and expected.writes:
            graded = criteria.grades(Part.STATE) or (criteria.grades(Part.ASSERTIONS) and not holds(case, replay))
            matters = graded and not _made_good(case, replay, position)
            effect = "The graded end state lacks it." if matters else "The graded end state is not affected."
            yield REPLAY_FAILS.finding(
                Weight.ERROR if matters else Weight.WEAK,
                "fails-correct" if matters else "none",
                f"{expected.action.name} fails on the benchmark's own tools. {effect}",
                advice="Mend the call or the records. τ skips an expected action that raises, and grades on the rest.",
                subject=expected.action.key,
                evidence=[Citation(source="replay", at=expected.label, text=result.error), cite_call(expected)],
            )
    for assertion, result in zip(calls[len(steps) :], replay.assertions, strict=True):
        if result.truth != assertion.action.expected:
            graded = case.is_graded(assertion)
            given = "neither true nor false" if result.truth is None else brief(result.truth)
            yield REPLAY_FAILS.finding(
                Weight.ERROR if graded else Weight.MINOR,
                "fails-correct" if graded else "none",
                f"After the expected actions, the assertion {assertion.action.name} does not hold.",
                advice="Add the action that is missing, or correct the assertion.",
                subject=assertion.action.key,
                evidence=[
                    Citation(source="replay", at=assertion.label, text=result.error or f"gives {given}"),
                    cite_call(assertion),
                ],
            )


def _made_good(case: Case, replay: Replay, position: int) -> bool:
    """Whether another expected action makes the change that this one fails to make."""
    actions = case.task.criteria.actions
    failed = actions[position]
    for place, (other, result) in enumerate(zip(actions, replay.steps, strict=True)):
        if result.error or not result.changes or other.arguments != failed.arguments:
            continue
        # A second booking was meant to add something, and a second cancellation was not.
        if other.name == failed.name and (place > position or not case.context.usage.creates(failed)):
            return True
        # Two tools that share only an id need not do the same.
        if place > position and len(failed.arguments) > 1:
            return True
    return False


def rule_mismatches(case: Case, replay: Replay) -> Iterator[Finding]:
    """Only the first: once the pack and the tools differ, so do the states that later calls meet."""
    rules = case.context.rules
    for call, step, result in zip(case.evidence.calls, case.steps, replay.steps, strict=False):
        tool = rules.pack.tools.get(call.action.name) if rules else None
        if tool and (problem := _disagreement(call, step, result, tool.writes)):
            yield RULE_MISMATCH.finding(
                Weight.MINOR,
                "none",
                problem,
                advice="The tools decide the grade, so mend the pack, unless the tool breaks the policy.",
                subject=call.action.key,
                evidence=[cite_call(call)],
            )
            return


def _disagreement(call: Call, step: Step, result: Result, writes: bool) -> str | None:
    name = call.action.name
    if result.changes and not writes:
        return f"The pack says that {name} does not write, but it changes {dotted(result.changes[0][0])}."
    if step.refused and not result.error:
        rule = next(ruling.rule.id for ruling in step.broken if ruling.rule.enforced)
        return f"Rule {rule} says that the tool refuses this call, but {name} accepts it."
    if result.error and writes and all(ruling.verdict == "kept" for ruling in step.rulings):
        return f"The rules allow this call, but {name} refuses it: {result.error}"
    actual = {path: new for path, _, new in result.changes}
    for path, value in step.changes:
        if path in actual and not isinstance(value, dict | list) and normal(actual[path]) != normal(value):
            return f"The pack sets {dotted(path)} to {brief(value)}, but {name} sets it to {brief(actual[path])}."
    return None
