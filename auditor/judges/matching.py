"""Which policy items a task's words speak of."""

import math
from collections import Counter, defaultdict
from functools import lru_cache

from auditor.benchmark import Policy, PolicyItem
from auditor.checks.case import Case
from auditor.evidence.text import Text, name_words, stems
from auditor.words import words

_PARTIES = stems(words("policy", "parties"))
_SHARE = 0.3
_MOST = 4


def task_terms(case: Case) -> frozenset[str]:
    terms = case.evidence.scenario.stems | Text(" ".join(case.task.criteria.statements)).stems
    return terms | stems(word for call in case.evidence.writes for word in name_words(call.action.name))


class Matcher:
    """Weighs each word by how few items have it, and matches an item when a task has enough of its weight."""

    def __init__(self, policy: Policy) -> None:
        terms = {item.id: self._terms(item) for item in policy.items}
        spread = Counter(term for found in terms.values() for term in found)
        self._weight = {term: math.log(1 + len(terms) / items) for term, items in spread.items()}
        # The square root keeps a long item within reach of a task that speaks of one part of it.
        self._needed = {
            item: math.sqrt(sum(self._weight[term] for term in sorted(found)) * 4 * math.log(1 + len(terms)))
            for item, found in terms.items()
        }
        self._items = defaultdict(list)
        for item, found in terms.items():
            for term in found:
                self._items[term].append(item)
        # The tasks of a generated set often differ in no word that the policy has.
        self._ranked = lru_cache(maxsize=1 << 10)(self._rank)

    @staticmethod
    def _terms(item: PolicyItem) -> frozenset[str]:
        return Text(f"{item.section.rpartition(' > ')[2]} {item.lead} {item.text}").stems - _PARTIES

    def __call__(self, terms: frozenset[str], most: int = _MOST) -> list[str]:
        return self._ranked(frozenset(terms & self._items.keys()))[:most]

    def _rank(self, terms: frozenset[str]) -> list[str]:
        shared = defaultdict(list)
        for term in sorted(terms):
            for item in self._items[term]:
                shared[item].append(self._weight[term])
        shares = {item: sum(found) / self._needed[item] for item, found in shared.items() if len(found) > 1}
        return sorted((item for item in shares if shares[item] >= _SHARE), key=lambda i: (-shares[i], i))
