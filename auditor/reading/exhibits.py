"""Trials with their conversations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from auditor import benchmark
from auditor.checks.case import Case
from auditor.evidence.text import Text
from auditor.judges.quotes import is_quote
from auditor.runs.conversation import turn_text
from auditor.runs.findings import Attempt
from auditor.runs.model import Run, Trial, Turn
from auditor.runs.read import read_conversations


@dataclass(frozen=True)
class Exhibit:
    run: Run
    trial: Trial
    turns: list[Turn]

    @property
    def attempt(self) -> benchmark.Attempt:
        """As a grader takes it."""
        calls = tuple(call for turn in self.turns for call in turn.calls)
        said = tuple(turn.text for turn in self.turns if turn.role == "assistant" and turn.text.strip())
        return benchmark.Attempt(calls, said, finished=not self.trial.crashed)

    def turn_with(
        self, quote: str, number: int, role: str | None = None, text: Callable[[Turn], str] = turn_text
    ) -> int | None:
        """The numbered turn if it holds the quote, else the first that does: models miscount."""
        holders = [
            n for n, turn in enumerate(self.turns, 1) if role in (None, turn.role) and is_quote(quote, Text(text(turn)))
        ]
        return number if number in holders else next(iter(holders), None)


def exhibits(chosen: Mapping[Case, Sequence[Attempt]]) -> dict[Case, list[Exhibit]]:
    """Reads each run's file once."""
    attempts = [attempt for group in chosen.values() for attempt in group]
    runs = {run.name: run for run, _ in attempts}
    turns = {name: read_conversations(run, [t for r, t in attempts if r is run]) for name, run in runs.items()}
    return {
        case: [Exhibit(run, trial, turns[run.name][trial.position]) for run, trial in group]
        for case, group in chosen.items()
        if group
    }
