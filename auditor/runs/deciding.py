"""The turn at which a trial was decided, as far as that is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from auditor.benchmark import Action, Part
from auditor.checks.case import Case
from auditor.runs.findings import end_state
from auditor.runs.model import Trial, Turn
from auditor.runs.summary import Cause

Basis = Literal["model", "only-reply", "breaks-rule", "unexpected-write"]
_UNKNOWN = "Code cannot say which turn decided it"


@dataclass(frozen=True)
class Decided:
    note: str
    """How the turns are known, or why none is."""
    turns: tuple[int, ...] = ()
    """Counted from 1. There are several if one call was made more than once."""
    basis: Basis | None = None


def decided(case: Case, trial: Trial, turns: Sequence[Turn], cause: Cause | None) -> Decided:
    """A model's reading counts only if its quote stands in the conversation."""
    if cause and cause.verified:
        return Decided("A model chose the marked turn, and code found its quote there.", (cause.turn,), "model")
    if trial.passed:
        return _of_a_pass(case, trial, turns)
    if trial.crashed:
        return Decided(f"It was cut short, which fails whatever came before. {_UNKNOWN}.")
    replies = [number for number, turn in enumerate(turns, 1) if turn.role == "assistant"]
    if case.task.turns and len(replies) == 1:
        return Decided("The agent's only reply is what was graded.", (replies[0],), "only-reply")
    if case.task.turns or not (case.task.criteria.has_target and case.task.criteria.grades(Part.STATE)):
        return Decided(f"{_UNKNOWN}: the grade does not come from comparing the final records.")
    unexpected, is_any_missing = _against_expected(case, trial)
    if unexpected and (holding := _holding(unexpected[0], turns)):
        note = (
            "The marked turn has the first write that the task does not expect. The mistake behind it may be earlier."
        )
        return Decided(note, holding, "unexpected-write")
    if is_any_missing:
        return Decided(f"{_UNKNOWN}: an expected write was never made, and no turn holds an omission.")
    return Decided(f"{_UNKNOWN}: it made the expected writes and no others, in whatever order.")


def rule_breaking_write(case: Case, trial: Trial) -> tuple[Action, str] | None:
    """The first, with what is wrong. It went through, so no rule that the tool enforces was broken."""
    for step in case.walk(end_state(case, trial.calls or ())):
        for ruling in step.broken:
            if ruling.rule.severity == "error" and not ruling.rule.enforced:
                return step.action, ruling.message
    return None


def _of_a_pass(case: Case, trial: Trial, turns: Sequence[Turn]) -> Decided:
    offence = rule_breaking_write(case, trial)
    if offence and (holding := _holding(offence[0], turns)):
        return Decided(f"It passed, though the marked turn breaks a rule: {offence[1]}", holding, "breaks-rule")
    return Decided("It passed, so no turn is marked.")


def _against_expected(case: Case, trial: Trial) -> tuple[list[Action], bool]:
    """The writes that were not expected, and whether an expected one is missing."""
    missing = [action.key for action in end_state(case, case.task.criteria.actions)]
    unexpected = []
    for write in end_state(case, trial.calls or ()):
        if write.key in missing:
            missing.remove(write.key)
        else:
            unexpected.append(write)
    return unexpected, bool(missing)


def _holding(call: Action, turns: Sequence[Turn]) -> tuple[int, ...]:
    return tuple(number for number, turn in enumerate(turns, 1) if any(one.key == call.key for one in turn.calls))
