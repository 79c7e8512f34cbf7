"""How a plain table is graded: as its `grading` states or, where nothing is stated, by a guess."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Action, Attempt, Criteria, Grade, Part, Task
from auditor.benchmark.environment import Toolbox
from auditor.errors import AuditError, suggestion
from auditor.sources import tau_grade

WAYS = {
    "state": Part.STATE,
    "calls": Part.CALLS,
    "names": Part.CALLS,
    "words": Part.WORDS,
    "statements": Part.STATEMENTS,
}
_CHOICES = (
    "Give one or more of: state (the end state), calls (calls with their arguments), names (call names only), "
    "words (text that must be said), statements (a model judges them)."
)
_UNREAD = "outcome"
"""The one part of the grade of a row whose outcome is in columns that were not read."""

_MEANINGS = {
    Part.STATE: "the final state must equal the state after the expected actions.",
    Part.CALLS: "every expected call, lookups too, must be made. `any passed` means all the listed arguments.",
    Part.WORDS: "each `say` must stand in one of the agent's messages, in any case.",
    Part.STATEMENTS: "a model checks each `statement` against the conversation.",
}
_NOT_STATED = "The benchmark does not say how it grades, so take each part that a task lists as `graded` to count."
_STATED = "The benchmark states how it grades. Only the parts that a task lists as `graded` count."
_PARTLY_STATED = "The benchmark states how it grades some tasks. Take each part that a task lists as `graded` to count."


def ways_in(stated: Any) -> frozenset[str]:
    """From a list, or from words with commas, plus signs or the like between them. Empty if nothing is stated."""
    text = " ".join(map(str, stated)) if isinstance(stated, list | tuple) else "" if stated is None else str(stated)
    ways = frozenset(re.findall(r"""[^\s,;+|/&\[\]"']+""", text.casefold()))
    if wrong := ways - WAYS.keys():
        raise AuditError(f"'{min(wrong)}' is no way of grading.{suggestion(min(wrong), WAYS)} {_CHOICES}")
    if {"calls", "names"} <= ways:
        raise AuditError("'calls' compares a call's arguments and 'names' does not. Give one of the two.")
    return ways


def criteria_of(actions: tuple[Action, ...], prose: tuple[str, ...], ways: frozenset[str]) -> Criteria:
    if not ways:
        # Whatever the row expects is taken to count, lookups too.
        parts = [Part.STATE, Part.CALLS] if actions or not prose else []
        parts += [Part.STATEMENTS] if prose else []
        return Criteria(actions, statements=prose, basis=frozenset(part.value for part in parts), is_guessed=True)
    return Criteria(
        tuple(replace(action, compare_args=()) for action in actions) if "names" in ways else actions,
        must_say=prose if "words" in ways else (),
        statements=prose if "statements" in ways or "words" not in ways else (),
        basis=frozenset(WAYS[way].value for way in ways),
    )


def without_empty_parts(criteria: Criteria) -> Criteria:
    """What is stated for a whole table does not promise that every row has calls, words and statements."""
    content = {Part.CALLS: criteria.actions, Part.WORDS: criteria.must_say, Part.STATEMENTS: criteria.statements}
    empty = {part for part, written in content.items() if not written}
    return replace(criteria, basis=criteria.basis - empty or criteria.basis)


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """As τ grades, but a call must have every listed argument, and words get no greeting and keep their commas."""
    criteria = task.criteria
    if criteria.unread:
        return Grade({_UNREAD: None}, {_UNREAD: "it may be in columns that were not read"})
    actions = tuple(
        replace(action, compare_args=tuple(action.arguments)) if action.compare_args is None else action
        for action in criteria.actions
    )
    graded = tau_grade.grade(replace(task, criteria=replace(criteria, actions=actions, must_say=())), attempt, toolbox)
    said = [message.casefold() for message in attempt.said]
    unsaid = [text for text in criteria.must_say if not any(text.casefold() in message for message in said)]
    if not (unsaid and Part.WORDS in graded.parts):
        return graded
    part, reason = Part.WORDS.value, f'the agent never says "{unsaid[0]}"'
    return replace(graded, parts={**graded.parts, part: False}, reasons={**graded.reasons, part: reason})


def described(tasks: Sequence[Task] = ()) -> str:
    """The grading of these tasks, in words for a judge."""
    known = [task.criteria for task in tasks if task.has_outcome]
    stated = [criteria for criteria in known if not criteria.is_guessed]
    if stated:
        opening = _STATED if len(stated) == len(known) else _PARTLY_STATED
        parts = [part for part in _MEANINGS if any(criteria.grades(part) for criteria in known)]
    else:
        opening, parts = _NOT_STATED, [Part.STATE, Part.CALLS, Part.STATEMENTS]
    return "\n".join([opening, "", *(f"{part}: {_MEANINGS[part]}" for part in parts)])
