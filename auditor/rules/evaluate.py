"""Walk a list of calls through a rulebook, keeping track of what each call changes."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from auditor.benchmark import Action, Citation
from auditor.benchmark.values import Steps, brief, dig, replaced
from auditor.errors import dotted
from auditor.evidence.language import other_languages
from auditor.evidence.text import Text, clip
from auditor.rules.expression import Scope, Undecided
from auditor.rules.pack import Change, Rule
from auditor.rules.select import Rulebook


@dataclass(frozen=True)
class Ruling:
    """What one rule says about one call that it applies to."""

    rule: Rule
    verdict: Literal["kept", "broken", "undecided"]
    message: str = ""
    evidence: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class Step:
    action: Action
    rulings: tuple[Ruling, ...] = ()
    changes: tuple[tuple[Steps, Any], ...] = ()
    """The places that the pack says this call sets, with their new values."""
    looks_ahead: bool = field(default=False, compare=False, repr=False)
    """Whether the rules read the calls after it."""

    @property
    def broken(self) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.verdict == "broken"]

    @property
    def refused(self) -> bool:
        """Whether the tool itself would raise, so that the call changes nothing."""
        return any(ruling.rule.enforced for ruling in self.broken)


class _Identity:
    """A database as a key. Holding on to it keeps its address from being used again."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


class _State:
    """The database with the calls' changes laid over it; no table is copied."""

    def __init__(self, database: dict[str, Any]) -> None:
        self.database = database
        self.changes: list[tuple[Steps, Any]] = []

    def initial(self, *path: Any) -> Any:
        return self._before(_resolved(path, self._before))

    def get(self, *path: Any) -> Any:
        return self._now(self.place(path))

    def place(self, path: Steps) -> Steps:
        return _resolved(path, self._container)

    def can_set(self, path: Steps) -> bool:
        """Tables are made on the way to a place, but a list is not extended."""
        for at, step in enumerate(path):
            parent = self._container(path[:at])
            if isinstance(parent, list) and not (isinstance(step, int) and 0 <= step < len(parent)):
                return False
        return True

    def _before(self, path: Steps) -> Any:
        return dig(self.database, path)

    def _container(self, path: Steps) -> Any:
        """The value at `path` without the changes inside it. They leave its shape alone, and would cost a copy."""
        for place, new in reversed(self.changes):
            if place == path[: len(place)]:
                return dig(new, path[len(place) :])
        return dig(self.database, path)

    def _now(self, path: Steps) -> Any:
        value = dig(self.database, path)
        for place, new in self.changes:
            if place == path[: len(place)]:
                value = dig(new, path[len(place) :])
            elif path == place[: len(path)]:
                # Another change of the same call may have shortened a list on the way.
                with suppress(IndexError):
                    value = replaced(value, place[len(path) :], new)
        return value


def _resolved(path: Steps, look_up: Callable[[Steps], Any]) -> Steps:
    """`path` with each number as its parent needs it: a list takes a position, and a table's keys are text."""
    for at, step in enumerate(path):
        if type(step) is int or (type(step) is str and step.isdecimal()):
            wanted = int if isinstance(look_up(path[:at]), list) else str
            if type(step) is not wanted:
                path = (*path[:at], wanted(step), *path[at + 1 :])
    return path


def evaluate(
    book: Rulebook,
    database: dict[str, Any],
    actions: Sequence[Action],
    scenario: Text,
    user_id: str | None,
    known: Sequence[Step] = (),
    until: int | None = None,
) -> list[Step]:
    """One step for each action, in order. Answers are remembered by database, so never change one in place.

    `known` are the steps of another walk in the same situation, which are reused as far as the two agree.
    The actions from `until` on get no step, and count only as later calls.
    """
    state = _State(database)
    calls = [{"tool": action.name, "args": action.arguments} for action in actions]
    version = _Identity(database)

    def said(words: str | list[str]) -> bool:
        return _said(book, scenario, [words] if isinstance(words, str) else words)

    steps: list[Step] = []
    for position, action in enumerate(actions[:until]):
        if position >= len(known) or known[position].action is not action:
            known = ()
        elif not known[position].looks_ahead:
            steps.append(known[position])
            state.changes += known[position].changes
            continue
        rules, tool = book.by_tool.get(action.name), book.pack.tools.get(action.name)
        if tool is None or not (rules or tool.changes):
            steps.append(Step(action))
            continue
        earlier = [call for call, step in zip(calls, steps, strict=False) if not step.refused]
        variables = {
            **calls[position],
            "earlier": earlier,
            "later": calls[position + 1 :],
            "user_id": user_id,
        }
        functions: dict[str, tuple[Callable[..., Any], Hashable]] = {
            "get": (state.get, (version, repr(state.changes))),
            "initial": (state.initial, version),
            "said": (said, scenario.raw),
        }
        scope = Scope(variables, book.pack.define, functions, book.memo)
        step = Step(action, tuple(filter(None, (_ruling(rule, scope, state) for rule in rules or ()))))
        changes = () if step.refused else tuple(made for c in tool.changes for made in _apply(c, scope, state))
        step = Step(action, step.rulings, changes, "later" in scope.names_read)
        state.changes += changes
        if known and (step.refused, changes) != (known[position].refused, known[position].changes):
            known = ()
        steps.append(step)
    return steps


def _said(book: Rulebook, scenario: Text, words: list[str]) -> bool:
    """A pack's words are taken to be English, or in the language of the policy that it quotes."""
    if scenario.is_english:
        return any(map(scenario.affirms, words))
    if scenario.languages[0] in _languages(tuple(rule.quote for rule in book.pack.rules)):
        return any(scenario.affirms(word) or (not word.isascii() and scenario.has(word)) for word in words)
    raise Undecided("said(...) cannot read a scenario that is in another language than the rules")


@lru_cache(maxsize=8)
def _languages(quotes: tuple[str, ...]) -> tuple[str, ...]:
    return other_languages(quotes)


def _ruling(rule: Rule, scope: Scope, state: _State) -> Ruling | None:
    try:
        if not scope.holds(rule.when):
            return None
        if scope.holds(rule.require):
            return Ruling(rule, "kept")
    except Undecided as error:
        return Ruling(rule, "undecided", str(error))
    cited = (citation for template in rule.cite for citation in _citations(template, scope, state))
    return Ruling(rule, "broken", scope.text(rule.message), tuple(dict.fromkeys(cited)))


def _citations(template: str, scope: Scope, state: _State) -> list[Citation]:
    try:
        values = [(path, state.get(*path)) for path in map(state.place, scope.paths(template))]
    except Undecided:
        return []
    return [
        Citation(source="db", at=dotted(path), text=clip(brief(value)))
        if value == state.initial(*path)
        else Citation(source="computed", at=f"{dotted(path)}, after earlier actions", text=clip(brief(value)))
        for path, value in values
        if value is not None
    ]


def _apply(change: Change, scope: Scope, state: _State) -> list[tuple[Steps, Any]]:
    try:
        if not scope.holds(change.when):
            return []
        return [
            (path, scope.value(change.to)) for path in map(state.place, scope.paths(change.at)) if state.can_set(path)
        ]
    except Undecided:  # the call names no such record, which its rules and `unknown-id` report
        return []
