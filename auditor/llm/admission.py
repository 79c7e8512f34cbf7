"""Under a budget, which conversations may start to spend. Half a conversation is worth nothing."""

import threading

from auditor.llm.chat import Question
from auditor.llm.cost import Budget, likely_tokens

# A guess, until a conversation has ended and shown what one costs.
_TYPICAL_CALLS = 30


class Admission:
    """A conversation is known by its thread."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._cost_so_far: dict[int, float] = {}
        self._admitted: set[int] = set()
        self._dearest = 0.0
        self._changed = threading.Condition()

    def enter(self, question: Question) -> None:
        """Wait until the budget is likely to finish this conversation and those under way, or none is under way."""
        thread, limit = threading.get_ident(), self._budget.limit
        if limit is None or thread in self._admitted:
            return
        guess = _TYPICAL_CALLS * (self._budget.price(question.model, likely_tokens(question)) or 0)
        with self._changed:
            self._changed.wait_for(lambda: not self._admitted or self._to_finish(thread, guess) <= limit)
            self._admitted.add(thread)

    def _to_finish(self, newcomer: int, guess: float) -> float:
        whole = self._dearest or guess
        remaining = (max(whole - self._cost_so_far.get(thread, 0), 0) for thread in (*self._admitted, newcomer))
        return (self._budget.spent.cost or 0) + sum(remaining)

    def count(self, cost: float) -> None:
        """Replies from the cache count too, so that a resumed conversation is not taken for a cheap one."""
        thread = threading.get_ident()
        with self._changed:
            self._cost_so_far[thread] = self._cost_so_far.get(thread, 0) + cost

    def leave(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._dearest = max(self._dearest, self._cost_so_far.pop(thread, 0))
            self._admitted.discard(thread)
            self._changed.notify_all()
