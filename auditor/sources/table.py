"""A plain table: one task to a row, with a scenario and an expected outcome."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import (
    Action,
    Attempt,
    Benchmark,
    Criteria,
    Format,
    Grade,
    Part,
    Place,
    Scenario,
    Source,
    Task,
    Tool,
)
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.values import brief
from auditor.errors import AuditError, suggestion
from auditor.files import present, read_text
from auditor.sources import tau_grade
from auditor.sources.call_text import Malformed
from auditor.sources.database import databases_in, read_database, unread_databases
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.outcome import read_outcome
from auditor.sources.policy import split_policy
from auditor.sources.sheet import MissingColumn, Row, heading, read_rows
from auditor.sources.tools import read_tools

# The scenario chooses first, so `task` is the id only beside a better heading for the scenario, as in MCP-Atlas.
HEADINGS = {
    "scenario": "scenario user_scenario instruction instructions prompt user_prompt question query user_query request "
    "user_request user_message input messages task_description task description".split(),
    "actions": "actions expected_actions expected_tool_calls expected_calls tool_calls function_calls calls "
    "gold_actions reference_tool_calls".split(),
    "outcome": "outcome expected_outcome expected expected_behaviour expected_behavior expected_result expected_output "
    "expected_answer expected_response ground_truth gtfa_claims claims annotator_metadata.steps reference "
    "final_answer answer answers target output".split(),
    "id": "id task_id scenario_id case_id test_id question_id uid task name".split(),
    "split": "split splits subset partition".split(),
    "tools": "expected_tools required_tools reference_tools annotator_metadata.tools".split(),
}
# An entry of several words, such as "Web browser", describes a tool and does not name one.
_LISTED_NAME = re.compile(r"\W*(?:\d+[.)]\s*)?\W*([^\W\d][\w./-]*\w)\W*")
_GRADING = f"""\
The benchmark does not say how it grades, so take each part that a task lists as `graded` to count.

{Part.STATE}: the final state must equal the state after the expected actions.
{Part.CALLS}: every expected call, lookups too, must be made. `any passed` means all the listed arguments.
{Part.STATEMENTS}: a model checks each `statement` against the conversation."""


def recognises(source: Source) -> bool:
    return source.file is not None and bool(rows(source.file, source.columns))


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """A table has no grader. It is graded like τ, but a call must have every argument that the table lists."""
    actions = tuple(replace(action, compare_args=tuple(action.arguments)) for action in task.criteria.actions)
    return tau_grade.grade(replace(task, criteria=replace(task.criteria, actions=actions)), attempt, toolbox)


def read(source: Source) -> Benchmark:
    file, columns, policy, tools = source.file or source.path, source.columns, source.policy, source.tools
    found = rows(file, columns)
    if not found:
        raise AuditError(f"{file}: the table has headings but no tasks.")
    folder = file.parent
    policy, tools = policy or _beside(folder / "policy.md"), tools or _beside(folder / "tools.json")
    schemas = read_tools(tools) if tools else {}
    files = {"policy": policy, "database": databases_in(folder)}
    tasks = tuple(_task(row, position, schemas) for position, row in enumerate(found))
    return Benchmark(
        name=source.name,
        tasks=tasks,
        policy=split_policy(read_text(policy) if policy else ""),
        database=read_database(folder, "db", tasks),
        remarks=unread_databases(folder, "db"),
        tools=schemas,
        folder=folder,
        expects=frozenset(part for part, there in files.items() if there),
    )


def _beside(file: Path) -> Path | None:
    return file if present(file) else None


def rows(file: Path, columns: Mapping[str, str]) -> list[Row]:
    """One row for each task."""
    named = {heading(column): text for column, text in columns.items()}
    if (wrong := min(named.keys() - HEADINGS.keys(), default=None)) is not None:
        raise AuditError(f"--column: no field '{wrong}'.{suggestion(wrong, HEADINGS)} Fields: {', '.join(HEADINGS)}.")
    taken = set(map(heading, named.values()))
    wanted = {column: [text for text in usual if heading(text) not in taken] for column, usual in HEADINGS.items()}
    wanted |= {column: [text] for column, text in named.items()}
    required: list[str | tuple[str, ...]] = [*dict.fromkeys([*named, "scenario"])]
    if not named.keys() & {"outcome", "actions"}:
        required.append(("outcome", "actions"))
    try:
        return read_rows(file, wanted, required)
    except MissingColumn as error:
        advice = f"Name the column with --column {error.missing[0]}=HEADING."
        if file.suffix.lower() == ".json" and not columns:
            advice += " These are not τ tasks either, which have a 'user_scenario' object."
        raise AuditError(f"{error} {advice}") from error


def _task(row: Row, position: int, tools: Mapping[str, Tool]) -> Task:
    task_id = row.text("id") or f"row-{position + 1}"
    given = row.cells.get("split")
    splits = map(str, given) if isinstance(given, list) else re.split(r"[,;]", row.word("split"))
    entry = Place(row.file, (row.line - 1,) if row.unit == "line" else row.path)
    place: dict[str, Any] = {
        "format": FORMAT.name,
        "raw": row.entry,
        "place": entry,
        "file": row.file,
        "position": position,
        "splits": tuple(dict.fromkeys(split.strip().lower() for split in splits if split.strip())),
        "needed_tools": _names(row.cells.get("tools")),
    }
    try:
        if row.problem:
            raise Malformed(row.problem)
        scenario, criteria = _scenario(_typed(row, "scenario")), _criteria(row, tools)
        return Task(task_id, scenario, criteria, places=_places(row, entry, criteria), **place)
    except Malformed as error:
        return Task(task_id, malformed=str(error), **place)


def _places(row: Row, entry: Place, criteria: Criteria) -> dict[str, Place]:
    """The parts that fill a cell. One that shares its cell with others has no value of its own to edit."""
    columns = {"scenario": "scenario"} if isinstance(row.cells.get("scenario"), str) else {}
    for number, statement in enumerate(criteria.statements, 1):
        if statement == _typed(row, "outcome"):
            columns[f"statement {number}"] = "outcome"
    return {part: entry.below(*row.keys[column]) for part, column in columns.items()}


def _names(cell: Any) -> tuple[str, ...]:
    """The names in a list, or in a text that parts them by lines or commas, with or without numbers and bullets."""
    entries = cell if isinstance(cell, list) else re.split(r"[\n,;]", str(cell or ""))
    names = (_LISTED_NAME.fullmatch(entry) for entry in entries if isinstance(entry, str))
    return tuple(dict.fromkeys(name[1] for name in names if name))


def _typed(row: Row, column: str) -> Any:
    """A cell without what pasting leaves in it: no-break spaces, and accents apart from their letters."""
    value = row.cells.get(column)
    return unicodedata.normalize("NFC", value).replace("\xa0", " ") if isinstance(value, str) else value


def _scenario(value: Any) -> Scenario:
    if isinstance(value, list):
        parts = {f"turn {number}": _said(turn) for number, turn in enumerate(value, 1)}
    elif isinstance(value, dict):
        parts = {name: _said(part) for name, part in value.items()}
    else:
        parts = {"scenario": _said(value)}
    if not any(parts.values()):
        raise Malformed("the scenario is empty")
    return Scenario({name: text for name, text in parts.items() if text})


def _said(part: Any) -> str:
    """A part's text. Of a conversation's messages, only the user's are the scenario."""
    if isinstance(part, dict) and "content" in part:
        part = part["content"] if part.get("role", "user") == "user" else None
    return "" if part in (None, "", [], {}) else brief(part).strip()


def _criteria(row: Row, tools: Mapping[str, Tool]) -> Criteria:
    expected = list(read_outcome([_typed(row, "actions"), _typed(row, "outcome")], tools))
    actions = tuple(one for one in expected if isinstance(one, Action))
    statements = tuple(one for one in expected if isinstance(one, str))
    # A table does not say how it is graded, so whatever it expects is taken to count, lookups too.
    basis = [Part.STATE, Part.CALLS] if actions or not statements else []
    basis += [Part.STATEMENTS] if statements else []
    return Criteria(actions, statements=statements, basis=frozenset(part.value for part in basis))


FORMAT = Format(
    name="table",
    recognises=recognises,
    read=read,
    grade=grade,
    grading=_GRADING,
    lines=lines_of,
    edit=edited,
    has_columns=True,
)
