"""Ask the grader what else it would accept or refuse."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from auditor.benchmark import Action, Citation, Finding, Part, Weight
from auditor.benchmark.values import brief, field_of, leaves, replaced
from auditor.checks import inaction_passes, no_effect
from auditor.checks.case import Case, Check, cite_call
from auditor.errors import dotted
from auditor.evidence.fields import is_prose_field
from auditor.evidence.model import Call, Origin
from auditor.evidence.spelling import as_days
from auditor.evidence.text import name_words, stem, stems
from auditor.replay.findings import holds
from auditor.replay.session import Replay, Session, described

UNNEEDED_WRITE = Check("unneeded-write", "The grader passes an agent that leaves out one write", witness="replay")
ORDER_SENSITIVE = Check("order-sensitive", "The same list in another order gives another end state", witness="replay")
FREE_TEXT_STATE = Check("free-text-state", "Free text enters the graded end state", witness="replay")
UNREPEATABLE_STATE = Check("unrepeatable-state", "The same actions give another end state each time", witness="replay")

_SEQUENCES = stems("flight leg segment route stop step waypoint path itinerary sequence ranking priority".split())


class Prober:
    def __init__(self, session: Session, case: Case, expected: Replay) -> None:
        self._session, self._case, self._expected = session, case, expected
        self._criteria = case.task.criteria
        # Lookups change nothing, and leaving them out makes each probe quicker.
        self._calls = [
            call
            for call, step in zip(case.evidence.calls, expected.steps, strict=False)
            if step.changes or call.writes or call.action.wrapper or "unlock" in name_words(call.action.name)
        ]

    def __iter__(self) -> Iterator[Finding]:
        if not self._criteria.basis & {Part.STATE, Part.ASSERTIONS}:
            return
        idle = list(self._inaction())
        yield from idle
        # Each probe is compared with the expected actions, which must first pass their own grader.
        if not (self._calls and self._passes(self._expected)):
            return
        if not self._passes(self._again()):
            # A call that left the database alone may have mattered, as a login does.
            self._calls = list(self._case.evidence.calls[: len(self._expected.steps)])
            if not self._passes(again := self._again()):
                yield self._unrepeatable(again)
                return
        for call in self._calls:
            if call.writes and not self._expected.steps[call.position].error:
                yield from () if idle else self._dropped(call)
                yield from self._reordered(call)
                yield from self._reworded(call)

    def _again(self) -> Replay:
        return self._session.run(self._case.task, [call.action for call in self._calls])

    def _with(self, call: Call, arguments: dict[str, Any] | None) -> Replay:
        """The expected writes, with one left out or given other arguments."""
        other = [] if arguments is None else [_changed(call.action, arguments)]
        return self._session.run(
            self._case.task, [a for c in self._calls for a in (other if c is call else [c.action])]
        )

    def _passes(self, replay: Replay) -> bool:
        basis = self._criteria.basis
        same_state = Part.STATE not in basis or replay.state == self._expected.state
        return same_state and (Part.ASSERTIONS not in basis or holds(self._case, replay))

    def _unrepeatable(self, again: Replay) -> Finding:
        return UNREPEATABLE_STATE.finding(
            Weight.FIRM,
            "fails-correct",
            "The expected actions fail their own grader when they are run a second time.",
            advice="Derive new ids and times from the database, not from chance or the clock.",
            subject="",
            evidence=self._differences(again, "second run"),
        )

    def _inaction(self) -> Iterator[Finding]:
        criteria = self._criteria
        demands: dict[str, object] = {
            Part.CALLS: criteria.actions,
            Part.WORDS: criteria.must_say,
            Part.STATEMENTS: criteria.statements,
        }
        if not any(demands.get(part) for part in criteria.basis) and self._passes(
            self._session.run(self._case.task, [])
        ):
            yield replace(inaction_passes.CHECK, witness="replay").finding(
                Weight.MINOR,
                "passes-wrong",
                "An agent that does nothing gets the full reward.",
                advice="Make the expected actions change the graded state, or also grade what the agent says.",
                subject="",
                evidence=[Citation(source="replay", at="no actions", text="the initial state already passes")],
            )

    def _dropped(self, call: Call) -> Iterator[Finding]:
        if self._criteria.grades(Part.CALLS) or self._is_taken_back(call) or not self._passes(self._with(call, None)):
            return
        changes = self._expected.steps[call.position].changes
        check = UNNEEDED_WRITE if changes else replace(no_effect.CHECK, witness="replay")
        what = described(changes[0]) if changes else "it changes nothing"
        yield check.finding(
            Weight.MINOR if changes else Weight.WEAK,
            "passes-wrong",
            f"An agent that leaves out {call.action.name} still passes.",
            advice="Grade what this write changes, or remove it from the expected actions.",
            subject=call.action.key,
            evidence=[Citation(source="replay", at=call.label, text=what), cite_call(call)],
        )

    def _is_taken_back(self, call: Call) -> bool:
        """A change that the user revises or takes back is meant to leave no trace."""
        steps = self._expected.steps
        later = [other for other in self._calls if other.position > call.position]
        revised = any(o.action.name == call.action.name and o.records[:1] == call.records[:1] for o in later)
        overwritten = {path for other in later for path, _, _ in steps[other.position].changes}
        changed = [path for path, _, _ in steps[call.position].changes]
        return revised or (
            bool(changed) and all(any(path[: len(other)] == other for other in overwritten) for path in changed)
        )

    def _reordered(self, call: Call) -> Iterator[Finding]:
        arguments = call.action.arguments
        for names in _unordered_lists(arguments):
            size = len(arguments[names[0]])
            for order in dict.fromkeys([tuple(reversed(range(size))), (*range(1, size), 0)]):
                shuffled = arguments | {name: [arguments[name][place] for place in order] for name in names}
                if shuffled == arguments or self._passes(replay := self._with(call, shuffled)):
                    continue
                yield ORDER_SENSITIVE.finding(
                    Weight.WEAK,
                    "fails-correct",
                    f"{call.action.name} with {' and '.join(names)} in another order gives another end state.",
                    advice="Have the tool, or the grader, treat the list as a set.",
                    subject=f"{call.action.key} {names[0]}",
                    evidence=[*self._differences(replay, "reordered"), cite_call(call)],
                )
                break

    def _reworded(self, call: Call) -> Iterator[Finding]:
        for argument in self._case.evidence.arguments:
            is_prose = is_prose_field(argument.field) and isinstance(argument.value, str) and " " in argument.value
            if argument.call is not call or not is_prose or argument.origin not in (Origin.FREE_TEXT, Origin.SCENARIO):
                continue
            replay = self._with(call, replaced(call.action.arguments, argument.path, f"That is: {argument.value}"))
            # A tool that refuses other words has a fixed list, which an agent is told.
            refused = sum(bool(s.error) for s in replay.steps) > sum(
                bool(self._expected.steps[c.position].error) for c in self._calls
            )
            if not refused and not self._passes(replay):
                yield FREE_TEXT_STATE.finding(
                    Weight.WEAK if self._case.evidence.scenario.has(argument.value) else Weight.FIRM,
                    "fails-correct",
                    f"{call.action.name} stores {argument.name} as written, so an agent that words it otherwise fails.",
                    advice="Give the argument a fixed list of values, or leave it out of the graded state.",
                    subject=f"{call.action.key} {argument.name}",
                    evidence=[*self._differences(replay, "reworded"), cite_call(call)],
                )

    def _differences(self, replay: Replay, how: str) -> list[Citation]:
        ours, theirs = (
            {place: value for path, _, new in state for place, value in leaves(new, path)}
            for state in (self._expected.state, replay.state)
        )
        places = [place for place in ours | theirs if ours.get(place) != theirs.get(place)][:2]
        shown = (
            (place, *(brief(side[place]) if place in side else "as it was" for side in (theirs, ours)))
            for place in places
        )
        errors = [Citation(source="replay", at=how, text=step.error) for step in replay.steps if step.error]
        return [
            Citation(source="replay", at=dotted(at), text=f"{how}: {a}; expected: {b}") for at, a, b in shown
        ] + errors[:1]


def _changed(action: Action, arguments: dict[str, Any]) -> Action:
    wrapper = action.wrapper
    if wrapper and "arguments" in wrapper.arguments:
        wrapper = replace(wrapper, arguments=wrapper.arguments | {"arguments": json.dumps(arguments)})
    return replace(action, arguments=arguments, wrapper=wrapper)


def _unordered_lists(arguments: dict[str, Any]) -> list[list[str]]:
    """The lists that stand for sets. A list of plain values pairs up with the others of its length."""
    by_length: dict[int, list[str]] = {}
    for name, value in arguments.items():
        if isinstance(value, list) and len(value) > 1:
            by_length.setdefault(len(value), []).append(name)
    groups: list[list[str]] = []
    for names in by_length.values():
        paired = any(not isinstance(arguments[name][0], dict) for name in names)
        groups += [names] if paired else [[name] for name in names]
    return [names for names in groups if not any(_is_sequence(name, arguments[name]) for name in names)]


def _is_sequence(name: str, entries: Sequence[Any]) -> bool:
    """Legs of a journey, by their name or by each having its date or its place in line."""
    fields = {field_of(path) for path, value in leaves(list(entries)) if as_days(value)}
    dated = any({"date", "time"} & set(name_words(field)) and "birth" not in field for field in fields)
    return dated or any(stem(word) in _SEQUENCES for word in name_words(name))
