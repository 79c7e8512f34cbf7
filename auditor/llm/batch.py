"""The vendors' batch services: one run submits, and a later run collects.

A batch is recorded before it is sent, and forgotten only when its fate is known, so that none is paid for twice.
"""

import json
import re
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import accumulate
from typing import Any

from auditor.errors import AuditError
from auditor.llm.cache import Cache
from auditor.llm.chat import CHAT_PREFIX, Question, with_cost
from auditor.llm.cost import NO_BUDGET, Budget, likely_tokens
from auditor.llm.refusals import CallFailed
from auditor.llm.request import Failure
from auditor.llm.vendor import Submission, Vendor
from auditor.llm.wire import read_row

Outcomes = dict[str, str | Failure]

_MAX_BYTES = 190_000_000
# Stands, with a `Submission`, in place of the id of a batch until the server has given one.
_UNCONFIRMED = "unconfirmed:"
_QUEUE_IS_FULL = re.compile(r"enqueued token(?:.*?Limit: (\d[\d,]*))?", re.I)
# Assumed when the server does not name its limit.
_SMALL_QUEUE = 90_000
_AGAIN = "run the same command again"
_GIVE_UP = f"{_AGAIN}, or add --forget-batches to ask and pay anew"
_NO_ROOM = Failure(f"waiting for room in the account's batch queue; {_AGAIN}", pending=True)
_TAKEN = Failure(f"another run has asked for it; {_AGAIN}", pending=True)


def _waiting(batch: str) -> Failure:
    return Failure(f"waiting for batch {batch}; {_AGAIN} to collect it", pending=True)


def _in_doubt(error: CallFailed) -> Failure:
    return Failure(f"a batch was sent, and the server has not confirmed it ({error}); {_GIVE_UP}", pending=True)


def collect(vendor: Vendor, cache: Cache, budget: Budget) -> Outcomes:
    """What has become of each request in the model's open batches."""
    outcomes: Outcomes = {}
    if not cache.batches(vendor.model):
        return outcomes
    with cache.alone_with(vendor.model):
        outcomes |= _confirm(vendor, cache)
        for batch, requests in cache.batches(vendor.model).items():
            if not batch.startswith(_UNCONFIRMED):
                for request, outcome in _collect_one(vendor, batch, requests, cache, budget).items():
                    outcomes[request] = max(outcome, outcomes.get(request, outcome), key=_promise)
    return outcomes


def _promise(outcome: str | Failure) -> int:
    """An answer counts for more than a wait, and a wait for more than a failure."""
    return 2 if isinstance(outcome, str) else outcome.pending


def _confirm(vendor: Vendor, cache: Cache) -> Outcomes:
    """Look on the server for each batch whose id never arrived. One that is not there was never started."""
    doubts: Outcomes = {}
    batches = cache.batches(vendor.model)
    for record in [batch for batch in batches if batch.startswith(_UNCONFIRMED)]:
        try:
            found = vendor.find(Submission(*json.loads(record.removeprefix(_UNCONFIRMED))))
        except CallFailed as error:
            if not vendor.options.forget_batches:
                doubts |= dict.fromkeys(batches[record], _in_doubt(error))
                continue
            found = []
        for batch in found:
            cache.add_batch(vendor.model, batch, batches[record])
        cache.drop_batch(record)
    return doubts


def _collect_one(vendor: Vendor, batch: str, requests: list[str], cache: Cache, budget: Budget) -> Outcomes:
    try:
        rows = vendor.collect(batch)
    except CallFailed as error:
        failure = _after_failure(vendor, batch, error, cache)
        return dict.fromkeys(requests, failure) if failure else {}
    if rows is None:
        return dict.fromkeys(requests, _waiting(batch))
    outcomes: Outcomes = dict.fromkeys(requests, Failure("the batch's results have no row for it"))
    for request, reply in {row["custom_id"]: read_row(row) for row in rows if row["custom_id"] in outcomes}.items():
        text, cost = reply.text, None
        if reply.tokens and reply.tokens.input:
            cost = budget.price(vendor.model, reply.tokens, batch=True)
            budget.add(reply.tokens, cost)
        is_turn = request.startswith(CHAT_PREFIX)
        outcomes[request] = with_cost(text, cost) if is_turn and isinstance(text, str) else text
    cache.put((request, answer) for request, answer in outcomes.items() if isinstance(answer, str))
    cache.drop_batch(batch)
    return outcomes


def _after_failure(vendor: Vendor, batch: str, error: CallFailed, cache: Cache) -> Failure | None:
    """None if the requests are to be asked anew in this run."""
    if error.outage:
        return Failure(f"batch {batch}: {error}", pending=True)
    # A gateway's passing fault gives a 404 too, and so does the key of another project.
    if error.status == 404 and not vendor.options.forget_batches:
        return Failure(f"batch {batch} was not found ({error}); check the key and {_GIVE_UP}", pending=True)
    cache.drop_batch(batch)
    if error.status == 404:
        return None
    if full := _QUEUE_IS_FULL.search(str(error)):
        limit = int(full[1].replace(",", "")) if full[1] else _SMALL_QUEUE
        tried = cache.queue_room(vendor.model)
        cache.set_queue_room(vendor.model, limit if tried is None else min(limit, tried // 2))
        return Failure(f"batch {batch}: {error}; {_AGAIN} to send less at a time, or leave out --batch", pending=True)
    return Failure(f"batch {batch}: {error}")


def submit(
    vendor: Vendor,
    requests: Sequence[Question],
    rejected: Mapping[str, tuple[str, str]],
    cache: Cache,
    budget: Budget,
) -> dict[str, Failure]:
    with cache.alone_with(vendor.model):
        under_way = {request for batch in cache.batches(vendor.model).values() for request in batch}
        fresh = [r for r in requests if r.id not in under_way and cache.answer(r) is None]
        fitting = _within_queue(fresh, vendor.model, cache)
        affordable = [request for request in fitting if budget.hold(request, batch=True) is not None]
        results: dict[str, Failure] = {}
        for stage, failure in ((requests, _TAKEN), (fresh, _NO_ROOM), (fitting, Failure(NO_BUDGET))):
            results |= {request.id: failure for request in stage}
        for rows in _chunks([vendor.batch_row(r, rejected.get(r.id)) for r in affordable], vendor.batch_size):
            results |= _start(vendor, rows, cache)
    return results


def _within_queue(requests: list[Question], model: str, cache: Cache) -> list[Question]:
    """Once the account's queue has been full, batches go one at a time, and are no larger than it."""
    if (room := cache.queue_room(model)) is None:
        return requests
    if cache.batches(model):
        return []
    fitting = sum(total <= room for total in accumulate(likely_tokens(request).input for request in requests))
    return requests[: max(fitting, 1)]


def _start(vendor: Vendor, rows: list[dict[str, Any]], cache: Cache) -> dict[str, Failure]:
    ids = [row["custom_id"] for row in rows]
    submission = Submission(secrets.token_hex(8), len(rows), time.time())
    record = _UNCONFIRMED + json.dumps(astuple(submission))
    cache.add_batch(vendor.model, record, ids)
    try:
        batch = vendor.submit(rows, submission.tag)
    except AuditError:
        cache.drop_batch(record)
        raise
    except CallFailed as error:
        if error.in_doubt:
            return dict.fromkeys(ids, _in_doubt(error))
        outcome = Failure(f"the batch was not accepted: {error}")
    else:
        cache.add_batch(vendor.model, batch, ids)
        outcome = _waiting(batch)
    cache.drop_batch(record)
    return dict.fromkeys(ids, outcome)


def _chunks(rows: list[dict[str, Any]], most: int) -> Iterator[list[dict[str, Any]]]:
    start = size = 0
    for position, row in enumerate(rows):
        length = len(json.dumps(row)) + 1
        if position > start and (position - start == most or size + length > _MAX_BYTES):
            yield rows[start:position]
            start, size = position, 0
        size += length
    if rows:
        yield rows[start:]
