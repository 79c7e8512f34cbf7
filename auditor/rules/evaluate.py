"""Walk a list of calls through a rulebook, keeping track of what each call changes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

from auditor.benchmark import Action, Citation
from auditor.benchmark.values import Steps, brief
from auditor.errors import dotted
from auditor.evidence.language import other_languages
from auditor.evidence.text import Text, clip
from auditor.rules.expression import Scope, Undecided
from auditor.rules.pack import Change, Rule
from auditor.rules.rewrite import SIZES
from auditor.rules.select import Rulebook
from auditor.rules.state import State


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
    state: State | None = field(default=None, compare=False, repr=False)
    """What it leaves for the next call, if the rules were asked."""

    @property
    def broken(self) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.verdict == "broken"]

    @cached_property
    def refused(self) -> bool:
        """Whether the tool itself would raise, so that the call changes nothing."""
        return any(ruling.rule.enforced for ruling in self.broken)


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
    state, version = State(database), book.memo.token(database)
    calls = [{"tool": action.name, "args": action.arguments} for action in actions]
    earlier: list[dict[str, Any]] = []

    def said(words: str | list[str]) -> bool:
        return _said(book, scenario, [words] if isinstance(words, str) else words)

    def take(action: Action, position: int) -> Step:
        rules, tool = book.by_tool.get(action.name), book.pack.tools.get(action.name)
        if tool is None or not (rules or tool.changes):
            return Step(action, state=state)
        variables = {**calls[position], "earlier": earlier[:], "later": calls[position + 1 :], "user_id": user_id}
        functions = _lookups("get", state, version) | _lookups("initial", State(database), version)
        scope = Scope(variables, book.pack.define, functions | {"said": (said, scenario.raw)}, book.memo)
        step = Step(action, tuple(filter(None, (_ruling(rule, scope, state) for rule in rules or ()))))
        changes = () if step.refused else tuple(made for c in tool.changes for made in _apply(c, scope, state))
        return Step(action, step.rulings, changes, "later" in scope.names_read, state.after(changes))

    steps: list[Step] = []
    for position, action in enumerate(actions[:until]):
        if position >= len(known) or known[position].action is not action:
            known = ()
        step = known[position] if known and not known[position].looks_ahead else take(action, position)
        if known and (step.refused, step.changes) != (known[position].refused, known[position].changes):
            known = ()
        steps.append(step)
        state = step.state or state
        if not step.refused:
            earlier.append(calls[position])
    return steps


def _lookups(name: str, state: State, version: Hashable) -> dict[str, tuple[Callable[..., Any], Hashable]]:
    key = version, state.history
    return {name: (state.get, key), SIZES[name]: (state.size, key)}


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


def _ruling(rule: Rule, scope: Scope, state: State) -> Ruling | None:
    try:
        if not scope.holds(rule.when):
            return None
        if scope.holds(rule.require):
            return Ruling(rule, "kept")
    except Undecided as error:
        return Ruling(rule, "undecided", str(error))
    cited = (citation for template in rule.cite for citation in _citations(template, scope, state))
    return Ruling(rule, "broken", scope.text(rule.message), tuple(dict.fromkeys(cited)))


def _citations(template: str, scope: Scope, state: State) -> list[Citation]:
    try:
        values = [(path, state.get(*path)) for path in map(state.place, scope.paths(template))]
    except Undecided:
        return []
    return [
        Citation(source="db", at=dotted(path), text=clip(brief(value)))
        if value == State(state.database).get(*path)
        else Citation(source="computed", at=f"{dotted(path)}, after earlier actions", text=clip(brief(value)))
        for path, value in values
        if value is not None
    ]


def _apply(change: Change, scope: Scope, state: State) -> list[tuple[Steps, Any]]:
    try:
        if not scope.holds(change.when):
            return []
        return [
            (path, scope.value(change.to)) for path in map(state.place, scope.paths(change.at)) if state.can_set(path)
        ]
    except Undecided:  # the call names no such record, which its rules and `unknown-id` report
        return []
