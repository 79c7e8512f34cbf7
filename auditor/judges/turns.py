"""What a judge sees of a task whose user is scripted: each turn's calls with their results, and the real records."""

from collections.abc import Iterator
from typing import Any

from auditor.benchmark.environment import Reply
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import brief
from auditor.checks.case import Case
from auditor.evidence.text import clip
from auditor.sources.call_text import written

_LONGEST_RESULT = 900
_LONGEST_TEXT = 400
_MOST_ENTRIES = 25


def turn_lines(case: Case) -> Iterator[str]:
    task, toolbox = case.task, case.trials.toolbox
    replies = toolbox.rehearsal(task).replies if toolbox else ()
    # A study may give a task the calls of a longer one, or calls without a turn. They are shown in the last.
    last = len(task.turns)
    due = [min(action.turn or last, last) for action in task.criteria.actions]
    for number, turn in enumerate(task.turns, 1):
        added = f" (held back until now, and newly offered: {', '.join(turn.new_tools)})" if turn.new_tools else ""
        yield f"In turn {number}{added}:{'' if number in due else ' no call is expected.'}"
        for place, action in enumerate(task.criteria.actions):
            if due[place] == number:
                yield f"action {place + 1}: {written(action)}"
                yield from [f"  returns: {_result(replies[place])}"] if replies else ()


def _result(reply: Reply) -> str:
    text = squeezed(reply.text)
    return text if len(text) <= _LONGEST_RESULT else f"{clip(text, _LONGEST_RESULT)} [{len(text):,} characters in all]"


def initial_records(case: Case) -> str:
    """As the tools hold them, with their defaults. Empty if the tools are not open."""
    records = toolbox.records(case.task) if (toolbox := case.trials.toolbox) else {}
    return "\n".join(
        f"{owner}.{name}: {brief(_shortened(value))}" for owner, own in records.items() for name, value in own.items()
    )


def _shortened(value: Any) -> Any:
    if isinstance(value, str):
        return clip(value, _LONGEST_TEXT)
    if not isinstance(value, dict | list):
        return value
    more = [f"{len(value) - _MOST_ENTRIES:,} more"] if len(value) > _MOST_ENTRIES else []
    if isinstance(value, list):
        return [*map(_shortened, value[:_MOST_ENTRIES]), *more]
    return {key: _shortened(value[key]) for key in list(value)[:_MOST_ENTRIES]} | dict.fromkeys(more, "…")
