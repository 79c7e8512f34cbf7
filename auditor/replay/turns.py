"""Where the user is scripted and each turn is graded on its state and its results: what the tools show."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from auditor.benchmark import Attempt, Citation, Finding, Weight
from auditor.benchmark.environment import Rehearsal
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.habit import told_once
from auditor.evidence.model import Call
from auditor.evidence.text import clip
from auditor.replay import right_attempts, turn_values, unstated
from auditor.replay.expected import REPLAY_FAILS, UNREPEATABLE_STATE, wait_after

UNGRADED_TURN = Check("ungraded-turn", "The grader passes an agent that acts when it should wait", witness="replay")


def findings(case: Case, rehearsal: Rehearsal) -> Iterator[Finding]:
    wait_after(rehearsal)
    again = case.trials.of(Attempt.expected(case.task))
    if not again.passes:
        finding = UNREPEATABLE_STATE.finding(
            Weight.ERROR,
            "fails-correct",
            "The expected calls fail their own grader when they are made a second time.",
            advice="Derive ids, times and readings from the state or a seed, not from chance or the clock.",
            subject="",
            evidence=[again.citation("the expected calls")],
        )
        yield again.confirm(finding)
        return
    for call, reply in zip(case.evidence.calls, rehearsal.replies, strict=True):
        if reply.error:
            yield from _refused(case, call, rehearsal)
            continue
        yield from turn_values.findings(case, call, rehearsal)
        yield from _by_chance(case, call, rehearsal)
        if call.writes:
            yield from right_attempts.reordered(case, call)
            yield from unstated.unasked_options(case, call)


def _refused(case: Case, call: Call, rehearsal: Rehearsal) -> Iterator[Finding]:
    """The refusal is a result like any other, so the grader wants it of the agent too."""
    reply, tried = rehearsal.replies[call.position], case.trials.changing({call.position: None})
    if not tried.grade.failed:
        weight, consequence = Weight.MINOR, "An earlier turn has the same refusal, so an agent need not repeat it."
    elif reply.missing:
        weight, consequence = Weight.ERROR, "The grader demands the call, which no agent is offered."
    elif reply.raised:
        weight, consequence = Weight.FIRM, "The call raises, and the grader demands the same exception of an agent."
    elif turn_values.is_dictated(case, call):
        weight, consequence = Weight.WEAK, "The user asks for it, but an agent that foresees the refusal fails."
    else:
        weight, consequence = Weight.FIRM, "The grader demands the same refusal, so an agent that avoids it fails."
    finding = REPLAY_FAILS.finding(
        weight,
        "fails-correct" if tried.grade.failed else "none",
        f"{call.action.name} fails on the benchmark's own tools. {consequence}",
        advice="Mend the call or the initial state, unless the refusal is what the turn tests.",
        subject=call.action.key,
        evidence=[Citation(source="replay", at=call.label, text=reply.error or reply.text), cite_call(call)],
    )
    yield tried.confirm(finding) if tried.grade.failed else finding


def _by_chance(case: Case, call: Call, rehearsal: Rehearsal) -> Iterator[Finding]:
    """A reading drawn from a seeded generator. Asking twice is harmless, and moves all that is drawn afterwards."""
    actions = case.task.criteria.actions
    if call.action.arguments or rehearsal.replies[call.position].changes or call.position + 1 == len(actions):
        return
    twice = (*actions[: call.position + 1], *actions[call.position :])
    first, second = case.trials.replies(twice[: call.position + 2], watched=True)[-2:]
    if first.text == second.text or second.changes or not (tried := case.trials.of(Attempt(twice))).grade.failed:
        return
    finding = UNREPEATABLE_STATE.finding(
        Weight.WEAK,
        "fails-correct",
        f"{call.action.name} gives another result each time, and an agent that calls it twice fails a later call.",
        advice="Make a lookup return the same until the state changes.",
        subject=call.action.key,
        evidence=[tried.citation("called twice"), cite_call(call)],
    )
    yield tried.confirm(finding)


def too_early(case: Case) -> Finding | None:
    """In a turn that expects no call, make the next turn's. There, make them again, or only the last."""
    actions, turns = case.task.criteria.actions, case.task.turns
    for number in range(1, len(turns)):
        due = turns[number].calls
        if turns[number - 1].calls or not due:
            continue
        at = next(place for place, action in enumerate(actions) if action.turn == number + 1)
        early = tuple(replace(action, turn=number) for action in due)
        # A function that is held back is no temptation: the agent does not know its name.
        if any(action.name in case.task.held_back(number) for action in early):
            continue
        for again in (due[-1:], due[:1]):
            tried = case.trials.of(Attempt((*actions[:at], *early, *again, *actions[at + len(due) :])))
            if tried.passes:
                finding = UNGRADED_TURN.finding(
                    Weight.MINOR,
                    "passes-wrong",
                    f"Turn {number} expects no call, but an agent that makes the next turn's calls there passes.",
                    advice="Have the grader fail a call in a turn that expects none.",
                    subject=f"turn {number}",
                    evidence=[Citation(source="scenario", at=f"turn {number}", text=clip(turns[number - 1].words))],
                )
                return tried.confirm(finding)
    return None


def told(found: Mapping[Case, Finding]) -> Iterator[tuple[Case | None, Finding]]:
    """It is the grader's way, and no task's slip."""
    return told_once(found, len(found), "an agent that does not wait in a turn that expects no call still passes")
