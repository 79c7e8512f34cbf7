"""A required string must be a value that the agent has in hand, and not a phrase about one."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from auditor.benchmark import Attempt, Citation, Finding, Part, Weight
from auditor.benchmark.environment import CannotStart, Lost
from auditor.benchmark.values import leaves
from auditor.checks.case import Case, Check, Context
from auditor.checks.weak_substring import satisfies
from auditor.evidence.text import name_words

# Chinese and Japanese put no spaces between words, most of which have two characters.
_WIDE_CHARACTERS_IN_A_WORD = 2
_NUMBERED_PART = re.compile(r"\S*\d\S*")
_IN_PASSING = Citation(source="computed", at="search", text="the scenario or policy has these words only in passing")


class _Data:
    """The values and the field names of some data, read only if a string is looked for in them."""

    def __init__(self, data: Any) -> None:
        self._data = data

    def holds(self, text: str) -> bool:
        return _plain(text) in self._values

    def holds_each_word(self, text: str) -> bool:
        """As with a first and a last name, which stand in two fields."""
        return all(f"\n{word}\n" in self._values for word in _plain(text).split())

    def field_called(self, text: str) -> str | None:
        return self._fields.get(name_words(text))

    @cached_property
    def _values(self) -> str:
        values = {str(value) for _, value in leaves(self._data)}
        return _plain("\n".join(["", *values, ""]))

    @cached_property
    def _fields(self) -> dict[tuple[str, ...], str]:
        names = {step for path, _ in leaves(self._data) for step in path if isinstance(step, str)}
        return {name_words(name): name for name in sorted(names)}


def inspect(context: Context) -> Iterator[tuple[Case, Finding]]:
    records = _Data([context.benchmark.database, context.benchmark.user_database])
    for case in context.cases:
        criteria = case.task.criteria
        doubts = [
            (number, text, *doubt)
            for number, text in enumerate(criteria.must_say if criteria.grades(Part.WORDS) else (), 1)
            if _needs_a_source(case, text) and (doubt := _doubt(case, text.strip(), records))
        ]
        for number, text, weight, why in doubts:
            # An agent may hit on one heading by chance, but hardly on a list of them.
            is_one_of_several = why is _IN_PASSING and len(doubts) > 1
            yield case, _finding(number, text, Weight.FIRM if is_one_of_several else weight, why)


def _needs_a_source(case: Case, text: str) -> bool:
    """Amounts are for `ungrounded-value`; what no agent says, or every agent, is for `weak-substring`."""
    words = _count_words(text)
    is_amount = any(map(str.isdigit, text)) and words <= 1
    if not words or is_amount or case.context.gather.index.holds(text):
        return False
    return satisfies(case.task, text, Attempt(said=(text,))) and not satisfies(case.task, text, Attempt())


def _doubt(case: Case, text: str, records: _Data) -> tuple[float, Citation] | None:
    """Why a correct agent may not say this, and how firm that is."""
    task = case.task
    own = _Data([task.initial.data, task.initial.user_data, [call.arguments for call in task.criteria.actions]])
    if own.holds(text) or records.holds(text) or records.holds_each_word(text):
        return None
    # One word may be the only natural one, as "overdue" is.
    weight = Weight.FIRM if _count_words(text) > 1 else Weight.WEAK
    prose = "\n".join([task.scenario.text, case.context.gather.policy_for(task).raw])
    if re.search(rf"[\"'“‘«„「`]{re.escape(text)}[.!]?[\"'”’»“」`]", prose, re.IGNORECASE):
        return None  # the agent is told the very words
    field = records.field_called(text)
    if field and weight == Weight.FIRM:
        return weight, Citation(source="db", at=field, text="the name of a field, and not its value")
    replies = _replies(case)
    heard = _Data([replies, task.initial.history, [call.arguments for call in task.initial.calls]])
    if re.search(rf"{re.escape(text)}(?![a-z])", prose) or heard.holds(text):
        return None
    if _plain(text) in _plain(prose):
        # An agent may echo it. But a capital that the prose lacks makes it look like a heading for the answer.
        is_heading = weight == Weight.FIRM and text[0].isupper()
        return (Weight.WEAK, _IN_PASSING) if is_heading else None
    searched = "the records, the policy or the scenario" + ("" if replies is None else ", nor in a tool's reply")
    if replies is None and (task.initial.calls or not case.context.benchmark.database):
        weight = Weight.WEAK  # the records that the agent sees are not known
    return weight, Citation(source="computed", at="search", text=f"not in {searched}")


def _replies(case: Case) -> list[Any] | None:
    """What the tools answer to the expected actions. None if they were not run."""
    toolbox = case.trials.toolbox
    with suppress(CannotStart, Lost):
        return [_parsed(reply.text) for reply in toolbox.rehearsal(case.task).replies] if toolbox else None
    return None


def _parsed(reply: str) -> Any:
    try:
        return json.loads(reply)
    except ValueError:
        return reply


def _plain(text: str) -> str:
    """As an agent would write it and the grader read it."""
    return text.lower().replace(",", "").replace("_", " ")


def _count_words(text: str) -> int:
    """The words beside any numbers and ids."""
    wide = [character for character in text if unicodedata.east_asian_width(character) == "W" and character.isalpha()]
    spaced = sum(any(map(str.isalpha, part)) for part in _NUMBERED_PART.sub(" ", text).split())
    return spaced if " " in text.strip() else max(spaced, len(wide) // _WIDE_CHARACTERS_IN_A_WORD)


def _finding(number: int, text: str, weight: float, why: Citation) -> Finding:
    return CHECK.finding(
        weight,
        "fails-correct",
        f'The agent must say "{text}" word for word, and that is no value which it has in hand. '
        "A right answer in other words fails.",
        advice=f"Require the value itself, such as the time or the amount, or grade it with {Part.STATEMENTS}.",
        subject=text,
        evidence=[Citation(source="outcome", at=f"say {number}", text=text), why],
    )


CHECK = Check("described-answer", "A required string that describes the answer instead of giving it", on_set=inspect)
