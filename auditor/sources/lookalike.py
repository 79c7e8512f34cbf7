"""One message, with a command that works, for a file that only looks like a set of tasks in a known format."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import Any

from auditor.benchmark import Action, Benchmark, Format, Source
from auditor.benchmark.values import brief, listing
from auditor.errors import AuditError
from auditor.files import reading
from auditor.sources import catalog, table
from auditor.sources.call_text import Malformed
from auditor.sources.detect import detect
from auditor.sources.documents import json_lines, json_text, read_document, syntax_of
from auditor.sources.outcome import read_outcome
from auditor.sources.sheet import heading, read_rows

_PLUG_IN = "To audit it with its own way of grading, add its format as a plug-in (docs/architecture.md)."
_OUTCOMES = [*table.HEADINGS["actions"], *table.HEADINGS["outcome"], "evaluation_criteria"]
_TRIALS = re.compile(r'"simulations"\s*:\s*\[')
_MOST_TRIES = 6

Entry = dict[str, Any]


def shared_fault(kind: Format, benchmark: Benchmark) -> str | None:
    """Why the set is not in this format, if no task can be read and most fail in one place. One task shows no habit."""
    tasks = benchmark.tasks
    if kind.has_columns or len(tasks) < 2 or not all(task.malformed for task in tasks):
        return None
    causes = [task.malformed or "" for task in tasks]
    places = [re.sub(r"\d+", "", cause.partition(":")[0]) for cause in causes]
    [(place, times)] = Counter(places).most_common(1)
    if 2 * times <= len(tasks):
        return None
    return (
        f"it looks like the format '{kind.name}', but none of its {len(tasks)} tasks can be read as that "
        f"({causes[places.index(place)]})."
    )


def only_looks_like(kind: Format, source: Source) -> bool:
    """Whether a file that this format recognises is left to `--column`, since the format cannot read it."""
    if kind.has_columns or source.file is None:
        return False
    try:
        return all(task.malformed for task in kind.read(source).tasks)
    except AuditError:
        return True


def refusal(source: Source, fault: str) -> AuditError:
    way = _with_answers(source.file) or _as_table(source) if source.file else None
    return AuditError("\n".join(filter(None, [fault, way, _PLUG_IN])))


def other_kind(source: Source) -> AuditError | None:
    """For a file that has no table of tasks: what it holds instead, if its keys tell."""
    file = source.file
    if file is None or _has(file, table.HEADINGS["scenario"], _OUTCOMES):
        return None
    if _TRIALS.search(json_text(file)) or _has(file, ["task_id"], ["reward", "trial"]):
        return AuditError(f"{file}: this is a run, not a set of tasks. {_as_run(file)}")
    if way := _with_answers(file):
        return AuditError(f"{file}: these are questions, in no known format.\n{way}\n{_PLUG_IN}")
    if _has(file, table.HEADINGS["scenario"]):
        return None
    if _has(file, ["accuracy"], ["correct_count"]):
        return AuditError(f"{file}: these are a run's scores, not tasks. Give its folder of results to `audit runs`.")
    if _has(file, ["id"], ["result"]):
        sets = {str(entry.get("id")).rpartition("_")[0] for entry in _entries(file)}
        name = next((name for name in catalog.entries() if {name.rpartition("/")[2]} == sets), "TASKS")
        command = _command("audit", "run", name, "--runs", file)
        return AuditError(f"{file}: these are an agent's replies, not tasks. Give them beside their tasks:{command}")
    return _answers_alone(source, file) if _has(file, ["id"], _OUTCOMES) else None


def run_remarks(kind: Format, source: Source, benchmark: Benchmark) -> tuple[str, ...]:
    """A results file embeds the tasks that it ran on, so it can be audited, though not with what lay beside them."""
    file = source.file
    is_embedded = any(task.place and task.place.path[:1] == ("tasks",) for task in benchmark.tasks)
    if kind.name != "tau" or file is None or not is_embedded or not _TRIALS.search(json_text(file)):
        return ()
    return (f"{file}: this is a run. Only the tasks in it are read, not its trials or its policy. {_as_run(file)}",)


def _command(*words: str | Path) -> str:
    return f"\n  {shlex.join(map(str, words))}"


def _as_run(file: Path) -> str:
    return f"Give it to `audit run TASKS` with --runs, or sum it up:{_command('audit', 'runs', file)}"


def _has(file: Path, *columns: Sequence[str]) -> bool:
    """Whether it is a table with one of the headings of each column."""
    wanted = {str(number): names for number, names in enumerate(columns)}
    try:
        return bool(read_rows(file, wanted, list(wanted)))
    except AuditError:
        return False


def _entries(file: Path) -> list[Entry]:
    try:
        if not json_text(file):
            return []
        data = [line.value for line in json_lines(file)] if syntax_of(file) == "lines" else read_document(file, "json")
    except AuditError:
        return []
    data = data.get("tasks", [data]) if isinstance(data, dict) else data
    return [entry for entry in data if isinstance(entry, dict)] if isinstance(data, list) else []


def _are_a_pair(questions: Path, answers: Path) -> bool:
    if not (questions.is_file() and answers.is_file()):
        return False
    asked, answered = ({str(e["id"]) for e in _entries(file) if "id" in e} for file in (questions, answers))
    scenarios = table.HEADINGS["scenario"]
    is_split = _has(questions, scenarios) and _has(answers, _OUTCOMES) and not _has(answers, scenarios)
    return bool(asked & answered) and is_split


def _with_answers(file: Path) -> str | None:
    """The answers to a file of questions may have its name and its ids, in a folder beside it."""
    with reading(file.parent):
        namesakes = sorted(other for other in file.parent.glob("*/*") if other.name == file.name)
    answers = next((other for other in namesakes if _are_a_pair(file, other)), None)
    if answers is None:
        return None
    if _name_no_function(file, answers):
        return f"The answers in {answers} name none of the questions' functions, so a plain table would misread them."
    joined = f"./{file.stem}.joined.json"
    join = _command("jq", "-s", "flatten | group_by(.id) | map(add)", file, answers)
    return (
        f"Join the questions and the answers into a plain table:"
        f"{join} > {shlex.quote(joined)}{_command('audit', 'run', joined)}"
    )


def _name_no_function(questions: Path, answers: Path) -> bool:
    """An expected state, `{"Inbox": {"unread": 0}}`, has the shape of a call. Only the functions tell them apart."""
    lists = (value for entry in _entries(questions) for value in entry.values() if isinstance(value, list))
    offered = {str(one["name"]) for value in lists for one in value if isinstance(one, dict) and "name" in one}
    try:
        expected = [row.cells.get("outcome") for row in read_rows(answers, {"outcome": _OUTCOMES}, ["outcome"])]
        called = {one.name for one in read_outcome(expected, {}) if isinstance(one, Action)}
    except Malformed:
        return False
    return bool(offered and called) and offered.isdisjoint(called)


def _answers_alone(source: Source, file: Path) -> AuditError | None:
    questions = (file.parent if file.parent.name not in ("", "..") else file.parent.resolve()).parent / file.name
    if not _are_a_pair(questions, file):
        if any(len(entry) > 2 for entry in _entries(file)) or not _entries(file):
            return None  # a further column may be the scenario
        return AuditError(f"{file}: these are answers with no questions. Give the file of questions.")
    if detect(replace(source, path=questions, file=None))[0].has_columns:
        return AuditError(f"{file}: these are the answers to {questions}.\n{_with_answers(questions)}\n{_PLUG_IN}")
    return AuditError(f"{file}: these are answers. Give their questions:{_command('audit', 'run', questions)}")


def _as_table(source: Source) -> str | None:
    """Columns are offered only after they have read every task."""
    cells: dict[str, list[Any]] = {}
    for entry in _entries(source.file or source.path):
        for key, value in _keys(entry):
            cells.setdefault(key, []).append(value)
    texts = {key: values for key, values in cells.items() if all(isinstance(value, str) for value in values)}
    scenarios = _ranked(texts, table.HEADINGS["scenario"]) or _ranked(cells, table.HEADINGS["scenario"])
    for scenario, outcome in islice(product(scenarios, _ranked(cells, _OUTCOMES)), _MOST_TRIES):
        try:
            tasks = table.read(replace(source, columns={"scenario": scenario, "outcome": outcome})).tasks
        except AuditError:
            continue
        if not any(task.malformed for task in tasks):
            flags = ("--column", f"scenario={scenario}", "--column", f"outcome={outcome}")
            return f"Read it as a plain table:{_command('audit', 'run', source.name, *flags)}"
    advice = "To read it as a plain table, give --column scenario=KEY --column outcome=KEY."
    return f"{advice} It has: {listing(list(cells), 12)}." if cells else None


def _keys(entry: Entry) -> Iterator[tuple[str, Any]]:
    """The filled cells that `--column` can name. An object stands for nothing but its members."""
    for key, value in entry.items():
        members = {f"{key}.{inner}": one for inner, one in value.items()} if isinstance(value, dict) else {key: value}
        yield from ((name, one) for name, one in members.items() if one not in (None, "", [], {}))


def _ranked(cells: Mapping[str, Sequence[Any]], usual: Sequence[str]) -> list[str]:
    """The keys with a usual heading, or under one: those that most entries fill first, then the fullest."""
    known = set(map(heading, usual))
    fitting = [key for key in cells if known & set(map(heading, key.split(".")))]
    return sorted(
        fitting,
        key=lambda key: (
            -len(cells[key]),
            heading(key.rpartition(".")[2]) not in known,
            -sum(len(brief(value)) for value in cells[key]),
        ),
    )
