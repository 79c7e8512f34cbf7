"""The vendors' batch services: one run submits, and a later run collects."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from auditor.llm.cache import Cache
from auditor.llm.chat import CHAT_PREFIX, Question, with_cost
from auditor.llm.cost import NO_BUDGET, Budget, price
from auditor.llm.request import Failure
from auditor.llm.vendor import CallFailed, Vendor
from auditor.llm.wire import read_row

_MAX_BYTES = 190_000_000


def _waiting(batch: str) -> Failure:
    return Failure(f"waiting for batch {batch}; run the same command again to collect it", pending=True)


def collect(vendor: Vendor, cache: Cache, budget: Budget) -> dict[str, str | Failure]:
    """What has become of each request in the model's open batches."""
    outcomes: dict[str, str | Failure] = {}
    for batch, requests in cache.batches(vendor.model).items():
        try:
            rows = vendor.collect(batch)
        except CallFailed as error:
            outcomes |= dict.fromkeys(requests, Failure(f"batch {batch}: {error}", pending=error.outage))
            if not error.outage:
                cache.drop_batch(batch)
            continue
        if rows is None:
            outcomes |= dict.fromkeys(requests, _waiting(batch))
            continue
        asked = set(requests)
        replies = {row["custom_id"]: read_row(row) for row in rows if row["custom_id"] in asked}
        outcomes |= dict.fromkeys(requests, Failure("the batch's results have no row for it"))
        for request, reply in replies.items():
            text, cost = reply.text, None
            if reply.tokens and reply.tokens.input:
                cost = price(vendor.model, reply.tokens, batch=True)
                budget.add(reply.tokens, cost)
            is_turn = request.startswith(CHAT_PREFIX)
            outcomes[request] = with_cost(text, cost) if is_turn and isinstance(text, str) else text
        cache.put((request, answer) for request in replies if isinstance(answer := outcomes[request], str))
        cache.drop_batch(batch)
    return outcomes


def submit(
    vendor: Vendor,
    requests: Sequence[Question],
    rejected: Mapping[str, tuple[str, str]],
    cache: Cache,
    budget: Budget,
) -> dict[str, Failure]:
    results = dict.fromkeys((request.id for request in requests), Failure(NO_BUDGET))
    affordable = [request for request in requests if budget.hold(request, batch=True) is not None]
    for rows in _chunks([vendor.batch_row(r, rejected.get(r.id)) for r in affordable], vendor.batch_size):
        ids = [row["custom_id"] for row in rows]
        try:
            batch = vendor.submit(rows)
        except CallFailed as error:
            results |= dict.fromkeys(ids, Failure(f"the batch was not accepted: {error}"))
        else:
            cache.add_batch(vendor.model, batch, ids)
            results |= dict.fromkeys(ids, _waiting(batch))
    return results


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
