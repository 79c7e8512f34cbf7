"""A task's own expected attempt must get the full reward. These are the reasons why it may not."""

import time
from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Attempt, Citation, Effect, Finding, Part, Weight
from auditor.benchmark.environment import CannotStart, Rehearsal, Reply, Toolbox, differences
from auditor.benchmark.values import brief
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.trials import Tried
from auditor.evidence.model import Call
from auditor.evidence.text import clip
from auditor.replay.outline import first_outline, is_outline, left_open

REPLAY_FAILS = Check("replay-fails", "The expected outcome fails on the benchmark's own tools", witness="replay")
UNREPEATABLE_STATE = Check("unrepeatable-state", "The same actions give another result each time", witness="replay")

LATER = 1.0
"""Seconds between making the expected actions and grading them. An id made from the clock then differs."""

_MEND_CALL = "Mend the call or the records. τ skips an expected action that raises, and grades on the rest."


def cannot_start(case: Case, failure: CannotStart) -> Finding:
    call, initial = failure.call, case.task.initial
    if call is None:
        which = "With this task's initial state, the" if initial.data or initial.user_data else "The"
        message = f"{which} database does not load, so the task cannot start: {failure}"
        advice, subject = "Make the database match the domain's data model.", "database"
        cited = Citation(source="replay", at="database", text=str(failure))
    else:
        is_set_up = call in initial.calls
        fault = "does not exist" if failure.missing else "fails"
        message = f"The {'set-up' if is_set_up else 'earlier'} call {call.name} {fault}, so the task cannot start"
        message += "." if failure.missing else f": {failure}"
        advice, subject = "Mend the call in the task's initial state.", f"set-up {call.key}"
        at = f"set-up call {initial.calls.index(call) + 1}" if is_set_up else "earlier messages"
        cited = Citation(source="task", at=at, text=clip(str(call), 400))
    return REPLAY_FAILS.finding(
        Weight.ERROR, "fails-correct", message, advice=advice, subject=subject, evidence=[cited]
    )


def wait_after(rehearsal: Rehearsal) -> None:
    time.sleep(max(rehearsal.ended + LATER - time.monotonic(), 0))


def is_repeatable(case: Case, position: int, rehearsal: Rehearsal) -> bool:
    """Whether an expected action gives the same result later. The grader crashes on one that does not."""
    wait_after(rehearsal)
    again = case.trials.replies(case.task.criteria.actions[: position + 1])[-1]
    return again.text == rehearsal.replies[position].text


def failures(case: Case, toolbox: Toolbox) -> list[Finding]:
    rehearsal = toolbox.rehearsal(case.task)
    wait_after(rehearsal)
    attempt = replace(Attempt.expected(case.task), results=tuple(reply.text for reply in rehearsal.replies))
    tried = case.trials.of(attempt)
    calls, found, unmet = case.evidence.calls, list[Finding](), list[Finding]()
    outline = first_outline(case, rehearsal)
    for call, reply in zip(calls, rehearsal.replies, strict=False):
        if outline and call.position > outline.position and not reply.missing:
            continue
        if toolbox.is_own or not reply.missing:
            found += _refused(case, call, reply, rehearsal)
    for call, reply in zip(calls[len(rehearsal.replies) :], rehearsal.assertions, strict=True):
        if not outline or reply.missing:
            unmet += _unmet(case, call, reply)
    if outline:
        found += _unrepeatable(case, toolbox, tried) if tried.grade.crash else ()
        return [*found, *unmet, *_untried(case, outline, rehearsal)]
    # What must be said is judged without the tools, by `weak-substring`.
    faults = {part for part, passes in tried.grade.parts.items() if passes is False} - {Part.WORDS}
    if tried.grade.crash or faults:
        unstable = list(_unrepeatable(case, toolbox, tried))
        unmet = [tried.confirm(finding) if finding.severity == "error" else finding for finding in unmet]
        found += unstable
        if not unstable and not any(finding.severity == "error" for finding in unmet):
            found.append(_otherwise(case, tried))
    return found + unmet


def _untried(case: Case, outline: Call, rehearsal: Rehearsal) -> Iterator[Finding]:
    if failing := left_open(case, outline, rehearsal):
        yield REPLAY_FAILS.finding(
            Weight.MINOR,
            "none",
            f"{outline.action.name} lacks required arguments, so {' and '.join(failing)} could not be tried.",
            advice="Give the call all of its arguments. compare_args still decides which of them are graded.",
            subject=f"after {outline.action.key}",
            evidence=[cite_call(outline)],
        )


def _refused(case: Case, call: Call, reply: Reply, rehearsal: Rehearsal) -> Iterator[Finding]:
    if not (reply.error or reply.missing):
        return
    usage = case.context.usage
    if reply.missing:
        fault, advice = "is not among the benchmark's own tools", "Add the tool, or expect one that exists."
        weight, consequence = _if_missing(case, call)
    elif usage.effect(call.action) is not False and not usage.seems_to_look_up(call.action):
        fault, advice = "fails on the benchmark's own tools", _MEND_CALL
        weight, consequence = _if_refused(case, call, rehearsal)
    else:
        return  # a lookup that fails is often meant to: the user gives a wrong detail first
    effect: Effect = "fails-correct" if weight > Weight.WEAK else "none"
    yield REPLAY_FAILS.finding(
        weight,
        effect,
        f"{call.action.name} {fault}. {consequence}",
        advice=advice,
        subject=call.action.key,
        evidence=[Citation(source="replay", at=call.label, text=reply.error or reply.text), cite_call(call)],
    )


def _if_missing(case: Case, call: Call) -> tuple[float, str]:
    criteria = case.task.criteria
    if criteria.grades(Part.CALLS):
        weight = case.gravest(call) if criteria.is_guessed else Weight.ERROR
        return weight, "The grader demands the call, which no agent can make."
    if criteria.grades(Part.STATE) and case.context.usage.may_write(call.action):
        return Weight.ERROR, "No agent can make the call. If it is meant to write, the graded end state lacks it."
    return Weight.MINOR, "The grader skips the call."


def _if_refused(case: Case, call: Call, rehearsal: Rehearsal) -> tuple[float, str]:
    criteria, action = case.task.criteria, call.action
    if is_outline(case, action):
        return 0, "It states only what is compared, and an agent supplies the other arguments."
    pairs = zip(rehearsal.assertions, criteria.assertions, strict=True)
    is_unmet = criteria.grades(Part.ASSERTIONS) and any(reply.truth is (not one.expected) for reply, one in pairs)
    is_made_good = _made_good(case, rehearsal, call.position)
    if (criteria.grades(Part.STATE) or is_unmet) and not is_made_good:
        return Weight.ERROR if is_unmet else case.gravest(call), "The graded end state lacks it."
    steps = zip(criteria.actions, rehearsal.replies, strict=True)
    if not call.writes:
        return Weight.MINOR, "Nothing tells whether it writes, or is a lookup that is meant to fail."
    if not criteria.grades(Part.CALLS) or any(one.key == action.key and not reply.error for one, reply in steps):
        return Weight.WEAK, "The graded end state is not affected."
    compared = action.arguments.keys() if action.compare_args is None else set(action.compare_args)
    if action.arguments.keys() <= compared:
        return case.by_grading, "The grader demands this very call, so an agent that rightly avoids it scores 0."
    return Weight.FIRM, "The grader demands the call. Only the arguments that it does not compare can mend that."


def _made_good(case: Case, rehearsal: Rehearsal, position: int) -> bool:
    """Whether another expected action makes the change that this one fails to make."""
    actions = case.task.criteria.actions
    failed = actions[position]
    for place, (other, result) in enumerate(zip(actions, rehearsal.replies, strict=True)):
        if result.error or not result.changes or other.arguments != failed.arguments:
            continue
        # A second booking was meant to add something, and a second cancellation was not.
        if other.name == failed.name and (place > position or not case.context.usage.creates(failed)):
            return True
        # Two tools that share only an id need not do the same.
        if place > position and len(failed.arguments) > 1:
            return True
    return False


def _unmet(case: Case, assertion: Call, reply: Reply) -> Iterator[Finding]:
    name = assertion.action.name
    if reply.truth == assertion.action.expected:
        return
    if reply.truth is None:  # τ runs every assertion, graded or not
        fault = "does not exist" if reply.missing else "raises" if reply.raised else "gives neither true nor false"
        matters, message = True, f"The assertion {name} {fault}, so the grader crashes."
        advice = "Give the toolkit a function of this name that takes these arguments and returns True or False."
        result = "there is no such function" if reply.missing else reply.error or fault
    else:
        matters, message = case.is_graded(assertion), f"After the expected actions, the assertion {name} does not hold."
        message += "" if matters else " It does not count towards the reward."
        advice, result = "Add the action that is missing, or correct the assertion.", f"gives {brief(reply.truth)}"
    yield REPLAY_FAILS.finding(
        Weight.ERROR if matters else Weight.MINOR,
        "fails-correct" if matters else "none",
        message,
        advice=advice,
        subject=assertion.action.key,
        evidence=[Citation(source="replay", at=assertion.label, text=result), cite_call(assertion)],
    )


def _unrepeatable(case: Case, toolbox: Toolbox, tried: Tried) -> Iterator[Finding]:
    """Make the expected actions once more in just the same way, so that only the clock or chance can differ."""
    first, criteria = toolbox.rehearsal(case.task), case.task.criteria
    with toolbox.open(case.task) as environment:
        replies, state = environment.run(criteria.actions, watched=False), environment.state()
    unstable = [
        (call, before.text, after.text)
        for call, before, after in zip(case.evidence.calls, first.replies, replies, strict=False)
        if before.text != after.text and toolbox.is_repeated(call.action)
    ]
    evidence = [
        Citation(source="replay", at=place, text=f"second run: {ours}; expected: {wanted}")
        for place, ours, wanted in differences(state, first.state)
    ][:2]
    if unstable:
        call, before, after = unstable[0]
        message = f"{call.action.name} gives another result each time, so the grader crashes when it repeats the call."
        evidence += [Citation(source="replay", at=call.label, text=_parting(before, after)), cite_call(call)]
    elif evidence and criteria.grades(Part.STATE):
        message = "The expected actions fail their own grader when they are run a second time."
    else:
        return
    advice = "Derive new ids and times from the database, not from chance or the clock."
    yield tried.confirm(
        UNREPEATABLE_STATE.finding(
            case.by_grading, "fails-correct", message, advice=advice, subject="", evidence=evidence
        )
    )


def _parting(before: str, after: str) -> str:
    """Two long results, quoted from just before where they part."""
    common = next((at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), 0)
    start = max(common - 40, 0)
    return ", and then ".join("…" * bool(start) + clip(text[start:], 70) for text in (before, after))


def _otherwise(case: Case, tried: Tried) -> Finding:
    return tried.confirm(
        REPLAY_FAILS.finding(
            case.by_grading,
            "fails-correct",
            f"The grader crashes on an agent that makes the expected calls: {tried.grade.crash}."
            if tried.grade.crash
            else "An agent that makes exactly the expected calls scores 0.",
            advice="Mark each tool that changes the database as a write, since τ repeats no other. "
            "If sync_tools changes it, grade by assertions, since τ works out its target without that.",
            subject="expected attempt",
            evidence=[] if tried.grade.crash else [tried.citation("the expected actions")],
        )
    )
