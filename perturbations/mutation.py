"""What every mutation operator is made of."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from auditor.benchmark import Action, Task
from auditor.benchmark.accepted import accepting
from auditor.benchmark.values import field_of, leaves, replaced
from auditor.checks.case import Case, Context
from auditor.evidence.model import Argument, Call
from auditor.evidence.records import Record


@dataclass(frozen=True)
class Mutant:
    task: Task
    change: str


class Material:
    """What operators draw on, gathered once for a benchmark."""

    def __init__(self, context: Context) -> None:
        self._context = context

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


@dataclass(frozen=True)
class Operator:
    name: str
    defect: str
    """In plain words, to say what a judge would miss."""
    apply: Callable[[Case, random.Random, Material], Mutant | None]


def graded_writes(case: Case) -> list[Call]:
    return [call for call in case.evidence.writes if case.is_graded(call)]


def graded_arguments(case: Case) -> list[Argument]:
    deciding = (a for a in case.evidence.arguments if a.call.writes or a.call.action.accepted is not None)
    return [a for a in deciding if case.affects_grade(a)]


def with_actions(task: Task, actions: Sequence[Action]) -> Task:
    return replace(task, criteria=replace(task.criteria, actions=tuple(actions)))


def with_value(task: Task, argument: Argument, value: Any) -> Mutant:
    actions, position = list(task.criteria.actions), argument.call.position
    old, name = actions[position], str(argument.path[0])
    arguments = replaced(old.arguments, argument.path, value)
    # The grader reads the accepted values, so they must change too.
    accepted = old.accepted and {**old.accepted, name: accepting(arguments[name])}
    actions[position] = replace(old, arguments=arguments, accepted=accepted)
    return Mutant(with_actions(task, actions), f"{argument.call.label}: {argument.name} {argument.value} -> {value}")
