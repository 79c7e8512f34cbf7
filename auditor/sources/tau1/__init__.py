"""The first τ-bench, whose tasks are Python files. They are parsed and never run."""

import re
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Benchmark, Format, Place, Source, Task
from auditor.benchmark.values import listing
from auditor.errors import AuditError
from auditor.files import present, read_json, read_text, reading
from auditor.sources.policy import split_policy
from auditor.sources.tau1.edits import edited
from auditor.sources.tau1.grade import GRADING, grade
from auditor.sources.tau1.literals import NotLiteral, TaskList, lines_of, task_list, value_of
from auditor.sources.tau1.task import NAME, locate, read_task, rejection
from auditor.sources.tau1.tools import offered_tools
from auditor.sources.tools import read_tools

_DEFAULT_FILE = "tasks_test.py"
_SPLIT = re.compile(r"tasks_(test|train|dev)\.py")
_OWN_KEYS = [re.compile(rb"""\b%b(\s*=|["']\s*:)""" % key) for key in (b"user_id", b"instruction", b"actions")]
_DESCRIPTION = """\
A simulated user (a language model) is given the instruction, and nothing else, and talks to the agent under test. \
The agent sees the policy and the tools, never the instruction. The grader then compares the result with the expected \
outcome."""
_NOT_REPLAYABLE = (
    "The first τ-bench's tools are classes that only its own harness calls, so its tasks cannot be replayed or played. "
    "To audit the trials that the harness recorded, give its results to `audit run --runs`."
)


def recognises(source: Source) -> bool:
    return source.file.suffix.lower() == ".py" if source.file else bool(_task_files(source.path))


def _task_files(folder: Path) -> list[Path]:
    """By their content too, since a task runner's `tasks.py` may lie beside any benchmark."""
    return [file for file in sorted(folder.glob("tasks*.py")) if file.is_file() and _has_own_keys(file)]


def _has_own_keys(file: Path) -> bool:
    with reading(file):
        content = file.read_bytes()
    return all(key.search(content) for key in _OWN_KEYS)


def read(source: Source) -> Benchmark:
    file, remarks = (source.file, []) if source.file else _chosen(source.path)
    folder, listed = file.parent, task_list(file)
    tools, unread = (read_tools(source.tools), []) if source.tools else offered_tools(folder)
    policy = source.policy or next(filter(present, [folder / "wiki.md"]), None)
    return Benchmark(
        name=source.name,
        tasks=tuple(_task(file, listed, position) for position in range(len(listed.node.elts))),
        policy=split_policy(read_text(policy) if policy else ""),
        database={table.stem: read_json(table) for table in sorted(folder.glob("data/[!.]*.json"))},
        tools=tools,
        folder=folder,
        expects=frozenset({"database", "policy"}),
        remarks=(*remarks, *listed.remarks, *unread),
    )


def _chosen(folder: Path) -> tuple[Path, list[str]]:
    """One file, since each numbers its tasks from 0. It is the one that τ-bench runs unless told otherwise."""
    names = [file.name for file in _task_files(folder)]
    if len(names) == 1:
        return folder / names[0], []
    if _DEFAULT_FILE not in names:
        raise AuditError(f"{folder} holds {len(names)} sets of tasks: {listing(names, 12)}. Give one of these files.")
    others = listing([name for name in names if name != _DEFAULT_FILE])
    return folder / _DEFAULT_FILE, [f"Read {_DEFAULT_FILE} and not {others}. To audit another set, give its file."]


def _task(file: Path, listed: TaskList, position: int) -> Task:
    try:
        task = read_task(value_of(listed.node.elts[position]), str(position))
    except NotLiteral as error:
        task = Task(str(position), malformed=str(error), format=NAME)
    split = _SPLIT.fullmatch(file.name)
    return replace(
        task, file=file, position=position, place=Place(file, (position,)), splits=split.groups() if split else ()
    )


FORMAT = Format(
    name=NAME,
    recognises=recognises,
    read=read,
    grade=grade,
    description=_DESCRIPTION,
    grading=GRADING,
    locate=locate,
    lines=lines_of,
    edit=edited,
    rejection=rejection,
    not_replayable=_NOT_REPLAYABLE,
)
