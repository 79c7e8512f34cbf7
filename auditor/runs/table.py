"""A run from a table of rewards, with no conversations."""

from collections.abc import Iterator
from pathlib import Path

from auditor.errors import AuditError
from auditor.files import reading
from auditor.runs.model import INFRASTRUCTURE, Trial
from auditor.runs.notice import notice
from auditor.runs.reader import NotARun, Reader, Wanted
from auditor.sources.sheet import MissingColumn, Row, heading, read_sheet
from auditor.words import words

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
_COLUMNS = {
    "task": ("task_id", "task", "id"),
    "trial": ("trial", "attempt", "trial_id"),
    "reward": ("reward", "passed", "pass", "success", "score"),
    "cost": ("cost", "agent_cost"),
    "turns": ("turns",),
    "agent": ("agent", "model", "agent_llm"),
    "ending": ("termination_reason",),
}
_SUMMARIES = words("sheets", "summaries")


def read_table(file: Path) -> Iterator[Trial | None]:
    """None for a trial that was not scored."""
    rows = _rows(file)
    numbered = any("trial" in row.cells for row in rows)
    seen: dict[str, set[int]] = {}
    agent = ""
    for row in rows:
        if _is_footer(row, numbered):
            notice(f"{file}, {row.unit} {row.line}: '{row.text('task')}' is taken for a footer, not a trial.")
            continue
        task, agent = row.text("task"), agent or row.text("agent")
        if not task:
            raise row.error("the task id is missing")
        if row.text("agent") not in ("", agent):
            raise row.error(f"{row.text('agent')} is a second agent after {agent}; keep one agent's trials in one file")
        reward, given, turns = _reward(row), row.number("trial"), row.number("turns")
        numbers = seen.setdefault(task, set())
        number = max(numbers, default=-1) + 1 if given is None else int(given)
        if number in numbers:
            raise row.error(f"task {task} has trial {number} twice; keep one agent's trials in one file")
        numbers.add(number)
        if reward is None or row.word("ending") == INFRASTRUCTURE:
            yield None
        else:
            yield Trial(task, number, reward, row.number("cost"), None if turns is None else int(turns))


def _rows(file: Path) -> list[Row]:
    try:
        rows = read_sheet(file, _COLUMNS, ["task", "reward"])
    except MissingColumn as error:
        raise NotARun(str(error)) from error
    except AuditError as error:
        # Where no line can be read, only the text tells a damaged run from some program's log.
        if file.suffix.lower() == ".jsonl" and not _names_task_and_reward(file):
            raise NotARun(str(error)) from error
        raise
    _require_rewards(rows)
    return rows


def _names_task_and_reward(file: Path) -> bool:
    with reading(file):
        content = file.read_bytes().lower().replace(b"\0", b"")  # so that UTF-16 matches too
    return all(any(f'"{name}"'.encode() in content for name in _COLUMNS[column]) for column in ("task", "reward"))


def _require_rewards(rows: list[Row]) -> None:
    """Many files have an `id` and a `score`. One that is no reward in any row, and is not called one, is no run."""
    scored, errors = [row for row in rows if "reward" in row.cells], []
    for row in scored:
        try:
            _reward(row)
            return
        except AuditError as error:
            errors.append(error)
    if errors and heading(scored[0].keys["reward"][-1]) != "reward":
        raise NotARun(str(errors[0]))


def _trials(file: Path, wanted: Wanted) -> Iterator[Trial | None]:
    if wanted.records:
        raise NotARun(f"{file}: a table holds no conversation to grade again.")
    return read_table(file)


def _is_footer(row: Row, numbered: bool) -> bool:
    """A mean under the table is between 0 and 1 too, and would pass for one more task."""
    return row.word("task").rstrip(":") in _SUMMARIES or (numbered and row.cells.keys() == {"task"})


def _reward(row: Row) -> float | None:
    text = row.text("reward")
    reward = row.truth("reward", ("pass", "passed"), ("fail", "failed")) if text.isalpha() else row.number("reward")
    if reward is not None and not 0 <= reward <= 1 + 1e-6:
        raise row.error(f"the reward is {text}; it must be between 0 and 1")
    return None if reward is None else float(reward)


READER = Reader(suffixes=SUFFIXES, recognises=lambda file: file.suffix.lower() in SUFFIXES, trials=_trials)
