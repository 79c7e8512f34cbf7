"""The benchmark's grader, for recorded conversations."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from auditor.benchmark import Action, Attempt, Grade, Part, Task
from auditor.benchmark.environment import Environment, Rehearsal, State, Toolbox
from auditor.runs.conversation import attempt_of
from auditor.runs.model import Record
from auditor.sources import grade


class _WithoutLookups:
    """The same tools, for a grader that makes no lookup again. τ's own has skipped them since v1.0."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self.name, self.is_own = toolbox.name, toolbox.is_own
        self.tools, self.user_tools = toolbox.tools, toolbox.user_tools

    def open(self, task: Task) -> AbstractContextManager[Environment]:
        return self._toolbox.open(task)

    def rehearsal(self, task: Task) -> Rehearsal:
        return self._toolbox.rehearsal(task)

    def records(self, task: Task) -> dict[str, Any]:
        return self._toolbox.records(task)

    def is_repeated(self, action: Action) -> bool:
        tools = self.user_tools if action.requestor == "user" else self.tools
        tool = tools.get((action.wrapper or action).name)
        is_lookup = tool is not None and tool.writes is False and action.wrapper is None
        return self._toolbox.is_repeated(action) and not is_lookup


class Grader:
    """Attempts that differ in nothing that is graded are run once."""

    def __init__(self, toolbox: Toolbox | None) -> None:
        self.toolbox = toolbox
        self._quick = _WithoutLookups(toolbox) if toolbox else None
        self._tasks: dict[str, Task] = {}
        self._grades: dict[str, Grade] = {}

    def grade(self, task: Task, record: Record, attempt: Attempt | None = None, thorough: bool = False) -> Grade:
        """The grade of the recorded conversation, or of `attempt` in its place.

        A tool that is marked as a lookup can still write, so a grade that surprises is made `thorough`.
        """
        attempt = attempt or attempt_of(record.messages, record.ending, task)
        graded = grade(task, replace(attempt, scores=record.scores))
        if toolbox := self.toolbox if thorough else self._quick:
            task = self._shared(task)
            key = repr([id(task), graded, list(filter(toolbox.is_repeated, attempt.calls))])
            if key not in self._grades:
                self._grades[key] = grade(task, attempt, toolbox)
            graded = self._grades[key]
        return _with_verdicts(graded, task, record.verdicts)

    def end_states(self, task: Task, attempt: Attempt) -> tuple[State, State] | None:
        """The attempt's and the expected one. None without tools."""
        if self._quick is None:
            return None
        task = self._shared(task)
        with self._quick.open(task) as environment:
            environment.run(list(filter(self._quick.is_repeated, attempt.calls)), watched=False)
            return environment.state(), self._quick.rehearsal(task).target

    def _shared(self, task: Task) -> Task:
        """One object for the copies in all runs, so that it is rehearsed once. A fingerprint takes 1 for 1.0."""
        return self._tasks.setdefault(repr([task.format, task.criteria, task.initial, task.turns]), task)


def _with_verdicts(graded: Grade, task: Task, verdicts: Mapping[str, bool]) -> Grade:
    """A statement keeps its recorded verdict only if it is the same, word for word."""
    part = Part.STATEMENTS.value
    if part not in graded.unknown:
        return graded
    statements = task.criteria.statements
    reasons = {name: why for name, why in graded.reasons.items() if name != part}
    met: bool | None = True
    if unmet := [statement for statement in statements if verdicts.get(statement) is False]:
        met, reasons[part] = False, f'the recorded grader found "{unmet[0]}" not met'
    elif any(statement not in verdicts for statement in statements):
        met, reasons[part] = None, "a statement has no recorded verdict, and only a model can check it"
    return replace(graded, parts={**graded.parts, part: met}, reasons=reasons)


def reason_for(graded: Grade) -> str | None:
    """Why a grade is no pass: a part that fails, or else one that is unknown."""
    failed = [part for part, passes in graded.parts.items() if passes is False]
    if graded.crash:
        return f"the grader stops: {graded.crash}"
    return next((f"{part}: {graded.reasons.get(part, 'not met')}" for part in (*failed, *graded.unknown)), None)
