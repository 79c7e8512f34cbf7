"""Ask a model many things at once, keeping each answer as it arrives."""

import threading
from collections.abc import Sequence
from typing import Any

from auditor.errors import AuditError
from auditor.llm.bill import INTERRUPTED, Bill
from auditor.llm.cache import Cache
from auditor.llm.chat import Chat, Conversation, Question, with_cost
from auditor.llm.conversations import hold_all
from auditor.llm.cost import NO_BUDGET, Budget
from auditor.llm.progress import progress
from auditor.llm.refusals import CallFailed
from auditor.llm.request import Answer, Failure, Request
from auditor.llm.vendor import Vendor

# After this many failures in a row, each with its retries, the server is taken to be down.
_OUTAGES = 8


class Caller:
    """Asks one model, from any number of threads, until `stop` is set."""

    def __init__(self, vendor: Vendor, cache: Cache, budget: Budget, stop: threading.Event) -> None:
        self._vendor, self._cache, self._budget, self._stop = vendor, cache, budget, stop
        self._outages = 0
        self._down: str | None = None
        self._fatal: AuditError | None = None
        self._lock = threading.Lock()
        self._tried = False

    def __call__(self, request: Question) -> Any:
        with self._lock:
            # The first call goes alone: it finds a wrong key at once, and puts the prefix in the vendor's cache.
            if not self._tried:
                self._tried = True
                return self._answer(request)
        return self._answer(request)

    def _answer(self, request: Question) -> Any:
        # Equal requests must get one answer, or the next run would resume another conversation than this one.
        with self._cache.alone_with(request.id):
            return self._cache.answer(request) or self._buy(request)

    def _buy(self, request: Question) -> Any:
        if self._fatal:
            raise self._fatal
        held = None if self._down else self._budget.hold(request)
        if held is None:
            return Failure(self._down or NO_BUDGET)
        try:
            answer = Failure(INTERRUPTED) if self._stop.is_set() else self._call(request)
        except CallFailed as error:
            self._outages += error.outage
            if self._outages >= _OUTAGES:
                self._down = f"not asked, after {_OUTAGES} failures in a row: {error}"
            return Failure(str(error))
        except AuditError as error:
            self._fatal = error
            raise
        finally:
            self._budget.release(held)
        self._outages = 0
        return answer

    def _call(self, request: Question) -> Any:
        bill = Bill(request, self._budget, self._stop)
        text = self._vendor.ask(request, bill)
        if isinstance(request, Chat):
            text = with_cost(text, bill.cost)
        self._cache.put([(request.id, text)])
        return request.parse(text)


def _once(request: Request[Answer]) -> Conversation[Any]:
    return (yield request)


def ask_live(
    vendor: Vendor, requests: Sequence[Request[Answer]], cache: Cache, budget: Budget
) -> dict[str, Answer | Failure]:
    stop = threading.Event()
    call = Caller(vendor, cache, budget, stop)
    with progress(vendor.model, len(requests), budget) as advance:
        answers = []
        for group in (requests[:1], requests[1:]):
            threads = min(len(group), vendor.options.concurrency)
            answers += hold_all(map(_once, group), call, lambda: advance(1), threads, stop)
    return {request.id: answer for request, answer in zip(requests, answers, strict=True)}
