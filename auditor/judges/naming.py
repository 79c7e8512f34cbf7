"""Which policy items name a tool."""

import re
from collections import defaultdict
from functools import cache

from auditor.benchmark import Policy, PolicyItem
from auditor.evidence.text import name_words, stem

# ASCII alone, so that a name is found in a script that puts no space around it.
_IDENTIFIER = re.compile(r"[A-Za-z0-9]+(?:(?:\\?_|-)+[A-Za-z0-9]+)*")
_MARKED_AS_CODE = re.compile(r"`(\w+)`|(\w+)\(\)")
# Room for "send the user a payment request".
_WORDS_BETWEEN = 3


class ToolNames:
    def __init__(self, policy: Policy) -> None:
        self._named: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._stems = {}
        for item in () if policy.by_document else policy.items:
            text = _in_context(item)
            self._stems[item.id] = [stem(word) for word in name_words(text)]
            for name in _names(text):
                self._named[name].add(item.id)
        self.describing = cache(self._describing)

    def naming(self, tool: str) -> set[str]:
        """The items that have its very name, whether as `a_b`, `a-b` or `aB`."""
        return self._named.get(name_words(tool), set())

    def _describing(self, tool: str) -> set[str]:
        """The items that have the words of its name close together. Where any item names it, those are enough."""
        wanted = set(map(stem, name_words(tool)))
        if len(wanted) < 2 or self.naming(tool):
            return set()
        span = len(wanted) + _WORDS_BETWEEN
        return {
            item
            for item, words in self._stems.items()
            if any(wanted.issubset(words[at : at + span]) for at, word in enumerate(words) if word in wanted)
        }


def _in_context(item: PolicyItem) -> str:
    return f"{item.section.rpartition(' > ')[2]}\n{item.lead}\n{item.text}"


def _names(text: str) -> set[tuple[str, ...]]:
    """A name of one word is also a word of the language, so it counts only where it is marked as code."""
    compound = {words for found in _IDENTIFIER.findall(text) if len(words := name_words(found)) > 1}
    return compound | {name_words(quoted or called) for quoted, called in _MARKED_AS_CODE.findall(text)}
