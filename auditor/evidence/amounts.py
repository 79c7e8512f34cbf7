"""Whether an amount is a lookup, a count, or simple arithmetic on what a task can reach."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from auditor.benchmark.values import Steps, dig, field_of, is_number, leaves
from auditor.errors import dotted
from auditor.evidence.model import Call, Evidence
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_number
from auditor.evidence.text import Text

LARGEST_COUNT = 20
_LARGEST_MULTIPLE = 7
# Past this many candidates nearly any amount would be found, and the search would prove nothing.
_MOST_SUMS = 20_000
_PERCENTAGE = re.compile(r"(\d+(?:\.\d+)?)\s?[%％]")
# A record does not say which of its numbers are rates. Round ones below 100 may be.
_ROUND_RATES = frozenset(range(5, 100, 5))

Values = Iterable[tuple[Steps, Any]]


def _cents(size: float) -> int:
    return round(size * 100)


def _amounts(values: Values) -> Iterator[tuple[Steps, int]]:
    for path, value in values:
        is_amount = is_number(value) or (isinstance(value, str) and not value.isdigit())
        size = as_number(value) if is_amount else None
        if size and (size > _LARGEST_MULTIPLE or size != int(size)):
            yield path, _cents(size)


def _columns(values: Values) -> dict[str, list[int]]:
    columns = defaultdict(list)
    for path, cents in _amounts(values):
        columns[field_of(path)].append(cents)
    return columns


def _sums(choices: Iterable[Iterable[int]]) -> set[int]:
    """Every total that takes at most one term from each choice."""
    totals = {0}
    for terms in map(set, choices):
        if len(totals) * len(terms) > _MOST_SUMS:
            break
        totals |= {total + term for total in totals for term in terms}
    return totals


def _subset_sums(cents: Sequence[int]) -> set[int]:
    return _sums([value] for value in cents) | {sum(cents)}


def _narrowed(record: Record, call: Call) -> Values:
    """A record's values, cut down to the branches that the call's arguments select, such as one date."""
    given = {value for _, value in leaves(call.action.arguments) if isinstance(value, str)}
    node, path = record.data, record.path
    for name, child in record.data.items():
        if isinstance(child, dict) and (keys := given & child.keys()):
            node, path = {key: child[key] for key in sorted(keys)}, (*path, name)
    return leaves(node, path)


def derivation(
    size: float, evidence: Evidence, policy: Text, written_by: Call | None = None, effects: Values = ()
) -> str | None:
    """How an agent could arrive at `size`, or None.

    `written_by` is the call that writes the amount, which cannot also explain it. `effects` are the
    values that a rule pack says the calls produce.
    """
    if size <= LARGEST_COUNT and size == int(size):
        return "a count"
    for row in evidence.reach:
        if size in row.numbers:
            return dotted(row.numbers[size])
    texts = (evidence.scenario, evidence.setup, policy, *(row.text for row in evidence.reach))
    if any(size in text.numbers for text in texts):
        return "a lookup"
    if written_by is None and any(size in reply.numbers for reply in evidence.replies()):
        return "a tool's reply"

    target = _cents(size)
    given = [
        (path, value)
        for call in evidence.writes
        for path, value in leaves(call.action.arguments)
        if call is not written_by or as_number(value) != size
    ]
    per_row = [_columns(row.leaves) for row in evidence.own]
    groups = [column for columns in (*per_row, _columns(given), _columns(effects)) for column in columns.values()]
    for field in {field for columns in per_row for field in columns}:
        groups.append([sum(columns[field]) for columns in per_row if field in columns])
    totals = set().union(*map(_subset_sums, groups))
    if target in totals:
        return "a sum of the records"
    own = {cents for group in groups for cents in group}
    if any(target - cents in own for cents in own):
        return "a sum of the records"

    quoted = {_cents(n) for text in (evidence.scenario, policy) for n in text.numbers if 10 <= n < 1e15}
    listed = {cents for row in evidence.spoken_of + evidence.named for _, cents in _amounts(row.leaves)}
    if any(cents + sign * target in own for cents in own | listed | quoted for sign in (1, -1)):
        return "a difference of the records"
    multiples = range(2, _LARGEST_MULTIPLE + 1)
    if any(target % times == 0 and target // times in own | quoted for times in multiples):
        return "a multiple of one amount"
    if _from_calls(target, evidence, totals, given, written_by):
        return "the prices in the expected actions"
    if target in _sums(_swaps(row, evidence) for row in evidence.spoken_of):
        return "the differences in price between the user's items and others of their kind"
    if _is_percentage(target, evidence, policy):
        return "a percentage of an amount in the records"
    if evidence.writes:
        return None
    # A quote for something that is not bought: one or two prices from the catalogue, for some days or people.
    prices = {cents for row in evidence.reach if row not in evidence.own for _, cents in _amounts(row.leaves)}
    units = [target // times for times in (1, *multiples) if target % times == 0]
    found = any(unit in prices or any(unit - price in prices for price in prices) for unit in units)
    return "prices in the catalogue" if found else None


def _is_percentage(target: int, evidence: Evidence, policy: Text) -> bool:
    """Whether it is a share of one of the user's amounts, perhaps less one price: half of all nights but the first."""
    named = [record.root for call in evidence.calls for record in call.records if record.root in evidence.own]
    bases = set()
    for row in named or evidence.own:
        prices = {cents for other in evidence.index.references(row) for _, cents in _amounts(other.leaves)}
        bases |= {cents - price for _, cents in _amounts(row.leaves) for price in (0, *prices)}
    return any(abs(base * rate / 100 - target) < 1 for rate in _rates(evidence, policy) for base in bases)


def _rates(evidence: Evidence, policy: Text) -> set[float]:
    """The percentages that the texts and the tools give, or that the user's counterparts have on record."""
    index = evidence.index
    rows = [row for other in evidence.counterparts for owner in index.owners(other) for row in index.owned_by(owner)]
    rows += evidence.reach
    texts = [policy, evidence.scenario, *evidence.replies(), *(row.text for row in rows)]
    written = {float(rate) for text in texts for rate in _PERCENTAGE.findall(text.raw)}
    numbers = {size for row in rows for size in row.numbers}.union(*(reply.numbers for reply in evidence.replies()))
    return written | (numbers & _ROUND_RATES)


def _swaps(row: Record, evidence: Evidence) -> set[int]:
    """What changing the user's variant of a product for its cheapest or dearest one would save or cost."""
    held = {record.id for own in evidence.own for record in evidence.index.references(own) if record.parent is row}
    offered = [child for child in row.children if child.data.get("available", True)]
    prices = [cents for child in offered for _, cents in _amounts(child.leaves)]
    paid = [
        cents
        for own in evidence.own
        for path, cents in _amounts(own.leaves)
        if held.intersection(value for _, value in leaves(dig(evidence.index.database, path[:-1])))
    ]
    return {abs(cents - pick(prices)) for cents in paid for pick in (min, max) if prices}


def _from_calls(target: int, evidence: Evidence, bases: set[int], given: Values, written_by: Call | None) -> bool:
    """Whether the target is some total, plus or minus the prices of what the writes name."""
    stated = {int(v) for _, v in given if is_number(v) and 1 <= v <= LARGEST_COUNT}
    choices = []
    for call in [written_by] if written_by else evidence.writes:
        for record in call.records:
            if record.parent or not evidence.index.owners(record):
                prices = {cents for _, cents in _amounts(_narrowed(record, call))}
                counts = {1} if record.parent else stated | {1}
                choices.append({sign * times * cents for cents in prices for times in counts for sign in (1, -1)})
    changes = _sums(choices)
    units = [target // times for times in range(1, _LARGEST_MULTIPLE + 1) if target % times == 0]
    if any(unit in changes for unit in units):
        return True
    return any(target - change in bases or change - target in bases for change in changes if change)
