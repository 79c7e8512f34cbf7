"""Values that a scripted user's agent must pass, held against all that it has been told or shown by then."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.environment import Rehearsal
from auditor.benchmark.values import brief, leaves, replaced
from auditor.checks import dictated_text, ungrounded_value
from auditor.checks.case import Case, Check, cite_call
from auditor.evidence.fields import is_prose_field
from auditor.evidence.model import Argument, Call
from auditor.evidence.spelling import as_days
from auditor.evidence.text import Text, clip, name_words, phrase, stems
from auditor.replay.right_attempts import FREE_TEXT_STATE, with_text_added

_DICTATED_TEXT = replace(dictated_text.CHECK, witness="replay")
_UNGROUNDED_VALUE = replace(ungrounded_value.CHECK, witness="replay")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_PIECE = re.compile(r"\d+|[^\W\d_]+")
# A text that starts with this many words of a result is a copy of it.
_OPENING = 3
_SHOWN = 40


@dataclass
class _Sources:
    case: Case
    call: Call
    rehearsal: Rehearsal

    @cached_property
    def said(self) -> Text:
        return Text("\n".join(turn.words for turn in self.case.task.turns[: self.call.action.turn]))

    @cached_property
    def results(self) -> list[str]:
        return [value for reply in self.rehearsal.replies[: self.call.position] for value in _values(reply.text)]

    @cached_property
    def seen(self) -> Text:
        tool = self.case.tool(self.call.action)
        described = [tool.description, brief(tool.schema)] if tool else []
        return Text("\n".join([self.said.raw, *self.results, *described]))

    @cached_property
    def findable(self) -> Text:
        """More than an agent can find: the whole initial state, and what each function without arguments returns."""
        case, trials = self.case, self.case.trials
        assert trials.toolbox is not None
        bare = [name for name, tool in case.offered.items() if not tool.schema.get("required")]
        listed = trials.replies([replace(self.call.action, name=name, arguments={}) for name in bare])
        return Text("\n".join([self.seen.raw, brief(trials.toolbox.records(case.task)), *(r.text for r in listed)]))


def _values(result: str) -> list[str]:
    try:
        return [str(value) for _, value in leaves(json.loads(result))]
    except ValueError:
        return [result]


def is_dictated(case: Case, call: Call) -> bool:
    """Whether the user has given each of a call's values by its turn."""
    said = Text("\n".join(turn.words for turn in case.task.turns[: call.action.turn]))
    values = (value for _, value in leaves(call.action.arguments) if not isinstance(value, bool))
    return all(said.has(value) if isinstance(value, str) else abs(value or 0) in said.numbers for value in values)


def findings(case: Case, call: Call, rehearsal: Rehearsal) -> Iterator[Finding]:
    """Numbers are left to a judge, since an agent may have to work them out."""
    sources = _Sources(case, call, rehearsal)
    for argument in case.evidence.arguments:
        value = argument.value
        if argument.call is not call or not isinstance(value, str) or not phrase(value) or sources.said.has(value):
            continue
        if is_prose_field(argument.field) and " " in value:
            yield from _text(case, argument, sources)
        elif not (_is_known(value, sources.seen) or _is_known(value, sources.findable)):
            yield from _ungrounded(case, argument, rehearsal)
    # A user who speaks of an optional text, which the outcome leaves out, has mostly said to leave it out.
    left_out = case.parameters(call.action).keys() - call.action.arguments.keys()
    if not any(stems(name_words(name)) <= sources.said.stems for name in filter(is_prose_field, left_out)):
        yield from with_text_added(case, call)


def _is_known(value: str, text: Text) -> bool:
    """A name can be put together from parts, as `report_2.txt` is, so it is enough that each word is there."""
    if days := as_days(value):
        return text.has(value) or any(day.could_be(stated) for day in days for stated in text.days)
    return text.has(value) or not text.is_english or stems(_LETTERS.findall(value.lower())) <= text.stems


def _ungrounded(case: Case, argument: Argument, rehearsal: Rehearsal) -> Iterator[Finding]:
    call, value = argument.call, argument.value
    other = "2001-01-01" if as_days(value) else f"other {value}"
    at = f"with another {argument.field}"
    tried = case.trials.changing({call.position: replaced(call.action.arguments, argument.path, other)})
    if not tried.grade.failed and call.writes and not rehearsal.replies[call.position].changes:
        # Any value will do, but only for a call that comes to nothing, which an agent without the value does not make.
        at, tried = "without the call", case.trials.changing({call.position: None})
    later = (number for number, turn in enumerate(case.task.turns, 1) if _is_known(value, Text(turn.words)))
    told = next(later, None)
    # A date can be described, as the last day of a month is.
    if not tried.grade.failed or (as_days(value) and not told):
        return
    finding = _UNGROUNDED_VALUE.finding(
        Weight.FIRM,
        "fails-correct",
        f"In turn {call.action.turn}, {call.action.name} must pass {argument.name} = {brief(value)}, "
        + (f"which the user gives only in turn {told}." if told else "which neither the user nor the records give."),
        advice="Have the user give the value by that turn.",
        subject=f"{call.action.name} {argument.field} {value}",
        evidence=[tried.citation(at), cite_call(call)],
    )
    yield finding if tried.refusal else tried.confirm(finding)


def _text(case: Case, argument: Argument, sources: _Sources) -> Iterator[Finding]:
    """Prose that the user does not dictate: a copy of a result, a form that is filled in, or the author's own words."""
    value, name = argument.value, argument.call.action.name
    if value in sources.results:
        return
    words = phrase(value).split()
    copied = [text for text in sources.results if _is_copy(words, Text(text).words)]
    if copied:
        message = f"{name} is graded on an inexact copy of an earlier result: {_parting(copied[-1], value)}."
        shown = Citation(source="replay", at="the result", text=clip(json.dumps(copied[-1], ensure_ascii=False), 400))
        yield from _if_it_fails(case, argument, copied[-1], _DICTATED_TEXT, Weight.FIRM, message, shown)
        return
    if any(near_miss.subject.endswith(value) for near_miss in dictated_text.inspect(case)):
        return
    is_filled_in = _pieces(value) <= _pieces(sources.seen.raw) or _pieces(value) <= _pieces(sources.findable.raw)
    message = f"{name} is graded on the exact {argument.name}, which the user does not dictate in full."
    weight = Weight.WEAK if is_filled_in else Weight.FIRM
    yield from _if_it_fails(case, argument, f"That is: {value}", FREE_TEXT_STATE, weight, message)


def _parting(result: str, graded: str) -> str:
    pairs = enumerate(zip_longest(result, graded))
    start = max(next(at for at, (a, b) in pairs if a != b) - _SHOWN // 2, 0)
    ours, theirs = (json.dumps(text[start : start + _SHOWN], ensure_ascii=False) for text in (result, graded))
    return f"it has {theirs} for {ours}"


def _pieces(text: str) -> set[str]:
    return set(_PIECE.findall(text.lower()))


def _is_copy(words: list[str], result: list[str]) -> bool:
    return len(words) > _OPENING and words[:_OPENING] == result[:_OPENING] and set(words) <= set(result)


def _if_it_fails(
    case: Case, argument: Argument, other: str, check: Check, weight: float, message: str, *shown: Citation
) -> Iterator[Finding]:
    call = argument.call
    tried = case.trials.changing({call.position: replaced(call.action.arguments, argument.path, other)})
    if tried.fails_though_legal:
        finding = check.finding(
            weight,
            "fails-correct",
            message,
            advice="Have the user dictate the text, and make the expected call agree with it to the letter.",
            subject=f"{call.action.key} {argument.name}",
            evidence=[*shown, tried.citation("with the other text"), cite_call(call)],
        )
        yield tried.confirm(finding)
