"""What every mutation operator is made of."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from auditor.benchmark import Action, Criteria, Scenario, Task
from auditor.benchmark.accepted import accepting
from auditor.benchmark.values import Steps, dig, field_of, leaves, replaced
from auditor.checks.case import Case, Context
from auditor.evidence.model import Argument, Call
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_days
from auditor.evidence.text import Text, name_words
from auditor.words import words

_STATUS_FIELDS = words("fields", "statuses")
_AVAILABLE_FIELDS = words("fields", "switches")
_MOST_CALLS = 2_000
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Mutant:
    task: Task
    change: str


class Material:
    """What operators draw on, gathered once for a benchmark."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @cached_property
    def tasks(self) -> list[Task]:
        """In an order that does not depend on ids or on the file."""
        return sorted(self._context.benchmark.tasks, key=lambda task: task.fingerprint)

    @cached_property
    def accepted_strings(self) -> dict[str, list[str]]:
        """By argument, the first accepted value of each expected call, if that is a string."""
        strings: dict[str, list[str]] = defaultdict(list)
        for action in (action for task in self.tasks for action in task.criteria.actions):
            for name, values in (action.accepted or {}).items():
                strings[name] += [value for value in values[:1] if value and isinstance(value, str)]
        return strings

    @cached_property
    def demands(self) -> list[tuple[str, frozenset[str]]]:
        """Each line of each statement, with the words that it shares with its task's request."""
        return [
            (line, Text(line).stems & asked)
            for task in self.tasks
            for asked in [Text(task.scenario.text).stems]
            for line in "\n".join(task.criteria.statements).splitlines()
        ]

    @cached_property
    def tables(self) -> dict[str, list[Record]]:
        tables = defaultdict(list)
        for row in self._context.gather.index.rows:
            tables[row.kind].append(row)
        return tables

    @cached_property
    def values(self) -> dict[tuple[str, str], Counter[str]]:
        """The strings under each field of each table."""
        values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for row in self._context.gather.index.rows:
            for path, value in leaves(row.data):
                if isinstance(value, str):
                    values[row.kind, field_of(path)][value] += 1
        return values

    @cached_property
    def calls(self) -> dict[str | None, list[Call]]:
        """Every expected call, by customer; under None, all of them."""
        calls: dict[str | None, list[Call]] = defaultdict(list)
        for case in sorted(self._context.cases, key=lambda case: case.task.fingerprint):
            evidence = case.evidence
            for owner in {None, evidence.user.id if evidence.user else None}:
                calls[owner] += evidence.calls[: len(case.task.criteria.actions)]
            case.release()
        return calls

    @cached_property
    def usual_calls(self) -> list[Call]:
        """Enough of them to show how each tool is used."""
        return self.calls[None][:_MOST_CALLS]

    @cached_property
    def simple_writes(self) -> list[Call]:
        """A call of each tool that writes and names one record."""
        return list({c.action.name: c for c in self.usual_calls if c.writes and len(c.records) == 1}.values())

    @cached_property
    def lookups(self) -> dict[str, Call]:
        """By table, a call that fetches one of its records."""
        simple = (call for call in self.usual_calls if len(call.action.arguments) == 1 and len(call.records) == 1)
        return {call.records[0].kind: call for call in simple if is_lookup(self._context, call)}

    @cached_property
    def states_met(self) -> dict[str, set[Any]]:
        """By tool, the statuses of the records that it is called on."""
        met: dict[str, set[Any]] = defaultdict(set)
        for call in self.usual_calls:
            met[call.action.name].update(value for record in call.records for _, value in states(call, record))
        return met


@dataclass(frozen=True)
class Operator:
    name: str
    defect: str
    """In plain words, to say what a judge would miss."""
    apply: Callable[[Case, random.Random, Material], Mutant | None]
    suits: Callable[[Case], bool] = lambda case: True
    """Whether the task has the kind of outcome that it damages. A study leaves out an operator that suits none."""


def _is_outcome(case: Case, call: Call) -> bool:
    """With no database to look things up in, a call that only reads is the answer too."""
    return call.writes or (not case.evidence.index.database and call.position < len(case.task.criteria.actions))


def is_lookup(context: Context, call: Call) -> bool:
    return call.action.requestor == "assistant" and not context.usage.may_write(call.action)


def states(call: Call, record: Record) -> list[tuple[Steps, Any]]:
    """A record's status and availability: at its top, or on the date that stands beside its id in the call."""
    arguments = call.action.arguments
    entries = [dig(arguments, path[:-1]) for path, value in leaves(arguments) if value == record.id]
    beside = {str(value) for entry in entries for _, value in leaves(entry)}
    return [
        (path, value)
        for path, value in record.leaves
        if (len(path) == len(record.path) + 1 or path[-2] in beside)
        and not any(isinstance(step, int) for step in path)
        and set(name_words(field_of(path))[-1:]) & (_AVAILABLE_FIELDS if value is True else _STATUS_FIELDS)
    ]


def graded_writes(case: Case) -> list[Call]:
    return [call for call in case.evidence.calls if _is_outcome(case, call) and case.is_graded(call)]


def graded_arguments(case: Case) -> list[Argument]:
    return [a for a in case.evidence.arguments if _is_outcome(case, a.call) and case.affects_grade(a)]


def other_amount(amount: float, chance: random.Random) -> float:
    if amount == int(amount) and abs(amount) < 20:
        return amount + 1
    step = max(1, round(abs(amount) * chance.uniform(0.03, 0.2)))
    return round(amount + chance.choice((step, -step)), 2)


def other_date(text: str, chance: random.Random) -> str | None:
    """A day or two away. None if the text is no date."""
    if not (_ISO_DATE.match(text) and as_days(text)):
        return None
    try:
        moved = date.fromisoformat(text[:10]) + timedelta(chance.choice((-2, -1, 1, 2)))
    except (ValueError, OverflowError):
        return None
    return moved.isoformat() + text[10:]


def with_criteria(task: Task, criteria: Criteria) -> Task:
    """Where the user is scripted, each call goes to its turn, or to the last if the task has no such turn."""
    if not (last := len(task.turns)):
        return replace(task, criteria=criteria)
    actions = tuple(replace(action, turn=min(action.turn or last, last)) for action in criteria.actions)
    turns = (
        replace(turn, calls=tuple(action for action in actions if action.turn == number))
        for number, turn in enumerate(task.turns, 1)
    )
    return replace(task, criteria=replace(criteria, actions=actions), turns=tuple(turns))


def with_actions(task: Task, actions: Sequence[Action]) -> Task:
    return with_criteria(task, replace(task.criteria, actions=tuple(actions)))


def without_sentence(task: Task, part: str, sentence: str) -> Task:
    """A scripted user's messages, which the scenario only repeats, lose it too."""
    old = task.scenario.parts[part]
    new = old.replace(sentence, "", 1).strip()
    scenario = Scenario({name: text for name, text in (task.scenario.parts | {part: new}).items() if text})
    if not task.turns:
        return replace(task, scenario=scenario)
    turns = tuple(replace(turn, words=new) if turn.words == old else turn for turn in task.turns)
    history = tuple(one | {"content": new} if one.get("content") == old else one for one in task.initial.history)
    return replace(task, scenario=scenario, turns=turns, initial=replace(task.initial, history=history))


def with_value(task: Task, argument: Argument, value: Any) -> Mutant:
    actions, position = list(task.criteria.actions), argument.call.position
    old, name = actions[position], str(argument.path[0])
    arguments = replaced(old.arguments, argument.path, value)
    # The grader reads the accepted values, so they must change too.
    accepted = old.accepted and {**old.accepted, name: accepting(arguments[name])}
    actions[position] = replace(old, arguments=arguments, accepted=accepted)
    return Mutant(with_actions(task, actions), f"{argument.call.label}: {argument.name} {argument.value} -> {value}")
