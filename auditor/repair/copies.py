"""A task can stand in several files, such as `tasks.json` beside `tasks/`. A repair must reach them all."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from auditor.benchmark import Benchmark, Place, Task
from auditor.benchmark.values import Steps, dig, normal
from auditor.errors import AuditError
from auditor.files import read_json
from auditor.repair.entry import inside
from auditor.repair.model import Repair

_TASK_LISTS = "tasks*.json"
_SCENARIO = "user_scenario"


class Copies:
    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark
        self._tasks = {task.id: task for task in benchmark.tasks}

    def covering(self, repair: Repair) -> Repair:
        """The repair with its edits made again in each copy of its task that has the same values there."""
        task = self._tasks[repair.task]
        own = [(edit, steps) for edit in repair.edits if (steps := inside(task, edit.place))]
        files = {edit.place.file for edit in repair.edits}
        more = [
            replace(edit, place=place.below(*steps))
            for place, entry in (self._entries[task.id] if own and task.format == "tau" else ())
            if place.file not in files and self._is_copy(task, place, entry)
            if all(_is_in_step(task.raw, entry, steps) for _, steps in own)
            for edit, steps in own
        ]
        return replace(repair, edits=(*repair.edits, *more))

    def _is_copy(self, task: Task, place: Place, entry: dict[str, Any]) -> bool:
        """Another set may use the same id for another task. Only `tasks.json` beside `tasks/` is a copy by its name."""
        is_by_name = place.file.name == "tasks.json" and task.file is not None and task.file.parent.name == "tasks"
        return is_by_name or bool(normal(entry.get(_SCENARIO)) == normal(task.raw.get(_SCENARIO)))

    @cached_property
    def _entries(self) -> dict[str, list[tuple[Place, dict[str, Any]]]]:
        entries = defaultdict(list)
        for place, entry in self._listed():
            if isinstance(entry, dict) and "id" in entry:
                entries[str(normal(entry["id"]))].append((place, entry))
        return entries

    def _listed(self) -> Iterator[tuple[Place, Any]]:
        folder, own = self._benchmark.folder, {task.file for task in self._benchmark.tasks}
        for file in sorted(set(folder.glob(_TASK_LISTS)) - own) if folder else ():
            try:
                data = read_json(file)
            except AuditError:
                continue  # nothing loads a damaged file, so it holds no copy
            top: Steps = ("tasks",) if isinstance(data, dict) else ()
            if isinstance(listed := dig(data, top), list):
                yield from ((Place(file, (*top, position)), entry) for position, entry in enumerate(listed))


def _is_in_step(original: Any, copy: Any, steps: Steps) -> bool:
    """Whether the same steps lead to the same thing. Positions mean the same only in lists that are equal."""
    shared = next((steps[:depth] for depth, step in enumerate(steps) if isinstance(step, int)), steps)
    return dig(copy, steps[:-1]) is not None and bool(normal(dig(original, shared)) == normal(dig(copy, shared)))
