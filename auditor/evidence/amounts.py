"""Whether an amount is a lookup, a count, or simple arithmetic on what a task can reach."""

import re
from collections.abc import Iterable

from auditor.benchmark.values import dig, is_number, leaves
from auditor.errors import dotted
from auditor.evidence.cents import Values, amounts_in, columns_of, in_cents, subset_sums, sums, units_of
from auditor.evidence.model import Call, Evidence
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_number
from auditor.evidence.text import Text

LARGEST_COUNT = 20
# A smaller number in a text is seldom a price, and a larger one is an id.
_LEAST_QUOTED, _MOST_QUOTED = 10, 1e15
_PERCENTAGE = re.compile(r"(\d+(?:\.\d+)?)\s?[%％]")
# A record does not say which of its numbers are rates. Round ones below 100 may be.
_ROUND_RATES = frozenset(range(5, 100, 5))


def is_count(size: float) -> bool:
    return size <= LARGEST_COUNT and size == int(size)


def derivation(
    size: float, evidence: Evidence, policy: Text, written_by: Call | None = None, effects: Values = ()
) -> str | None:
    """How an agent could arrive at `size`, or None.

    `written_by` is the call that writes the amount, which cannot also explain it. `effects` are the
    values that a rule pack says the calls produce.
    """
    if is_count(size):
        return "a count"
    return _looked_up(size, evidence, policy, written_by) or _worked_out(size, evidence, policy, written_by, effects)


def _looked_up(size: float, evidence: Evidence, policy: Text, written_by: Call | None) -> str | None:
    for row in evidence.reach:
        if size in row.numbers:
            return dotted(row.numbers[size])
    texts = (evidence.scenario, evidence.setup, policy, *(row.text for row in evidence.reach))
    if any(size in text.numbers for text in texts):
        return "a lookup"
    if written_by is None and any(size in reply.numbers for reply in evidence.replies()):
        return "a tool's reply"
    return None


def _worked_out(size: float, evidence: Evidence, policy: Text, written_by: Call | None, effects: Values) -> str | None:
    """The simplest arithmetic that gives it."""
    target = in_cents(size)
    given = [
        (path, value)
        for call in evidence.writes
        for path, value in leaves(call.action.arguments)
        if call is not written_by or as_number(value) != size
    ]
    columns = _own_columns(evidence, given, effects)
    own = {cents for column in columns for cents in column}
    totals = set().union(*map(subset_sums, columns))
    if target in totals or any(target - cents in own for cents in own):
        return "a sum of the records"

    quoted = _quoted(evidence.scenario) | _quoted(policy)
    listed = _prices(evidence.spoken_of + evidence.named)
    if any(cents + sign * target in own for cents in own | listed | quoted for sign in (1, -1)):
        return "a difference of the records"
    if any(unit in own or unit in quoted for unit in units_of(target) if unit != target):
        return "a multiple of one amount"
    if _from_calls(target, evidence, totals, given, written_by):
        return "the prices in the expected actions"
    if target in sums(_swaps(row, evidence) for row in evidence.spoken_of):
        return "the differences in price between the user's items and others of their kind"
    if _is_percentage(target, evidence, policy):
        return "a percentage of an amount in the records"
    return "prices in the catalogue" if not evidence.writes and _is_a_quote(target, evidence) else None


def _own_columns(evidence: Evidence, given: Values, effects: Values) -> list[list[int]]:
    """Amounts that belong together: those under one field of a row, and each row's total of that field."""
    per_row = [columns_of(row.leaves) for row in evidence.own]
    groups = [column for columns in (*per_row, columns_of(given), columns_of(effects)) for column in columns.values()]
    for field in {field for columns in per_row for field in columns}:
        groups.append([sum(columns[field]) for columns in per_row if field in columns])
    return groups


def _quoted(text: Text) -> set[int]:
    return {in_cents(size) for size in text.numbers if _LEAST_QUOTED <= size < _MOST_QUOTED}


def _prices(rows: Iterable[Record]) -> set[int]:
    return {cents for row in rows for _, cents in amounts_in(row.leaves)}


def _is_a_quote(target: int, evidence: Evidence) -> bool:
    """Whether it is one or two prices from the catalogue, for some days or people."""
    prices = _prices(row for row in evidence.reach if row not in evidence.own)
    return any(unit in prices or any(unit - price in prices for price in prices) for unit in units_of(target))


def _is_percentage(target: int, evidence: Evidence, policy: Text) -> bool:
    """Whether it is a share of one of the user's amounts, perhaps less one price: half of all nights but the first."""
    named = [record.root for call in evidence.calls for record in call.records if record.root in evidence.own]
    bases = set()
    for row in named or evidence.own:
        prices = _prices(evidence.index.references(row))
        bases |= {cents - price for _, cents in amounts_in(row.leaves) for price in (0, *prices)}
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
    prices = _prices(offered)
    paid = [
        cents
        for own in evidence.own
        for path, cents in amounts_in(own.leaves)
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
                prices = {cents for _, cents in amounts_in(_narrowed(record, call))}
                counts = {1} if record.parent else stated | {1}
                choices.append({sign * times * cents for cents in prices for times in counts for sign in (1, -1)})
    changes = sums(choices)
    if any(unit in changes for unit in units_of(target)):
        return True
    return any(target - change in bases or change - target in bases for change in changes if change)


def _narrowed(record: Record, call: Call) -> Values:
    """A record's values, cut down to the branches that the call's arguments select, such as one date."""
    given = {value for _, value in leaves(call.action.arguments) if isinstance(value, str)}
    node, path = record.data, record.path
    for name, child in record.data.items():
        if isinstance(child, dict) and (keys := given & child.keys()):
            node, path = {key: child[key] for key in sorted(keys)}, (*path, name)
    return leaves(node, path)
