"""The records that a task's digest leaves out, and that another outcome for it might use."""

from collections import Counter

from auditor.benchmark.values import count, leaves
from auditor.evidence.digest import calendar_days, row_text, shown_records
from auditor.evidence.model import Evidence
from auditor.evidence.records import Record
from auditor.evidence.spelling import as_days

BUDGET = 20_000
"""Characters."""

# How much a value counts when another row has it too. Two of one kind count for less than one of the kind above.
_ARGUMENT, _OWN_FIELD, _ELSEWHERE = 9, 3, 1


def alternative_lines(evidence: Evidence, budget: int = BUDGET) -> list[str]:
    """The user's rows that did not fit the digest, then shared rows, those most like the task's own first."""
    shown = {row for row, _ in shown_records(evidence)[0]}
    values = _values_in_play(evidence)
    likeness = {row: _likeness(row, values) for row in evidence.index.owned_by(None)}
    alike = sorted(filter(likeness.get, likeness), key=lambda row: -likeness[row])
    lines: list[str] = []
    headings: dict[str, None] = {}
    left_out = 0
    for row in [*evidence.own, *alike]:
        calendar = calendar_days(row)
        # The digest shows a calendar only on the days that the task already uses.
        if row in shown and not calendar:
            continue
        dates = frozenset(date for date in calendar if date in values or _is_spoken_of(date, evidence))
        own_headings, text = row_text(row, dates)
        if len(text) > budget:
            left_out += 1
            continue
        budget -= len(text)
        lines.append(f"{row.at}: {text}")
        headings |= dict.fromkeys(f"columns of {row.kind}: {heading}" for heading in own_headings)
    lines = [*headings, *lines]
    return [*lines, f"left out for length: {count(left_out, 'record')} less like these"] if left_out else lines


def _is_spoken_of(date: str, evidence: Evidence) -> bool:
    return any(spoken.could_be(day) for day in as_days(date) for spoken in evidence.scenario.days)


def _values_in_play(evidence: Evidence) -> Counter[str]:
    """The texts in the calls and in the user's records that the task is about, each with its weight."""
    about = [record.root for call in evidence.writes or evidence.calls for record in call.records]
    about += [record.root for record in evidence.mentioned]
    own = [row for row in evidence.own if row is not evidence.user]
    nodes = [(row.data, _OWN_FIELD) for row in [row for row in own if row in about] or own]
    nodes += [(call.action.arguments, _ARGUMENT) for call in evidence.calls]
    weights = Counter(dict.fromkeys(evidence.scenario.tokens, _ELSEWHERE))
    for node, weight in nodes:
        for path, value in leaves(node):
            if isinstance(value, str):
                weights[value] = max(weights[value], weight if len(path) == 1 else _ELSEWHERE)
    return weights


def _likeness(row: Record, values: Counter[str]) -> int:
    return sum(values[value] for value in {row.id, *(v for v in row.data.values() if isinstance(v, str))})
