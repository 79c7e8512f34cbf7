"""Ask a model many things at once, keeping each answer as it arrives."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from weakref import WeakValueDictionary

from auditor.errors import AuditError
from auditor.llm.cache import Cache
from auditor.llm.chat import Chat, Question, with_cost
from auditor.llm.cost import NO_BUDGET, Budget, price
from auditor.llm.progress import progress
from auditor.llm.request import Answer, Failure, Request, Tokens
from auditor.llm.vendor import CallFailed, Vendor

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
        self._in_flight: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def __call__(self, request: Question) -> Any:
        with self._lock:
            # The first call goes alone: it finds a wrong key at once, and puts the prefix in the vendor's cache.
            if not self._tried:
                self._tried = True
                return self._answer(request)
            # Equal requests must get one answer, or the next run would resume another conversation than this one.
            turn = self._in_flight.setdefault(request.id, threading.Lock())
        with turn:
            return self._answer(request)

    def _answer(self, request: Question) -> Any:
        if self._fatal:
            raise self._fatal
        # Another thread or process may have answered it meanwhile.
        if (text := self._cache.get(request.id)) and not isinstance(known := request.parse(text), Failure):
            return known
        held = None if self._down else self._budget.hold(request)
        if held is None:
            return Failure(self._down or NO_BUDGET)
        try:
            answer = Failure("interrupted") if self._stop.is_set() else self._call(request)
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
        costs: list[float | None] = []

        def record(tokens: Tokens) -> None:
            cost = price(request.model, tokens)
            self._budget.add(tokens, cost)
            costs.append(cost)

        if isinstance(request, Chat):
            text = self._vendor.reply(request, record)
            text = with_cost(text, None if None in costs else sum(filter(None, costs)))
            self._cache.put([(request.id, text)])
            return request.parse(text)
        answer = self._vendor.ask(request, record)
        self._cache.put([(request.id, answer.model_dump_json())])
        return answer


def ask_live(
    vendor: Vendor, requests: Sequence[Request[Answer]], cache: Cache, budget: Budget
) -> dict[str, Answer | Failure]:
    stop = threading.Event()
    call = Caller(vendor, cache, budget, stop)
    with progress(vendor.model, len(requests), budget) as advance:
        results = {requests[0].id: call(requests[0])}
        advance(1)
        pool = ThreadPoolExecutor(vendor.options.concurrency)
        try:
            futures = {pool.submit(call, request): request.id for request in requests[1:]}
            for future in as_completed(futures):
                results[futures[future]] = future.result()
                advance(1)
        finally:
            # Calls in flight are already paid for, so even an interrupt waits to cache them.
            stop.set()
            pool.shutdown(cancel_futures=True)
    return results
