"""The tables that MCP-Atlas writes: `scored_MODEL.csv`, and the completions that it is made from."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import Source, Task
from auditor.benchmark.values import dig, is_number
from auditor.errors import AuditError
from auditor.runs.conversation import count_turns, decoded, successful_calls
from auditor.runs.model import Record, Trial
from auditor.runs.reader import NotARun, Reader, Wanted
from auditor.sources.mcp import atlas
from auditor.sources.mcp.atlas_cells import as_list, is_error, text_of
from auditor.sources.mcp.entries import cell
from auditor.sources.sheet import Row, read_sheet

_SCORE = "coverage_score"
_HISTORY = "raw_conversation_history"
_LONGEST_HEADER = 8_000


def _recognises(file: Path) -> bool:
    if file.suffix.lower() != ".csv":
        return False
    with file.open("rb") as stream:
        header = stream.readline(_LONGEST_HEADER)
    return _HISTORY.encode() in header or _SCORE.encode() in header


def _trials(file: Path, wanted: Wanted) -> Iterator[Trial | None]:
    columns = {"task": ["TASK", "task_id"], _SCORE: [_SCORE], "claims": [atlas.CLAIMS], "prompt": ["PROMPT"]}
    rows = read_sheet(file, columns, ["task"])
    if not any(_SCORE in row.cells for row in rows):
        raise NotARun(
            f"{file}: these completions have no {_SCORE}. Give the scored_*.csv that the scorer makes of them."
        )
    embedded, seen = _embedded(file, rows), Counter[str]()
    for position, row in enumerate(rows):
        task_id, coverage = row.text("task"), row.number(_SCORE)
        if coverage is None:  # the benchmark leaves these out of its pass rate too
            yield None
            continue
        if not (task_id and 0 <= coverage <= 1):
            raise row.error(f"a trial needs a TASK, and a {_SCORE} between 0 and 1")
        task, response = embedded.get(row.line), _response(row.entry)
        messages = _messages(row, response)
        record = Record(wanted.shelf.put(messages), task=task, scores=_scores(row, task)) if wanted.records else None
        yield Trial(
            task_id,
            seen[task_id],
            float(coverage >= atlas.PASS_MARK),
            turns=count_turns(messages) or None,
            fingerprint=task.fingerprint if task else None,
            calls=successful_calls(messages) if wanted.calls and messages else None,
            crashed=bool(response and response.startswith(atlas.FAILED_RUN)),
            position=position,
            record=record,
        )
        seen[task_id] += 1


def _embedded(file: Path, rows: list[Row]) -> dict[int, Task]:
    """By line, the task as it was when the trial was scored."""
    if not any("claims" in row.cells and "prompt" in row.cells for row in rows):
        return {}
    try:
        tasks = atlas.read(Source(file.name, file)).tasks
    except AuditError:
        return {}
    return {int(t.place.path[0]) + 1: replace(t, reference=None) for t in tasks if t.place and not t.malformed}


def _response(entry: Mapping[str, Any]) -> str | None:
    """Its column is `response`, or that with a prefix. None if the table has no such column."""
    given = [str(text) for name, text in entry.items() if name.lower().rpartition("_")[2] == "response"]
    return next(filter(None, given), "") if given else None


def _messages(row: Row, response: str | None) -> list[dict[str, Any]]:
    """From the prompt to the response that was scored. The harness records neither in every case."""
    history = [message for message in as_list(cell(row.entry, _HISTORY)) or () if isinstance(message, dict)]
    messages = [
        message
        | {"content": text_of(message.get("content")), "error": message.get("role") == "tool" and is_error(message)}
        for message in history
    ]
    if response is not None and not (messages and messages[-1]["content"] == response):
        messages.append({"role": "assistant", "content": response})
    if messages and row.text("prompt") and not any(message.get("role") == "user" for message in messages):
        messages.insert(0, {"role": "user", "content": row.text("prompt")})
    return messages


def _scores(row: Row, task: Task | None) -> dict[str, float]:
    """By position, since the claim beside each score is only the grading model's copy of it."""
    verdicts = as_list(dig(decoded(cell(row.entry, "coverage_details_json")), ("per_claim",))) or []
    claims, scores = atlas.claims(task) if task else (), [cell(verdict, "score") for verdict in verdicts]
    return dict(zip(claims, scores, strict=True)) if len(claims) == len(scores) and all(map(is_number, scores)) else {}


READER = Reader(suffixes=(".csv",), recognises=_recognises, trials=_trials)
