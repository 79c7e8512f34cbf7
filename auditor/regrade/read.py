"""Add to regraded trials what a model reads in their conversations."""

from collections.abc import Sequence
from dataclasses import replace

from auditor.benchmark import Grade, Part
from auditor.benchmark.values import count
from auditor.checks.case import Case, Context
from auditor.reading.choice import is_graded_by_a_model
from auditor.reading.read import Attempts, Reader, Reading
from auditor.regrade.misgraded import MISREAD
from auditor.regrade.model import Blame, Regrade, Regraded
from auditor.runs.findings import Attempt, attempts_at
from auditor.runs.model import Run
from auditor.runs.summary import Cause

Key = tuple[str, int]
"""A run's name and a trial's position in it."""


def with_readings(result: Regrade, context: Context, runs: Sequence[Run], reader: Reader) -> Regrade:
    """`runs` are those that were regraded, read with `keep_calls`."""
    trials = {(one.run, one.trial.position): one for one in result.trials}
    attempts = _attempts(trials, context, runs)
    reader.read_failures(attempts)
    reader.read_passes(attempts)
    readings = [reading for found in reader.readings.values() for reading in found]
    for reading in readings:
        key = reading.exhibit.run.name, reading.exhibit.trial.position
        trials[key] = _read(trials[key], reading, reader.model)
        for run, trial in reading.alike:
            trials[run.name, trial.position] = replace(
                trials[run.name, trial.position], same_end_state_as=(key[0], reading.exhibit.trial.number)
            )
    return replace(
        result,
        trials=tuple(trials.values()),
        notes=(*result.notes, *_notes(list(trials.values()), readings, reader)),
        incomplete=(*result.incomplete, *reader.incomplete),
    )


def _attempts(trials: dict[Key, Regraded], context: Context, runs: Sequence[Run]) -> Attempts:
    """With their rewards now, but ranked by the recorded ones as in `audit run`, so that both ask the same."""

    def on_source(run: Run) -> Run:
        counted = (trials.get((run.name, trial.position)) for trial in run.trials)
        return replace(run, trials=tuple(replace(one.trial, task_id=one.task.id) for one in counted if one))

    matched = list(map(on_source, runs))
    attempts: dict[Case, list[Attempt]] = {}
    for case in context.cases:
        for run, trial in attempts_at(case, matched):
            reward = trial.reward if is_graded_by_a_model(case.task) else trials[run.name, trial.position].standing
            if reward is not None:
                attempts.setdefault(case, []).append((run, replace(trial, reward=reward)))
    return attempts


def _read(one: Regraded, reading: Reading, model: str) -> Regraded:
    """What code found outranks the model, and a claim whose quote is not there changes nothing."""
    one, cause = replace(one, read_by=model), reading.cause
    if reading.achieved is not None:
        if one.blame and one.blame.kind == MISREAD:  # that is only what the model said whose grade this one replaces
            one = replace(one, blame=None)
        if cause and cause.cause == "grader" and not cause.verified:
            return replace(one, reason="the model differs from the recorded grade, but its quote is not there")
        reason = cause.explanation if cause and not reading.achieved else None
        one = replace(one, grade=Grade({Part.STATEMENTS: reading.achieved}), reason=reason)
    if one.blame or not (cause and cause.verified):
        return one
    return replace(one, blame=_blame(cause, reading, model))


def _blame(cause: Cause, reading: Reading, model: str) -> Blame:
    deserved = float(not reading.exhibit.trial.passed) if cause.cause == "grader" else None
    kind = cause.unearned or "read"
    return Blame(cause.cause, kind, cause.explanation, cause.turn, quote=cause.quote, deserved=deserved, by=model)


def _notes(trials: Sequence[Regraded], readings: Sequence[Reading], reader: Reader) -> list[str]:
    notes = []
    if readings and len(readings) < len(trials):
        alike = sum(one.same_end_state_as is not None for one in trials)
        notes.append(
            f"{reader.model} read {len(readings):,} of {count(len(trials), 'trial')}, and {alike:,} more only share "
            "an end state with one that it read. Only those read are corrected, and stronger agents are read first. "
            f"To compare runs evenly, raise --read from {reader.budget} until all are read."
        )
    if borderline := sum(reading.borderline for reading in readings):
        notes.append(f"The recorded grade stands for {count(borderline, 'trial')} that could be graded either way.")
    if unverified := sum(not reading.cause.verified for reading in readings if reading.cause):
        notes.append(f"No cause is given for {count(unverified, 'trial')} in which the model's quote was not found.")
    return notes
