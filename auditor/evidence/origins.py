"""Where each expected argument comes from."""

import re
from collections.abc import Iterator
from typing import Any

from auditor.benchmark.accepted import is_sole
from auditor.benchmark.values import Steps, field_of, is_number, leaves
from auditor.evidence.amounts import derivation, is_count
from auditor.evidence.date_origins import of_date
from auditor.evidence.detail_origins import of_detail, personal_detail
from auditor.evidence.fields import is_id_field, is_prose_field
from auditor.evidence.id_origins import of_unresolved_id
from auditor.evidence.ids import nouns
from auditor.evidence.model import Argument, Call, Origin
from auditor.evidence.records import Record, shape
from auditor.evidence.sight import Found, Sight
from auditor.evidence.spelling import as_days, as_number, times_in
from auditor.evidence.text import phrase, stems
from auditor.words import any_of

_CODE = re.compile(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*|[A-Z]{2,}(_[A-Z0-9]+)*")
_LETTERS_AND_DIGITS = re.compile(r"#?[A-Za-z_-]+\d{3,}")
_CLOCK = re.compile(r"\d{1,2}:\d{2}(:\d{2})?")
_CLOCK_TOOL = re.compile(rf"\b{any_of('tools', 'clocks')}")
# A string that this many tasks pass is one of the tool's options.
_TASKS_OF_AN_OPTION = 3
# With this many words that carry meaning, a string is prose whatever its field is called.
_WORDS_OF_PROSE = 5


def traced_arguments(sight: Sight) -> Iterator[Argument]:
    for call in sight.evidence.calls:
        for path, value in leaves(call.action.arguments):
            # An example of several accepted values is not what the agent must arrive at.
            if call.action.accepted is None or is_sole(call.action.accepted.get(str(path[0]), ())):
                yield _traced(sight, call, path, value)


def _traced(sight: Sight, call: Call, path: Steps, value: Any) -> Argument:
    field = field_of(path)
    if records := sight.evidence.index.resolve(field, value):
        record = min(records, key=sight.evidence.is_foreign)
        return Argument(call, path, value, True, _of_record(sight, record), record.path, record)
    if _is_id(sight, call, field, value):
        origin = of_unresolved_id(sight, call, field, str(value))
        return Argument(call, path, value, True, _or_from_a_reply(sight, origin, call, value))
    origin, at = _of_value(sight, call, path, value)
    return Argument(call, path, value, False, _or_from_a_reply(sight, origin, call, value), at)


def _or_from_a_reply(sight: Sight, origin: Origin, call: Call, value: Any) -> Origin:
    """Under replay, the agent has seen whatever the earlier calls returned."""
    if origin not in (Origin.NOWHERE, Origin.UNKNOWN, Origin.FREE_TEXT):
        return origin
    for earlier, reply in zip(sight.evidence.calls[: call.position], sight.evidence.replies(), strict=False):
        if any(value == passed for _, passed in leaves(earlier.action.arguments)):
            break  # from here on, a reply may only echo it
        if abs(value) in reply.numbers if is_number(value) else reply.has_exactly(str(value)):
            return Origin.EARLIER_CALL
    return origin


def _is_id(sight: Sight, call: Call, field: str, value: Any) -> bool:
    return (type(value) in (str, int) and value != "") and (
        is_id_field(field)
        or sight.evidence.index.is_key_field(field)
        or sight.usage.takes_ids(call.action.name, field)
        or (bool(_LETTERS_AND_DIGITS.fullmatch(str(value))) and shape(str(value)) in sight.evidence.index.shapes)
    )


def _of_record(sight: Sight, record: Record) -> Origin:
    evidence = sight.evidence
    if evidence.is_foreign(record):
        return Origin.LINKED if record in evidence.counterparts else Origin.FOREIGN
    if record in evidence.mentioned:
        return Origin.SCENARIO
    return Origin.RECORD if evidence.index.owners(record) else Origin.SHARED


def _of_value(sight: Sight, call: Call, path: Steps, value: Any) -> Found:
    if value in (None, "") or isinstance(value, bool):
        return Origin.FIXED_LIST, ()
    detail = personal_detail(call, path)
    if detail:
        return of_detail(sight, detail, str(value))
    if as_days(value):
        found = of_date(sight, call, path, value)
    elif is_number(value) or as_number(value) is not None:
        found = _of_number(sight, call, value)
    else:
        found = _of_text(sight, call, path, str(value))
    if found[0] is sight.missing and _a_tool_gives(sight, call, path, value):
        return Origin.EARLIER_CALL, ()
    return found


def _a_tool_gives(sight: Sight, call: Call, path: Steps, value: Any) -> bool:
    """Whether the value is the answer of a tool: the clock's, or that of a lookup named after the field."""
    if as_days(value) and _CLOCK.search(value) and _CLOCK_TOOL.search(sight.policy.folded):
        return True
    wanted = nouns(field_of(path))
    lookups = (earlier for earlier in sight.evidence.calls[: call.position] if not earlier.writes)
    return len(wanted) > 1 and any(wanted <= nouns(lookup.action.name) for lookup in lookups)


def _of_number(sight: Sight, call: Call, value: Any) -> Found:
    evidence, size = sight.evidence, as_number(value)
    if size is None or size in evidence.scenario.numbers:
        return Origin.SCENARIO, ()
    if is_count(size):
        return Origin.COMPUTED, ()
    for row in evidence.own:
        if size in row.numbers:
            return Origin.RECORD, row.numbers[size]
    if size in evidence.setup.numbers:
        return Origin.SETUP, ()
    if size in sight.policy.numbers:
        return Origin.POLICY, ()
    # A knowledge base has rates, tiers and caps that no search of sums and differences can follow.
    if sight.library.raw and "%" in sight.policy.raw:
        return Origin.FORMULA, ()
    return (Origin.COMPUTED, ()) if derivation(size, evidence, sight.policy, call) else (sight.missing, ())


def _of_text(sight: Sight, call: Call, path: Steps, value: str) -> Found:
    evidence, tool, field = sight.evidence, call.action.name, field_of(path)
    clock = set(times_in(value)) if _CLOCK.fullmatch(value) else set()
    if evidence.scenario.has(value) or (clock and clock & evidence.scenario.times):
        return Origin.SCENARIO, ()
    if value in sight.usage.fixed_list(tool, field):
        return Origin.FIXED_LIST, ()
    if at := sight.in_own_records(value):
        return Origin.RECORD, at
    if sight.in_documents(value):
        return Origin.POLICY, ()
    if evidence.setup.has(value):
        return Origin.SETUP, ()
    if evidence.index.holds(value):
        return Origin.SHARED, ()
    if _CODE.fullmatch(value) or sight.usage.tasks_with(tool, field, value) >= _TASKS_OF_AN_OPTION:
        return Origin.FIXED_LIST, ()
    meaning = stems(phrase(value).split())
    if meaning and 2 * len(meaning & evidence.scenario.stems) > len(meaning):
        return Origin.SCENARIO, ()
    return (Origin.FREE_TEXT, ()) if is_prose_field(field) or len(meaning) >= _WORDS_OF_PROSE else (sight.missing, ())
