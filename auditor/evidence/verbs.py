"""What a tool does, as far as its name tells."""

from enum import Enum, auto
from functools import cache

from auditor.evidence.text import name_words
from auditor.words import words


class Verb(Enum):
    LOOKUP = auto()
    UNSURE = auto()
    CREATE = auto()
    CHANGE = auto()
    HANDOFF = auto()
    UNLOCK = auto()
    """Makes a hidden tool available to the agent."""
    GIVE = auto()
    """Hands a tool to the user."""
    UNKNOWN = auto()


_ENTRIES = {"lookups": Verb.LOOKUP, "unsure": Verb.UNSURE, "creates": Verb.CREATE, "changes": Verb.CHANGE}
_VERB_OF_WORD = {word: verb for entry, verb in _ENTRIES.items() for word in words("tools", entry)}
# τ's names for them are `unlock_..._tool` and `give_..._tool`.
_ON_TOOLS = {"unlock": Verb.UNLOCK, "give": Verb.GIVE}
# `check_in_guest` writes, and `check_in_stock_by_store` does not.
_LONGEST_PHRASAL = 3


@cache
def verb_of(tool: str) -> Verb:
    parts = name_words(tool)

    def has(entry: str) -> bool:
        return not words("tools", entry).isdisjoint(parts)

    if parts[-1:] == ("tool",) and parts[0] in _ON_TOOLS:
        return _ON_TOOLS[parts[0]]
    if has("passes") and has("recipients"):
        return Verb.CHANGE if has("money") else Verb.HANDOFF
    if " ".join(parts[:2]) in words("tools", "phrasal_changes") and len(parts) <= _LONGEST_PHRASAL:
        return Verb.CHANGE
    return _first_verb(parts)


def _first_verb(parts: tuple[str, ...]) -> Verb:
    """Wherever a prefix has put it."""
    known = [word for word in parts if word in _VERB_OF_WORD]
    if len(known) > 1 and known[0] in words("tools", "also_nouns"):
        del known[0]
    return _VERB_OF_WORD[known[0]] if known else Verb.UNKNOWN
