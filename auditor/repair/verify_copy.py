"""The benchmark as it would be after some edits. Its own files are only read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.benchmark import Benchmark, Edit, Place, Source, Task
from auditor.errors import AuditError
from auditor.files import present, reading, write_file
from auditor.sources import format_named

_DATABASES = ("db", "user_db")


def edits_record(edit: Edit) -> bool:
    return edit.place.file.stem in _DATABASES


def is_inside(place: Place, entry: Place | None) -> bool:
    return entry is not None and place.file == entry.file and place.path[: len(entry.path)] == entry.path


def repaired(benchmark: Benchmark, edits: Sequence[Edit], columns: Mapping[str, str] | None = None) -> Benchmark:
    """Read again from edited copies of its files, so that what is verified is what the patch writes.

    It keeps its folder, where its rules and its code are, and each task keeps its position.
    """
    folder, kind = benchmark.folder, format_named(benchmark.tasks[0].format)
    if folder is None:
        raise AuditError(f"{benchmark.name} was not read from files, so it cannot be edited.")
    task_files = list(dict.fromkeys(task.file for task in benchmark.tasks if task.file))
    edited = {edit.place.file for edit in edits}
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "benchmark")
        for file in {*task_files, *edited, *_companions(benchmark.tasks, folder)}:
            with reading(file):
                content = kind.edit(file, edits) if file in edited else file.read_bytes()
            write_file(copy / _within(file, folder), content)
        file_of_tasks = copy / _within(task_files[0], folder) if len(task_files) == 1 else None
        source = Source(benchmark.name, file_of_tasks or copy, file_of_tasks, columns or {}, grading=benchmark.grading)
        read = kind.read(replace(source, tools=_schemas(benchmark, Path(scratch, "tools.json"))))
    if len(read.tasks) != len(benchmark.tasks):
        raise AuditError("The edits add or delete a task.")
    return replace(
        benchmark,
        tasks=tuple(map(_as_before, read.tasks, benchmark.tasks)),
        # A database is copied only if it is edited.
        database=read.database or benchmark.database,
        user_database=read.user_database or benchmark.user_database,
        copy_differences=read.copy_differences,
    )


def _within(file: Path, folder: Path) -> Path:
    path, top = file.absolute(), folder.absolute()
    if not path.is_relative_to(top) or ".." in path.relative_to(top).parts:
        raise AuditError(f"{file} is not one of the benchmark's files.")
    return path.relative_to(top)


def _companions(tasks: Iterable[Task], folder: Path) -> set[Path]:
    """The other files that hold parts or copies of the tasks."""
    parts = {place.file for task in tasks for place in task.places.values()}
    return parts | set(filter(present, [folder / "tasks.json"]))


def _schemas(benchmark: Benchmark, file: Path) -> Path | None:
    """Some formats need the tools' schemas to read a call, and those may have come from anywhere."""
    if not benchmark.tools:
        return None
    listed = [{"name": tool.name, "parameters": tool.schema} for tool in benchmark.tools.values()]
    write_file(file, json.dumps(listed).encode())
    return file


def _as_before(new: Task, old: Task) -> Task:
    """An unchanged task stays the same object, and a changed one does not point into the copy."""
    is_same = new.raw == old.raw and new.fingerprint == old.fingerprint and new.turns == old.turns
    # The copy is read with one list of schemas, which does not say what a task offers of them.
    new = replace(new, tools=old.tools) if new.tools is None else new
    return old if is_same else replace(new, splits=old.splits, file=old.file, place=old.place, places=old.places)
