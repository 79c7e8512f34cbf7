from collections.abc import Iterable, Iterator
from typing import Any

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import Steps, dig, normal
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.model import Call
from auditor.evidence.records import Record
from auditor.evidence.text import name_words
from auditor.words import words

# `new_email` sets `email`, and `new_item_ids` replaces `item_ids`.
_NEW = "new_"
# An argument such as `change_type` only picks the operation.
_OPERATION = "_type"
_MOST_CITED = 4


def inspect(case: Case) -> Iterator[Finding]:
    for call, last in _with_last_on_its_rows(case.evidence.writes):
        if case.steps[call.position].broken:
            continue
        if last and _repeats(case, call, last):
            yield _finding(call, "repeats an earlier write", [cite_call(last)])
        elif _swaps_for_itself(call):
            yield _finding(call, "replaces each item with itself", [])
        elif (places := _already_so(case, call)) and _meets_initial_state(case, call):
            yield _finding(call, "sets only what the database already holds", map(case.cite_db, places[:_MOST_CITED]))


def _with_last_on_its_rows(writes: list[Call]) -> Iterator[tuple[Call, Call | None]]:
    """Each write, with the latest one before it that may share a row with it."""
    latest: dict[Record | None, Call] = {}
    for call in writes:
        rows = [record.root for record in call.records]
        earlier = (latest[row] for row in rows or (None,) if row in latest)
        yield call, max(earlier, key=lambda other: other.position, default=None)
        latest |= dict.fromkeys([None, *rows], call)


def _may_share_a_row(call: Call, other: Call) -> bool:
    rows = {record.root for record in call.records}
    return not rows or any(record.root in rows for record in other.records)


def _overwrites(call: Call) -> bool:
    """Whether the tool's name says so. Any other may add up: two payments pay twice, and two bookings are two."""
    return call.action.requestor != "user" and not words("effects", "overwrite").isdisjoint(
        name_words(call.action.name)
    )


def _repeats(case: Case, call: Call, last: Call) -> bool:
    if last.action.key != call.action.key:
        return False
    changes = case.steps[call.position].changes
    return changes == case.steps[last.position].changes if changes else _overwrites(call)


def _swaps_for_itself(call: Call) -> bool:
    arguments = call.action.arguments
    pairs = [(value, arguments[_NEW + name]) for name, value in arguments.items() if _NEW + name in arguments]
    return bool(pairs) and all(old == new for old, new in pairs)


def _meets_initial_state(case: Case, call: Call) -> bool:
    """Whether what the call sets is still as in the database: earlier calls set other fields only."""
    earlier = [c for c in case.evidence.writes if c.position < call.position and _may_share_a_row(call, c)]
    if case.task.initial.calls or (earlier and case.steps[call.position].changes):
        return False
    fields = {name for name in _settings(call) if _place(call.records[0], name)}
    return all(c.action.name == call.action.name and fields.isdisjoint(c.action.arguments) for c in earlier)


def _already_so(case: Case, call: Call) -> list[Steps]:
    """The places that already hold what the call would put there; nothing if it changes any."""
    database = case.evidence.index.database
    changes = case.steps[call.position].changes or _likely_changes(call)
    is_same = all(normal(dig(database, place)) == normal(value) for place, value in changes)
    return [place for place, _ in changes] if is_same else []


def _likely_changes(call: Call) -> list[tuple[Steps, Any]]:
    """With no rule pack to say, each argument sets the field of its name. Nothing if one has no such field."""
    if not _overwrites(call):
        return []
    changes = []
    for name, value in _settings(call).items():
        if place := _place(call.records[0], name):
            changes.append((place, value))
        elif not name.endswith(_OPERATION):
            return []
    return changes


def _settings(call: Call) -> dict[str, Any]:
    """The arguments beside the id of the record that the call changes."""
    if not call.records:
        return {}
    arguments = call.action.arguments.items()
    return {name: value for name, value in arguments if value is not None and str(value) != call.records[0].id}


def _place(record: Record, argument: str) -> Steps | None:
    field = argument.removeprefix(_NEW)
    if field in record.data:
        return (*record.path, field)
    nested = (name for name, child in record.data.items() if isinstance(child, dict) and field in child)
    return next(((*record.path, name, field) for name in nested), None)


def _finding(call: Call, fault: str, evidence: Iterable[Citation]) -> Finding:
    return CHECK.finding(
        Weight.WEAK,
        "passes-wrong",
        f"{call.action.name} {fault}, so it tests nothing.",
        advice="Give the call the value that the user asks for, or remove it.",
        subject=call.action.key,
        evidence=[*evidence, cite_call(call)],
    )


CHECK = Check("no-effect", "A write that changes nothing, or is repeated", on_task=inspect)
