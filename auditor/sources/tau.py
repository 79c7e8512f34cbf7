"""The τ format: a tasks file with a policy, a database and splits beside it."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark, Difference, Format, Place, Rejection, Source, Task
from auditor.benchmark.values import Steps, normal
from auditor.errors import AuditError, OtherFormat
from auditor.files import present, read_json, read_text
from auditor.sources.database import read_database, unread_databases
from auditor.sources.documents import json_text, syntax_of
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.policy import split_policy
from auditor.sources.tau_copy import differences
from auditor.sources.tau_grade import grade
from auditor.sources.tau_places import locate
from auditor.sources.tau_policy import read_policy
from auditor.sources.tau_schema import objections
from auditor.sources.tau_task import read_task
from auditor.sources.tools import read_tools

_TASK_FILES = "tasks/task_*.json"
_OWN_KEY = re.compile(r'"(user_scenario|evaluation_criteria)"\s*:\s*\{')
_DESCRIPTION = """\
A simulated user (a language model) is given the scenario and talks to the agent under test. The agent sees the policy \
and the tools, never the scenario. The grader then compares the result with the expected outcome."""
_GRADING = """\
The reward is the product of the parts that a task lists as `graded`. A part with nothing to check passes.

DB: the final database must equal the database after the expected actions; one that fails is skipped.
COMMUNICATE: each `say` string must occur in the agent's messages, ignoring case and commas.
ACTION: every expected call, lookups too, must be made, in any order; extra calls are free. Only the arguments that a \
call's note names must be equal, and `any passed` means each one that the caller passes.
NL_ASSERTION: a model checks each `statement` against the conversation.
ENV_ASSERTION: each `assertion` must hold at the end. It is the grader's own function, not a tool."""


def recognises(source: Source) -> bool:
    if source.file is None:
        return _has_tasks(_domain_folder(source.path))
    text = json_text(source.file)
    # With no object in it, a JSON file has no columns either.
    return bool(_OWN_KEY.search(text)) or ("{" not in text and syntax_of(source.file) == "json")


def rejection(task: Task) -> Rejection | None:
    # A task without an entry was built in code, unless it is one that could not be read.
    causes = objections(task.raw) if task.raw is not None or task.malformed else {}
    if not causes:
        return None
    if task.file and task.file.match(_TASK_FILES):
        return Rejection("τ skips this task's file", causes)
    return Rejection("τ cannot load the file, so none of its tasks runs", causes)


def _has_tasks(path: Path) -> bool:
    """Whether `path` holds τ tasks, in one file or in a file each."""
    return present(path / "tasks.json") or any(path.glob(_TASK_FILES))


def read(source: Source) -> Benchmark:
    name, policy, tools = source.name, source.policy, source.tools
    # Given a folder, τ chooses between tasks.json and tasks/ itself.
    path = source.file if source.file and source.file.name != "tasks.json" else source.path
    folder = _domain_folder(path)
    file = folder / "tasks.json" if path.is_dir() else path
    splits = _splits(folder / "tasks.json" if file.match(_TASK_FILES) else file)
    stale: tuple[Difference, ...] = ()
    # Where a folder has both, τ loads the task files and not tasks.json.
    if path.is_dir() and (files := sorted(folder.glob(_TASK_FILES))):
        entries, tasks = zip(*(_task_file(one, splits) for one in files), strict=True)
        stale = tuple(differences(list(entries), _entries(file)[1])) if present(file) else ()
    elif present(file):
        top, listed = _entries(file)
        tasks = tuple(
            read_task(raw, file, position, splits, () if top is None else (*top, position))
            for position, raw in enumerate(listed)
        )
    else:
        raise AuditError(f"{path}: no tasks.json here. Give the folder of one domain, or its tasks file.")
    tools = tools or next(filter(present, [folder / "tools.json"]), None)
    return Benchmark(
        name=name,
        tasks=tasks,
        policy=split_policy(read_text(policy)) if policy else read_policy(folder, any(t.documents for t in tasks)),
        database=read_database(folder, "db", tasks),
        user_database=read_database(folder, "user_db", tasks),
        remarks=unread_databases(folder, "db", "user_db"),
        tools=read_tools(tools) if tools else {},
        folder=folder,
        copy_differences=stale,
        expects=frozenset({"database", "policy"}),
        # One task's file is no reason to miss the others.
        unmatched_ids={} if file.match(_TASK_FILES) else _unmatched(splits, tasks),
    )


def _domain_folder(path: Path) -> Path:
    """The folder with the policy and the database, also when `path` is `tasks/` or a file in it."""
    folder = path if path.is_dir() else path.parent
    if folder.absolute().name == "tasks" and any(folder.glob("task_*.json")) and not _has_tasks(folder):
        return folder.absolute().parent
    return folder


def _task_file(file: Path, splits: dict[str, list[str]]) -> tuple[Any, Task]:
    """A file's content and its task. τ skips a file that it cannot read, so that costs one task here too."""
    try:
        raw = read_json(file)
    except AuditError as error:
        reason = str(error).removeprefix(str(file)).strip(":,. ")
        return None, Task(file.stem, malformed=reason, file=file, place=Place(file))
    task = read_task(raw, file, 0, splits)
    return raw, task if isinstance(raw, dict) and "id" in raw else replace(task, id=file.stem)


def _entries(file: Path) -> tuple[Steps | None, list[Any]]:
    """Where the list of tasks stands, or None if the file is one task, and the entries."""
    data = read_json(file)
    top: Steps | None = ()
    if isinstance(data, dict):
        top, data = (None, [data]) if "user_scenario" in data else (("tasks",), data.get("tasks"))
    if not isinstance(data, list):
        raise AuditError(f"{file}: expected a list of tasks at the top level, or under the key 'tasks'.")
    if not data:
        raise AuditError(f"{file}: the list of tasks is empty.")
    if not any(isinstance(entry, dict) and "user_scenario" in entry for entry in data):
        raise OtherFormat(f"{file}: no entry has a 'user_scenario', so these are not τ tasks.")
    return top, data


def _splits(tasks_file: Path) -> dict[str, list[str]]:
    """The splits of each task id, from `split_<tasks file>`."""
    file = tasks_file.with_name(f"split_{tasks_file.stem}.json")
    if not present(file):
        return {}
    data = read_json(file)
    if not isinstance(data, dict):
        raise AuditError(f"{file}: expected an object that gives each split a list of task ids.")
    splits = defaultdict(list)
    for split, ids in data.items():
        if not isinstance(ids, list) or not all(isinstance(task_id, str | int | float) for task_id in ids):
            raise AuditError(f"{file}, split '{split}': expected a list of task ids.")
        for task_id in dict.fromkeys(map(str, normal(ids))):
            splits[task_id].append(split)
    return splits


def _unmatched(splits: dict[str, list[str]], tasks: tuple[Task, ...]) -> dict[str, tuple[str, ...]]:
    known, unmatched = {task.id for task in tasks}, defaultdict(list)
    for task_id, names in splits.items():
        for name in () if task_id in known else names:
            unmatched[name].append(task_id)
    return {name: tuple(ids) for name, ids in unmatched.items()}


FORMAT = Format(
    name="tau",
    recognises=recognises,
    read=read,
    grade=grade,
    description=_DESCRIPTION,
    grading=_GRADING,
    lines=lines_of,
    edit=edited,
    locate=locate,
    rejection=rejection,
)
