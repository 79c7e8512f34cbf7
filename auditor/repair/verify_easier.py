"""Whether a repair has made its task easier: by grading less, or by telling the user the answer."""

from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Attempt, Criteria, Part
from auditor.benchmark.values import listing
from auditor.checks.case import Case
from auditor.checks.inaction_passes import passes_by_inaction
from auditor.evidence.model import Argument, Origin
from auditor.evidence.text import Text
from auditor.repair.model import Step
from auditor.repair.verify_change import Change, is_by_code

NO_EASIER = "wrong attempts still fail"
NO_ANSWER = "the scenario gives no answer away"

# A shorter value, such as a count of bags, turns up in a sentence by chance. The second opinion reads for those.
_SHORTEST_ANSWER = 3
_LOOKED_UP = (Origin.SHARED, Origin.LINKED, Origin.EARLIER_CALL)


def no_easier(change: Change) -> Step:
    if fault := next(_ways_easier(change), None):
        return Step(NO_EASIER, False, fault)
    if change.is_refusal:
        idle = "so does an agent that does nothing" if _idle_passes(change.new) else "the other criteria must be met"
        return Step(NO_EASIER, True, f"The outcome is now a refusal: only an unchanged database passes, and {idle}.")
    idle = "Doing nothing passed before too" if _idle_passes(change.new) else "Doing nothing does not pass"
    if change.new.trials.toolbox is None:
        return Step(NO_EASIER, True, f"{idle}, going by the criteria. No attempt was run on the tools.")
    return Step(NO_EASIER, True, f"{idle}, and each kept write that was needed still is.")


def _ways_easier(change: Change) -> Iterator[str]:
    old, new = change.old.task.criteria, change.new.task.criteria
    # A task that held only its writes has nothing else to keep when it becomes a refusal.
    had_only_writes = len(old.lines()) == len(change.old.evidence.writes)
    if old.lines() and not new.lines() and not (change.is_refusal and had_only_writes):
        yield "The criteria are emptied. A refusal keeps its lookups, or states what the agent must decline."
    if dropped := _no_longer_graded(old, new):
        yield f"{listing(dropped)} is no longer graded."
    if change.is_refusal:
        return
    if change.drops_all_writes:
        yield "Every expected write is gone, and no finding says that a right agent would leave them out."
    if _idle_passes(change.new) and not _idle_passes(change.old):
        yield "An agent that does nothing now gets the full reward."
    yield from _writes_let_go(change)


def _no_longer_graded(old: Criteria, new: Criteria) -> list[str]:
    holds = {
        Part.STATE: True,
        # The end state can take over from the calls.
        Part.CALLS: bool(new.actions) and not new.grades(Part.STATE),
        Part.WORDS: bool(new.must_say),
        Part.STATEMENTS: bool(new.statements),
        Part.ASSERTIONS: bool(new.assertions),
    }
    return [part.value for part, matters in holds.items() if matters and old.grades(part) and not new.grades(part)]


def _idle_passes(case: Case) -> bool:
    if case.trials.toolbox is None:
        return passes_by_inaction(case.task, case.context.usage)
    return case.trials.of(Attempt()).grade.reward == 1


def _writes_let_go(change: Change) -> Iterator[str]:
    old, new = change.old, change.new
    if old.trials.positions is None or new.trials.positions is None:
        return
    was_at = {action.key: position for position, action in enumerate(old.task.criteria.actions)}
    for position, action in enumerate(new.task.criteria.actions):
        is_kept_write = action.key in was_at and new.context.usage.writes(action)
        if (
            is_kept_write
            and new.trials.changing({position: None}).passes
            and old.trials.changing({was_at[action.key]: None}).grade.failed
        ):
            yield f"An agent that leaves out {action.name} now passes."


def no_answer(change: Change) -> Step:
    if not change.rewords:
        return Step(NO_ANSWER, True, "The scenario is unchanged.")
    if told := list(dict.fromkeys(_answers_told(change))):
        return Step(NO_ANSWER, False, f"The scenario now gives {listing(told)}, which the agent should work out.")
    return Step(NO_ANSWER, True, "It gains no required words, computed amount, looked-up id or tool's name.")


def _answers_told(change: Change) -> Iterator[str]:
    old, new = change.old.task, change.new.task
    before, after = (Text(f"{task.scenario.text}\n{task.ticket}") for task in (old, new))
    # Where each value of the new outcome would come from, if the scenario did not give it.
    evidence = change.new.context.gather(replace(new, scenario=old.scenario))
    values = [
        str(argument.value)
        for argument in evidence.arguments
        if argument.call.writes and _is_worked_out(argument) and not _was_missing(change, str(argument.value))
    ]
    for answer in (*new.criteria.must_say, *values):
        if len(answer) >= _SHORTEST_ANSWER and _gives(after, answer) and not _gives(before, answer):
            yield answer
    # A name of one word, such as `calculate`, is also plain language.
    tools = (action.name for action in new.criteria.actions if not action.name.isalpha())
    yield from (name for name in tools if after.has_exactly(name) and not before.has_exactly(name))


def _is_worked_out(argument: Argument) -> bool:
    if argument.is_id:
        # A user can know the ids of their own orders and cards, and cannot be told to look in a catalogue.
        return argument.origin in _LOOKED_UP
    return argument.origin in (Origin.COMPUTED, Origin.FORMULA) and isinstance(argument.value, int | float)


def _was_missing(change: Change, value: str) -> bool:
    """Whether a finding is that the scenario lacks this very value."""
    about = (f.subject if is_by_code(f) else f"{f.message} {f.advice}" for f in change.repair.findings)
    return any(Text(text).has(value) for text in about)


def _gives(text: Text, answer: str) -> bool:
    try:
        return float(answer) in text.numbers or text.has(answer)
    except ValueError:
        return text.has(answer)
