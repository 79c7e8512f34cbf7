"""A score file: a line of totals, and then only the entries that failed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from auditor.benchmark.values import count
from auditor.sources.documents import json_lines

Entry = dict[str, Any]


class NoScores(Exception):
    """Why a result file's rewards cannot be taken from a score file."""


def failures_in(file: Path | None, results: Mapping[str, Entry]) -> dict[str, Entry]:
    """By id. A pass is only an absence here, so the file must be whole and must be of these very results."""
    if file is None:
        raise NoScores("it has no score file")
    header, *failed = [line.value if isinstance(line.value, dict) else {} for line in json_lines(file)] or [{}]
    total, correct = header.get("total_count"), header.get("correct_count")
    failures = {str(entry["id"]): entry for entry in failed if "id" in entry}
    if not (isinstance(total, int) and isinstance(correct, int)) or total - correct != len(failures):
        raise NoScores(f"{file} is damaged: it does not list the failures that its first line counts")
    if total != len(results):
        raise NoScores(f"{file} scores {count(total, 'result')}, and there are {len(results):,}")
    for task_id, failure in failures.items():
        if task_id not in results or not _is_of(failure, results[task_id]["result"]):
            raise NoScores(f"{file} scores another answer to {task_id}")
    return failures


def _is_of(failure: Entry, result: Any) -> bool:
    scored = failure.get("model_result_raw", failure.get("model_result", result))
    return scored in (result, str(result))
