"""A sheet of trials for people to grade, with nothing of the recorded grade or of ours."""

import random
from pathlib import Path

from auditor.benchmark.values import count
from auditor.files import write_file
from auditor.regrade.model import Regrade, Regraded
from auditor.runs.conversation import turn_text
from auditor.runs.model import Turn
from auditor.sources.sheet import as_csv

SHEET = "grades-to-check.csv"
_LONGEST_CELL = 32_000
"""Excel cuts a longer one."""


def write_sample(result: Regrade, folder: Path, size: int, seed: int) -> str:
    """What was done, for the user. The draw is even, so agreement on it estimates agreement on all."""
    file = folder / SHEET
    if file.is_file():
        return f"Kept {file}, which may hold labels. For a sheet of these trials, move it away."
    readable = [one for one in result.trials if one.trial.record and one.trial.record.messages]
    if not readable:
        return "No sheet of grades to check: the runs hold no conversations."
    rows = [_row(one) for one in random.Random(seed).sample(readable, min(size, len(readable)))]
    write_file(file, "\ufeff" + as_csv(rows))  # the mark tells Excel that the text is UTF-8
    return f"Wrote {file}, with {count(len(rows), 'trial')}. Have people fill in 'passed': yes, no or void."


def _row(one: Regraded) -> dict[str, object]:
    conversation = "\n".join(f"[{number}] {_line(turn)}" for number, turn in enumerate(one.turns, 1))
    pieces = [conversation[at : at + _LONGEST_CELL] for at in range(0, len(conversation), _LONGEST_CELL)]
    return {
        "run": one.run,
        "task_id": one.task.id,
        "trial": one.trial.number,
        "rater": "",
        "passed": "",
        "scenario": one.task.scenario.text,
        "expected_outcome": "\n".join(f"{label}: {text}" for label, text in one.task.criteria.lines()),
    } | {"conversation" if n == 1 else f"conversation_{n}": piece for n, piece in enumerate(pieces, 1)}


def _line(turn: Turn) -> str:
    """What was said is whole, since a grade can turn on one sentence. Long results are cut."""
    if turn.role == "tool":
        return f"tool: {turn_text(turn)}"
    speaker = "agent" if turn.role == "assistant" else turn.role
    return " ".join(filter(None, [f"{speaker}:", turn.text, *(f"CALLS {call}" for call in turn.calls)]))
