"""The records that a task's digest leaves out, and that another outcome for it might use."""

from collections import Counter
from collections.abc import Iterator

from auditor.benchmark.values import count, leaves
from auditor.evidence.digest import calendar_days, row_text, shown_records
from auditor.evidence.model import Evidence
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_days

BUDGET = 24_000
"""Characters."""

_CENTRAL = 3
"""How much more a value counts if it is an argument or a record's own field, and not somewhere deep in one."""


def alternative_lines(evidence: Evidence, budget: int = BUDGET) -> list[str]:
    """The user's rows that did not fit the digest, then shared rows, those most like the task's own first."""
    shown = {row for row, _ in shown_records(evidence)[0]}
    values = _values_in_play(evidence)
    days = [*evidence.scenario.days, *(day for value in values for day in as_days(value))]
    likeness = {row: _likeness(row, values) for row in evidence.index.owned_by(None)}
    alike = sorted(filter(likeness.get, likeness), key=lambda row: -likeness[row])
    lines: list[str] = []
    headings: set[str] = set()
    left_out = 0
    for row in [*evidence.own, *alike]:
        calendar = calendar_days(row)
        # The digest shows a calendar only on the days that the task already uses.
        if row in shown and not calendar:
            continue
        dates = frozenset(date for date in calendar if any(day.could_be(as_days(date)[0]) for day in days))
        heading, text = row_text(row, dates)
        if len(text) > budget:
            left_out += 1
            continue
        budget -= len(text)
        lines.append(f"{row.at}: {'' if heading in headings else heading}{text}")
        headings.add(heading)
    return [*lines, f"left out for length: {count(left_out, 'record')} less like these"] if left_out else lines


def _values_in_play(evidence: Evidence) -> Counter[str]:
    """The texts in the writes and in the user's records that the task is about, each with its weight."""
    about = [record.root for call in evidence.writes or evidence.calls for record in call.records]
    about += [record.root for record in evidence.mentioned]
    own = [row for row in evidence.own if row is not evidence.user]
    nodes = [row.data for row in [row for row in own if row in about] or own]
    weights: Counter[str] = Counter()
    for node in [*nodes, *(call.action.arguments for call in evidence.calls)]:
        weights |= Counter(dict(sorted(_weighted(node), key=lambda pair: pair[1])))
    return weights | Counter(dict.fromkeys(evidence.scenario.tokens, 1))


def _weighted(node: object) -> Iterator[tuple[str, int]]:
    return ((value, _CENTRAL if len(path) == 1 else 1) for path, value in leaves(node) if isinstance(value, str))


def _likeness(row: Record, values: Counter[str]) -> int:
    return sum(values[value] for value in {row.id, *(v for v in row.data.values() if isinstance(v, str))})
