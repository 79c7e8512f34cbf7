"""Edits to the expected calls of a task whose user is scripted, and the repairs of one that need no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditor.benchmark import Action, Edit, Finding, Place, Task, Weight
from auditor.benchmark.task import TURN
from auditor.checks import dictated_text, withheld_tool
from auditor.checks.case import Case
from auditor.repair.entry import cited_call, place_of
from auditor.repair.model import Repair, Unusable
from auditor.sources.call_text import written


def edits_in_turns(task: Task, number: int | None, call: Action | None, *, is_added: bool) -> Iterator[Edit]:
    """Put a call before the action of that number, or in its place. No number is the end, and no call removes it."""
    old_turn = task.criteria.actions[number - 1].turn if number else len(task.turns)
    call = _in_its_turn(task, call, old_turn) if call else None
    if number and not is_added:
        if (place := _own_place(task, number)) is None:
            raise Unusable(f"action {number} is written in one text with another call, so it cannot be edited.")
        if call and call.turn == old_turn:
            yield Edit("set", place, written(call))
            return
        yield Edit("remove", place)
    if call and (turn := place_of(task, f"calls of turn {call.turn}")):
        # So a call that moves to a later turn is the first there, and one that moves to an earlier turn the last.
        ahead = enumerate(task.criteria.actions[: number - 1 if number else None], 1)
        texts = {place_of(task, f"action {other}") for other, action in ahead if action.turn == call.turn}
        yield Edit("insert", turn.below(len(texts)), written(call))


def _in_its_turn(task: Task, call: Action, default: int | None) -> Action:
    arguments = dict(call.arguments)
    turn = arguments.pop(TURN, default)
    if type(turn) is not int or not 1 <= turn <= len(task.turns):
        raise Unusable(f"There is no turn {turn!r}.")
    return replace(call, arguments=arguments, turn=turn)


def _own_place(task: Task, number: int) -> Place | None:
    """Of an action, unless it shares its text with another."""
    places = [place_of(task, f"action {other}") for other in range(1, len(task.criteria.actions) + 1)]
    return places[number - 1] if places.count(places[number - 1]) == 1 else None


def turn_repairs(case: Case, findings: Sequence[Finding]) -> Iterator[Repair]:
    task, done = case.task, set[str]()
    for finding in findings if task.is_graded_by_turn else ():
        call = cited_call(case, finding)
        if call is None or call.label in done or finding.weight < Weight.FIRM:
            continue
        make = {dictated_text.CHECK.id: _as_dictated, withheld_tool.CHECK.id: _offered_at_once}.get(finding.check)
        if make and (repair := make(task, call.position + 1, finding)):
            done.add(call.label)
            yield repair


def _as_dictated(task: Task, number: int, finding: Finding) -> Repair | None:
    """The counterexample is the expected attempt with the dictated text in it."""
    actions, place = task.criteria.actions, _own_place(task, number)
    if not (place and finding.counterexample and len(finding.counterexample.calls) == len(actions)):
        return None
    if any(cited.source == "scenario" and "\\" in cited.text for cited in finding.evidence):
        return None  # the user may mean the backslash, or the character that it escapes
    call = replace(actions[number - 1], arguments=finding.counterexample.calls[number - 1]["arguments"])
    summary = f"Have action {number}, {call.name}, pass the text to the letter."
    return Repair(task.id, (finding,), (Edit("set", place, written(call)),), summary)


def _offered_at_once(task: Task, number: int, finding: Finding) -> Repair | None:
    """Only where another tool stays held back. Else the turn that brings it would test nothing."""
    name = task.criteria.actions[number - 1].name
    place = place_of(task, f"new tool {name}")
    bringing = next((turn for turn in task.turns if name in turn.new_tools), None)
    if not (place and bringing) or all(
        call.name == name or call.name not in bringing.new_tools for call in bringing.calls
    ):
        return None
    return Repair(
        task.id, (finding,), (Edit("remove", place),), f"Offer {name} from the start: action {number} needs it."
    )
