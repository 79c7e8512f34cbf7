"""A plain table: one task to a row, with a scenario and an expected outcome."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import (
    Action,
    Benchmark,
    Criteria,
    Format,
    Place,
    Scenario,
    Source,
    Task,
    Tool,
)
from auditor.benchmark.values import brief
from auditor.errors import AuditError, suggestion
from auditor.files import present, read_text
from auditor.sources.call_text import Malformed
from auditor.sources.database import databases_in, read_database, unread_databases
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.outcome import read_outcome
from auditor.sources.policy import split_policy
from auditor.sources.sheet import MissingColumn, Row, heading, read_rows
from auditor.sources.table_grading import criteria_of, described, grade, ways_in, without_empty_parts
from auditor.sources.table_unread import unread_columns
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
    "grading": ["grading"],
}
# An entry of several words, such as "Web browser", describes a tool and does not name one.
_LISTED_NAME = re.compile(r"\W*(?:\d+[.)]\s*)?\W*([^\W\d][\w./-]*\w)\W*")


def recognises(source: Source) -> bool:
    return source.file is not None and bool(rows(source.file, source.columns))


def read(source: Source) -> Benchmark:
    file, columns, policy, tools = source.file or source.path, source.columns, source.policy, source.tools
    found = rows(file, columns)
    if not found:
        raise AuditError(f"{file}: the table has headings but no tasks.")
    ways = ways_in(source.grading)
    found, remarks = _without_foreign_grading(found, columns)
    unread = unread_columns(found)
    folder = file.parent
    policy, tools = policy or _beside(folder / "policy.md"), tools or _beside(folder / "tools.json")
    schemas = read_tools(tools) if tools else {}
    files = {"policy": policy, "database": databases_in(folder)}
    tasks = tuple(_task(row, position, schemas, ways, unread[position]) for position, row in enumerate(found))
    return Benchmark(
        name=source.name,
        tasks=tasks,
        policy=split_policy(read_text(policy) if policy else ""),
        database=read_database(folder, "db", tasks),
        remarks=(*remarks, *unread_databases(folder, "db")),
        tools=schemas,
        folder=folder,
        expects=frozenset(part for part, there in files.items() if there),
    )


def _without_foreign_grading(found: list[Row], columns: Mapping[str, str]) -> tuple[list[Row], tuple[str, ...]]:
    """A column that is only called `grading`, and has none of our values, holds something else, such as a rubric."""
    stating = [row for row in found if "grading" in row.cells]
    if not stating or "grading" in map(heading, columns):
        return found, ()
    faults = []
    for row in stating:
        try:
            ways_in(row.cells["grading"])
        except AuditError as error:
            faults.append(error)
        else:
            return found, ()

    def without(by_field: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in by_field.items() if name != "grading"}

    remark = f"{stating[0].file}: the column 'grading' is not read. {faults[0]}"
    return [replace(row, cells=without(row.cells), keys=without(row.keys)) for row in found], (remark,)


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


def _task(row: Row, position: int, tools: Mapping[str, Tool], ways: frozenset[str], unread: tuple[str, ...]) -> Task:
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
        scenario, criteria = _scenario(_typed(row, "scenario")), _criteria(row, tools, ways, unread)
        return Task(task_id, scenario, criteria, places=_places(row, entry, criteria), **place)
    except Malformed as error:
        return Task(task_id, malformed=str(error), **place)


def _places(row: Row, entry: Place, criteria: Criteria) -> dict[str, Place]:
    """The parts that fill a cell. One that shares its cell with others has no value of its own to edit."""
    columns = {"scenario": "scenario"} if isinstance(row.cells.get("scenario"), str) else {}
    for label, text in criteria.lines():
        if not label.startswith("action") and text == _typed(row, "outcome"):
            columns[label] = "outcome"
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


def _criteria(row: Row, tools: Mapping[str, Tool], of_table: frozenset[str], unread: tuple[str, ...]) -> Criteria:
    try:
        own = ways_in(row.cells.get("grading"))
    except AuditError as error:
        raise Malformed(str(error).removesuffix(".")) from error
    ways = own or of_table
    expected: list[Action | str] = []
    for column in ("actions", "outcome"):
        takes_names = "names" in ways and (column == "actions" or ways.isdisjoint({"words", "statements"}))
        for one in read_outcome(_typed(row, column), tools):
            expected += _named_calls(one) if takes_names and isinstance(one, str) else [one]
    actions = tuple(one for one in expected if isinstance(one, Action))
    criteria = criteria_of(actions, tuple(one for one in expected if isinstance(one, str)), ways)
    criteria = criteria if own or not ways else without_empty_parts(criteria)
    # Where the end state is said to be graded, a blank cell has a meaning: nothing may change.
    return criteria if "state" in ways else replace(criteria, unread=unread)


def _named_calls(text: str) -> list[Action | str]:
    """A call for each name, if the text is only a list of names."""
    entries = [entry for entry in re.split(r"[\n,;]", text) if entry.strip()]
    return [*map(Action, _names(entries))] if all(map(_LISTED_NAME.fullmatch, entries)) else [text]


FORMAT = Format(
    name="table",
    recognises=recognises,
    read=read,
    grade=grade,
    grading=described(),
    grading_of=described,
    lines=lines_of,
    edit=edited,
    has_columns=True,
)
