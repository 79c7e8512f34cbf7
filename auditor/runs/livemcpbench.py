"""The conversations that LiveMCPBench's evaluator has graded."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark.values import count
from auditor.runs import tau
from auditor.runs.model import Trial
from auditor.runs.notice import notice
from auditor.runs.reader import NotARun, Wanted
from auditor.runs.tau_file import Results, holds, with_results

_OPENING = 1 << 18
_REWARD_KEY = re.compile(rb'(?<!\\)"reward" ?:')
_STATUS = re.compile(r"Status\W*(success|failure)\W*$", re.I)


def _recognises(file: Path) -> bool:
    if file.suffix.lower() != ".json":
        return False
    with file.open("rb") as stream:
        opening = stream.read(_OPENING)
    is_ungraded = b'"Annotator Metadata":' in opening and b'"messages":' in opening
    return opening.lstrip().startswith(b"[") and (b'"judge_reason":' in opening or is_ungraded)


def _trials(file: Path, wanted: Wanted) -> Iterator[Trial | None]:
    if not holds(file, _REWARD_KEY):
        raise NotARun(f"{file}: these conversations have no reward. Give the file that the evaluator makes of them.")
    trials, failing = with_results(file, lambda results: _read(results, file, wanted))
    misread = 0
    for trial in trials:
        status = failing[trial.position] if trial and trial.passed else None
        misread += status is not None
        yield replace(trial, record=replace(trial.record, misread=status)) if trial and trial.record else trial
    if misread:
        notice(f"{file}: {count(misread, 'trial')} with a reward of 1, though the grader's verdict is failure.")


def _read(results: Results, file: Path, wanted: Wanted) -> tuple[list[Trial | None], list[str | None]]:
    """The trials and, by position, each verdict of failure."""
    failing: list[str | None] = []

    def noted(entry: Any) -> Any:
        failing.append(_failing_status(entry) if isinstance(entry, dict) else None)
        return entry

    return tau.trials_in(results._replace(simulations=map(noted, results.simulations)), file, wanted), failing


def _failing_status(entry: dict[str, Any]) -> str | None:
    """The evaluator cannot parse a verdict in quotation marks, and then passes any reasoning that has `success`."""
    status = _STATUS.search(str(entry.get("judge")))
    return status[0].strip() if status and status[1].lower() == "failure" else None


READER = replace(tau.READER, recognises=_recognises, trials=_trials)
