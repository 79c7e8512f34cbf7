"""A policy and its items."""

from dataclasses import dataclass
from functools import cached_property

from auditor.benchmark.wording import Wording, wording


def squeezed(text: str) -> str:
    """`text` with each run of white space as one space: re-wrapping a line changes no quote."""
    return " ".join(text.split())


@dataclass(frozen=True)
class PolicyItem:
    """One rule. Its id depends on its own section and text alone, so edits elsewhere keep it."""

    id: str
    text: str
    section: str = ""
    lead: str = ""
    """The line that introduces the list which this item is part of."""


@dataclass(frozen=True)
class Policy:
    text: str = ""
    items: tuple[PolicyItem, ...] = ()
    by_document: bool = False
    """True for a knowledge base: each item is a whole document, with its title as section, and `text` holds
    only the general rules that every task shares."""

    @cached_property
    def documents(self) -> dict[str, PolicyItem]:
        return {item.id: item for item in self.items} if self.by_document else {}

    @cached_property
    def flat(self) -> str:
        return squeezed("\n".join([self.text, *(document.text for document in self.documents.values())]))

    @cached_property
    def _wording(self) -> Wording:
        return wording("\n\n".join([self.text, *(document.text for document in self.documents.values())]))

    def contains(self, quote: str) -> bool:
        """Whether it has these words and numbers, whatever their punctuation, emphasis or case."""
        return self._wording.holds(wording(quote))

    def items_quoted(self, quote: str, section: str = "") -> list[PolicyItem]:
        """The items that hold `quote` or are part of it. `section` chooses among repeated sentences."""
        wanted = wording(quote).words
        worded = ((item, wording(item.text).words) for item in self.items if section in item.section)
        return [item for item, words in worded if wanted in words or words in wanted]
