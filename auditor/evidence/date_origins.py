"""Where a date comes from."""

from collections.abc import Iterable, Sequence

from auditor.benchmark.values import Steps, dig, leaves
from auditor.evidence.model import Call, Evidence, Origin
from auditor.evidence.records import Record
from auditor.evidence.relative_dates import follows, gap
from auditor.evidence.sight import Found, Sight
from auditor.evidence.spelling import Day, as_days


def of_date(sight: Sight, call: Call, path: Steps, value: str) -> Found:
    evidence, readings = sight.evidence, as_days(value)
    settings = [row for row in evidence.reach if not row.id]
    today = _today(sight, settings)
    likely = _near_the_present(evidence, readings, today)
    texts = {Origin.SCENARIO: evidence.scenario, Origin.SETUP: evidence.setup, Origin.POLICY: sight.policy}
    for origin, text in texts.items():
        if any(map(text.has_day, likely)):
            return origin, ()
    if at := _place_in(evidence.own, readings):
        return Origin.RECORD, at
    if _is_relative(evidence, call, value, likely, today) or _follows_previous(call, path, readings[0]):
        return Origin.COMPUTED, ()
    if not evidence.scenario.days and evidence.index.holds(value):
        return Origin.SHARED, ()
    at = _place_in(settings, readings)
    return (Origin.SHARED, at) if at else (sight.missing, ())


def _today(sight: Sight, settings: Iterable[Record]) -> set[Day]:
    """Every full date that could be the present one."""
    days = (*sight.policy.days, *sight.evidence.setup.days, *(day for row in settings for day in row.days))
    return {day for day in days if day.year}


def _near_the_present(evidence: Evidence, readings: Sequence[Day], today: set[Day]) -> list[Day]:
    """`June 20` is a June 20 near the present, not one in any year."""
    years = evidence.years | {day.year + step for day in today if day.year for step in (-1, 0, 1)}
    return [day for day in readings if not today or day.year in years or day.year in evidence.scenario.numbers]


def _place_in(rows: Iterable[Record], readings: Sequence[Day]) -> Steps | None:
    return next((row.days[day] for row in rows for day in readings if day in row.days), None)


def _is_relative(evidence: Evidence, call: Call, value: str, likely: Sequence[Day], today: set[Day]) -> bool:
    """Whether the scenario counts to it: from today, from a date already known, or from one in the same call."""
    passed = (other for other, position in evidence.first_passed.items() if position < call.position)
    known = {day for row in evidence.own for day in row.days}
    known.update(day for other in passed if other != value for day in as_days(other))
    in_call = (day for _, other in leaves(call.action.arguments) for day in as_days(other))
    starts = [day for day in in_call if (gap(as_days(value)[0], day) or 0) > 0]
    return any(follows(day, evidence.scenario, today, known, starts) for day in likely)


def _follows_previous(call: Call, path: Steps, day: Day) -> bool:
    """Whether a date in a list is the previous entry's or the day after, as with an overnight connection."""
    if len(path) < 2 or not isinstance(position := path[-2], int):
        return False
    previous = as_days(dig(call.action.arguments, (*path[:-2], position - 1, path[-1])))
    return any(gap(day, before) in (0, 1) for before in previous)
