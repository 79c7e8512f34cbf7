"""Amounts as whole cents, and the totals that they can make."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from auditor.benchmark.values import Steps, field_of, is_number
from auditor.evidence.spelling import as_number

# The most days or people that a price is multiplied by. A whole number up to this is no price itself.
LARGEST_MULTIPLE = 7
# Past this many candidates nearly any amount would be found, and the search would prove nothing.
_MOST_SUMS = 20_000

Values = Iterable[tuple[Steps, Any]]


def in_cents(size: float) -> int:
    return round(size * 100)


def amounts_in(values: Values) -> Iterator[tuple[Steps, int]]:
    for path, value in values:
        is_amount = is_number(value) or (isinstance(value, str) and not value.isdigit())
        size = as_number(value) if is_amount else None
        if size and (size > LARGEST_MULTIPLE or size != int(size)):
            yield path, in_cents(size)


def columns_of(values: Values) -> dict[str, list[int]]:
    columns = defaultdict(list)
    for path, cents in amounts_in(values):
        columns[field_of(path)].append(cents)
    return columns


def sums(choices: Iterable[Iterable[int]]) -> set[int]:
    """Every total that takes at most one term from each choice."""
    totals = {0}
    for terms in map(set, choices):
        if len(totals) * len(terms) > _MOST_SUMS:
            break
        totals |= {total + term for total in totals for term in terms}
    return totals


def subset_sums(cents: Sequence[int]) -> set[int]:
    return sums([value] for value in cents) | {sum(cents)}


def units_of(total: int) -> list[int]:
    """The total, and each price that it is a small multiple of."""
    return [total // times for times in range(1, LARGEST_MULTIPLE + 1) if total % times == 0]
