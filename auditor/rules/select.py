"""Which pack goes with a policy, and which of its rules still stand."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from auditor.benchmark import Benchmark, Policy
from auditor.benchmark.wording import wording
from auditor.files import datasets_dir, read_text
from auditor.rules.memo import Memo
from auditor.rules.pack import Pack, Rule, read_pack

_OPENING_WORDS = 5


@dataclass(frozen=True)
class Rulebook:
    """A pack held against one policy."""

    pack: Pack
    policy: Policy
    memo: Memo = field(default_factory=Memo, compare=False, repr=False)

    @cached_property
    def active(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.pack.rules if self.policy.contains(rule.quote))

    @cached_property
    def stale(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.pack.rules if not self.policy.contains(rule.quote))

    @cached_property
    def by_tool(self) -> dict[str, list[Rule]]:
        return {tool: [rule for rule in self.active if tool in rule.tools] for tool in self.pack.tools}

    @cached_property
    def items(self) -> dict[str, list[str]]:
        """The ids of the policy items that each rule decides."""
        quoted = self.policy.items_quoted
        return {r.id: [i.id for i in quoted(r.quote, r.section) or quoted(r.quote)] for r in self.active}


@cache
def _shipped(path: Path) -> Pack:
    return read_pack(path)


def select_rules(benchmark: Benchmark, file: Path | None = None) -> Rulebook | None:
    """The given pack, else `rules.toml` beside the tasks, else the shipped pack that the policy bears out."""
    if file is None and benchmark.folder and (benchmark.folder / "rules.toml").exists():
        file = benchmark.folder / "rules.toml"
    if file:
        return Rulebook(read_pack(file), benchmark.policy)
    return shipped_rules(benchmark.policy) or _outgrown(benchmark)


def shipped_rules(policy: Policy) -> Rulebook | None:
    return next((book for book in _candidates(policy) if len(book.active) > len(book.stale)), None)


def _outgrown(benchmark: Benchmark) -> Rulebook | None:
    """A pack for these very tools, most of whose quotes are gone. Dropping it would hide that its rules are stale."""
    called = {action.name for task in benchmark.tasks for action in task.criteria.actions}
    for book in _candidates(benchmark.policy):
        # Domains copy sentences and a few tools from one another, so most of the pack's tools must be in use.
        governed = {tool for rule in book.pack.rules for tool in rule.tools}
        if book.active and 2 * len(governed & called) > len(governed):
            return book
    return None


def _candidates(policy: Policy) -> Iterator[Rulebook]:
    """Compiling a pack takes time, so skip those that share no wording with the policy."""
    openings = (item.text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS] for item in policy.items)
    wanted = [wording(" ".join(words)).words for words in openings]
    for path in sorted(datasets_dir().glob("**/*rules.toml")):
        text = wording(read_text(path)).words
        if any(words in text for words in wanted):
            yield Rulebook(_shipped(path), policy)
