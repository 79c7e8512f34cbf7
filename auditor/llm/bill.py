"""What one question costs, over all its tries. The SDKs retry unseen, so tries are counted where they are sent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any

import httpx2

from auditor.llm.chat import Question
from auditor.llm.cost import NO_BUDGET, Budget, likely_tokens
from auditor.llm.refusals import GATEWAY_FAULTS, CallFailed
from auditor.llm.request import Tokens

INTERRUPTED = "interrupted"
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_current: ContextVar["Bill | None"] = ContextVar("bill", default=None)


class _NoMoreTries(BaseException):
    """Not an `Exception`, which an SDK would take for a lost connection and retry."""


class Bill:
    def __init__(self, question: Question, budget: Budget, stop: threading.Event) -> None:
        self._question, self._budget, self._stop = question, budget, stop
        self.cost: float | None = 0.0

    def add(self, tokens: Tokens) -> None:
        cost = self._budget.price(self._question.model, tokens)
        self._budget.add(tokens, cost)
        self.cost = None if cost is None or self.cost is None else self.cost + cost

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Around one call of the SDK. Each try whose reply is never read is counted at its likely cost."""
        token = _current.set(self)
        try:
            yield
            self.settle()
        except _NoMoreTries as error:
            raise CallFailed(str(error)) from None
        finally:
            _current.reset(token)
            self._budget.write_off(self)

    def start_try(self) -> None:
        if self._budget.write_off(self) and self._budget.is_spent:
            raise _NoMoreTries(NO_BUDGET)
        if self._stop.is_set():
            raise _NoMoreTries(INTERRUPTED)
        self._budget.expect(self, self._question.model, likely_tokens(self._question))

    def settle(self) -> None:
        """The try cost nothing, or its reply says what it cost."""
        self._budget.settle(self)


def counting_client(sdk: Any) -> Any:
    """The SDK's own HTTP client, reporting each try to the bill that is open in its thread."""

    class Counting(sdk.DefaultHttpxClient):  # type: ignore[misc]
        def send(self, *arguments: Any, **options: Any) -> Any:
            if (bill := _current.get()) is None:
                return super().send(*arguments, **options)
            bill.start_try()
            try:
                response = super().send(*arguments, **options)
            except _NEVER_SENT:
                bill.settle()
                raise
            if response.status_code not in (HTTPStatus.OK, *GATEWAY_FAULTS):
                bill.settle()
            return response

    return Counting()
