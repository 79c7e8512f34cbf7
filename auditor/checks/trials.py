"""Attempts that differ from a task's expected one in one thing, and what the grader makes of them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from auditor.benchmark import Action, Attempt, Citation, Counterexample, Finding, Grade, Part, Task
from auditor.benchmark.environment import CannotStart, Lost, Reply, Toolbox
from auditor.evidence.usage import Usage
from auditor.sources import grade
from auditor.sources.tau_calls import PAYLOAD


@dataclass(frozen=True)
class Tried:
    attempt: Attempt
    grade: Grade
    refusal: str | None = None
    """Why a tool refused a call that it accepts in the expected attempt. No agent would end that way."""

    @property
    def passes(self) -> bool:
        """In every part that code can compute."""
        return not (self.grade.failed or self.grade.crash) and set(self.grade.unknown) <= {Part.STATEMENTS}

    @property
    def fails_though_legal(self) -> bool:
        return self.grade.failed and not self.refusal

    def citation(self, at: str) -> Citation:
        """`at` says how the attempt differs."""
        faults = [self.grade.reasons[part] for part, passes in self.grade.parts.items() if passes is False]
        text = f"the tool refuses it: {self.refusal}" if self.refusal else "; ".join(faults) or "the grader passes it"
        return Citation(source="replay", at=at, text=text)

    def confirm(self, finding: Finding, *evidence: Citation) -> Finding:
        shown = {"counterexample": Counterexample.of(self.attempt, self.grade)}
        return finding.model_copy(update=shown | {"evidence": (*evidence, *finding.evidence)})

    def refute(self, finding: Finding, at: str) -> Finding:
        note = {"refuted": True, "severity": "note", "weight": 0.0, "effect": "none"}
        return self.confirm(finding, self.citation(at)).model_copy(update=note)


class Trials:
    """Without the tools, only the calls and the words can be graded. With them, any method may raise `Lost`."""

    def __init__(self, task: Task, toolbox: Toolbox | None, usage: Usage) -> None:
        self._task, self.toolbox, self._usage = task, toolbox, usage

    def of(self, attempt: Attempt) -> Tried:
        return Tried(attempt, grade(self._task, attempt, self.toolbox))

    @cached_property
    def positions(self) -> list[int] | None:
        """The expected actions that each trial starts from. None if they fail their own grader."""
        actions = self._task.criteria.actions
        everything = list(range(len(actions)))
        if self.toolbox is None:
            return None if self.of(self._attempt(actions)).grade.failed else everything
        try:
            replies = self.toolbox.rehearsal(self._task).replies
        except (CannotStart, Lost):
            return None
        # Leaving out the lookups makes each trial quicker, unless one of them matters, as a login does.
        lean = [place for place in everything if replies[place].changes or self._usage.may_write(actions[place])]
        for places in [everything] if lean == everything else [lean, everything]:
            if self.of(self._attempt([actions[place] for place in places])).passes:
                return places
        return None

    def changing(self, changes: Mapping[int, dict[str, Any] | None]) -> Tried:
        """The expected attempt with other arguments for the actions at these positions. None leaves one out."""
        actions = self._task.criteria.actions
        calls = {
            place: actions[place] if place not in changes else with_arguments(actions[place], arguments)
            for place in sorted({*(self.positions or ()), *changes})
            if (arguments := changes.get(place, {})) is not None
        }
        tried = self.of(self._attempt(list(calls.values())))
        if self.toolbox is None or all(arguments is None for arguments in changes.values()):
            return tried
        expected = self.toolbox.rehearsal(self._task).replies
        replies = zip(calls, self.replies(tried.attempt.calls), strict=True)
        return replace(tried, refusal=next((r.error for at, r in replies if r.error and not expected[at].error), None))

    def adding(self, action: Action) -> Tried:
        actions = self._task.criteria.actions
        return self.of(self._attempt([*(actions[place] for place in self.positions or ()), action]))

    def replies(self, calls: Sequence[Action], watched: bool = False) -> list[Reply]:
        assert self.toolbox is not None
        with self.toolbox.open(self._task) as environment:
            return environment.run(calls, watched=watched)

    def each(self, position: int, others: Mapping[str, dict[str, Any]]) -> dict[str, Tried]:
        """By its label, each other set of arguments for one action. Nothing if they cannot be tried."""
        try:
            return {at: self.changing({position: arguments}) for at, arguments in others.items() if self.positions}
        except Lost:
            return {}

    def _attempt(self, calls: Sequence[Action]) -> Attempt:
        return Attempt(tuple(calls), self._task.criteria.must_say)


def settled(finding: Finding, tried: Mapping[str, Tried]) -> Finding:
    """A claim that one of these attempts is right too, and fails.

    One that the tools accept and the grader fails confirms it. If there is none, it is refuted. Where a grade could
    not be computed, the claim stands as it is.
    """
    for at, one in tried.items():
        if one.fails_though_legal:
            return one.confirm(finding, one.citation(at))
    if not tried or not all(one.passes or one.refusal for one in tried.values()):
        return finding
    at = min(tried, key=lambda label: bool(tried[label].refusal))
    return tried[at].refute(finding, at)


def with_arguments(action: Action, arguments: dict[str, Any]) -> Action:
    wrapper = action.wrapper
    if wrapper:
        wrapper = replace(wrapper, arguments=wrapper.arguments | {PAYLOAD: json.dumps(arguments)})
    return replace(action, arguments=arguments, wrapper=wrapper, accepted=None)
