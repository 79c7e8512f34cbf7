"""The conversations that LiveMCPBench's evaluator has graded."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark.values import count
from auditor.files import read_json
from auditor.runs import tau
from auditor.runs.model import Trial
from auditor.runs.notice import notice
from auditor.runs.reader import NotARun, Wanted
from auditor.runs.tau_file import results_in

_OPENING = 1 << 18
_STATUS = re.compile(r"Status\W*(success|failure)\W*$", re.I)


def _recognises(file: Path) -> bool:
    if file.suffix.lower() != ".json":
        return False
    with file.open("rb") as stream:
        opening = stream.read(_OPENING)
    is_ungraded = b'"Annotator Metadata":' in opening and b'"messages":' in opening
    return opening.lstrip().startswith(b"[") and (b'"judge_reason":' in opening or is_ungraded)


def _trials(file: Path, wanted: Wanted) -> Iterator[Trial | None]:
    entries = read_json(file)
    if not any(isinstance(entry, dict) and "reward" in entry for entry in entries):
        raise NotARun(f"{file}: these conversations have no reward. Give the file that the evaluator makes of them.")
    misread = 0
    for trial in tau.trials_in(results_in(entries, file), file, wanted):
        status = _failing_status(entries[trial.position]) if trial and trial.passed else None
        misread += status is not None
        yield replace(trial, record=replace(trial.record, misread=status)) if trial and trial.record else trial
    if misread:
        notice(f"{file}: {count(misread, 'trial')} with a reward of 1, though the grader's verdict is failure.")


def _failing_status(entry: dict[str, Any]) -> str | None:
    """The evaluator cannot parse a verdict in quotation marks, and then passes any reasoning that has `success`."""
    status = _STATUS.search(str(entry.get("judge")))
    return status[0].strip() if status and status[1].lower() == "failure" else None


READER = replace(tau.READER, recognises=_recognises, trials=_trials)
