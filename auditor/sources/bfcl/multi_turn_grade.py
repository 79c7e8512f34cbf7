"""The grade of a multi-turn task. It follows the runner and `multi_turn_checker` of bfcl-eval 2026.3.23.

That package also has a checker for the turns that expect no call, and one for the order of calls. It applies neither.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from auditor.benchmark import Action, Attempt, Grade, Part, Task
from auditor.benchmark.environment import CannotStart, Rehearsal, State, Toolbox, differences

PARTS = (Part.STATE.value, Part.CALLS.value)

_Differences = tuple[tuple[str, str, str], ...]


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """An attempt whose calls have no turns fails if it would fail however they were placed, and is else unknown."""
    if not attempt.finished:
        return _partly({Part.CALLS.value: "the conversation was cut short"}, "the conversation was cut short")
    if not task.criteria.actions:
        return Grade(dict.fromkeys(PARTS, True))
    turns = _by_turn(task, attempt.calls)
    if toolbox is None:
        idle = _idle_turn(task, turns) if turns else None
        return _partly({Part.CALLS.value: idle} if idle else {}, "it needs BFCL's own classes, turn by turn")
    try:
        return _turn_by_turn(task, turns, toolbox) if turns else _without_turns(task, attempt.calls, toolbox)
    except CannotStart as error:
        return Grade(dict.fromkeys(PARTS), dict.fromkeys(PARTS, str(error)), crash=str(error))


def _partly(faults: dict[str, str], why_unknown: str, apart: _Differences = ()) -> Grade:
    parts = {part: False if part in faults else None for part in PARTS}
    return Grade(parts, dict.fromkeys(PARTS, why_unknown) | faults, differences=apart)


def _by_turn(task: Task, calls: Sequence[Action]) -> list[list[Action]] | None:
    """None if a call stands in none of the task's turns."""
    if len(task.turns) == 1:
        return [list(calls)]
    turns = [[call for call in calls if call.turn == number] for number in range(1, len(task.turns) + 1)]
    return turns if sum(map(len, turns)) == len(calls) else None


def _idle_turn(task: Task, turns: Sequence[Sequence[Action]]) -> str | None:
    due = {action.turn for action in task.criteria.actions}
    idle = (number for number, made in enumerate(turns, 1) if number in due and not made)
    return next((f"no call is made in turn {number}" for number in idle), None)


def _turn_by_turn(task: Task, turns: Sequence[Sequence[Action]], toolbox: Toolbox) -> Grade:
    rehearsal, returned = toolbox.rehearsal(task), Counter[str]()
    faults = {Part.CALLS.value: idle} if (idle := _idle_turn(task, turns)) else {}
    apart: _Differences = ()
    with toolbox.open(task) as environment:
        for number, (turn, made) in enumerate(zip(task.turns, turns, strict=True), 1):
            returned.update(reply.text for reply in environment.run(made, watched=False))
            if not turn.calls:
                continue  # what the agent did here shows only in the state after a later turn
            if not apart and (apart := _apart(environment.state(), rehearsal.after_turns[number - 1])):
                faults[Part.STATE.value] = _worded(apart, number)
            if lacking := _not_returned(task, rehearsal, returned, [number]):
                faults.setdefault(Part.CALLS.value, lacking)
    return Grade({part: part not in faults for part in PARTS}, faults, differences=apart)


def _without_turns(task: Task, calls: Sequence[Action], toolbox: Toolbox) -> Grade:
    rehearsal = toolbox.rehearsal(task)
    with toolbox.open(task) as environment:
        returned = Counter(reply.text for reply in environment.run(calls, watched=False))
        # After a last turn that expects no call, nothing is compared.
        apart = _apart(environment.state(), rehearsal.state) if task.turns[-1].calls else ()
    faults = {Part.STATE.value: _worded(apart, len(task.turns))} if apart else {}
    if lacking := _not_returned(task, rehearsal, returned, range(1, len(task.turns) + 1)):
        faults[Part.CALLS.value] = lacking
    return _partly(faults, "the attempt does not say in which turn each call is made", apart)


def _apart(state: State, target: State) -> _Differences:
    return tuple(differences(state, target))


def _worded(apart: _Differences, turn: int) -> str:
    at, ours, wanted = apart[0]
    return f"after turn {turn}, {at} is {ours}; expected: {wanted}"


def _not_returned(task: Task, rehearsal: Rehearsal, returned: Counter[str], turns: Iterable[int]) -> str | None:
    """Each expected call of a turn needs a result of its own, but one result can serve again in a later turn."""
    for turn in turns:
        needed = Counter[str]()
        for number, (action, reply) in enumerate(zip(task.criteria.actions, rehearsal.replies, strict=True), 1):
            needed[reply.text] += action.turn == turn
            if needed[reply.text] > returned[reply.text]:
                return f"by the end of turn {turn}, no call has returned what action {number}, {action.name}, returns"
    return None
