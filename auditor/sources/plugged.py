"""A plug-in's format, wrapped so that the rest of the code can trust it as it does the built-in ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from auditor.benchmark import Attempt, Benchmark, Format, Grade, Part, Place, Rejection, Source, Task
from auditor.benchmark.environment import CannotStart, Lost, Toolbox
from auditor.errors import AuditError
from auditor.plugins.guard import PluginError, checked, guarded, note_fault
from auditor.plugins.installed import Plugin, require_name
from auditor.sources.lines import lines_of

Result = TypeVar("Result")

_UNKNOWN_PART = "plug-in"


def accept_format(plugin: Plugin, given: Any) -> Format:
    own = checked(given, Format, "its entry point")
    require_name(plugin, own.name)
    hooks: dict[str, Any] = {
        name: partial(_or_stop, plugin, name, hook) for name, hook in vars(own).items() if callable(hook)
    }
    return replace(
        replace(own, **hooks),
        recognises=partial(_recognises, own),
        read=partial(_or_stop, plugin, "read", partial(_read, own)),
        grade=partial(_grade, plugin, own),
        rejection=partial(_rejection, plugin, own),
        locate=partial(_or_stop, plugin, "locate", partial(_locate, own)),
        lines=lines_of if own.lines is Format.lines else hooks["lines"],
    )


def _or_stop(plugin: Plugin, doing: str, work: Callable[..., Result], *arguments: Any) -> Result:
    """For work that the command cannot go without. An `AuditError` is the format's own word on bad input."""
    try:
        with guarded(doing, allowed=(AuditError,)):
            return work(*arguments)
    except PluginError as error:
        raise AuditError(plugin.failure(str(error))) from error


def _recognises(own: Format, source: Source) -> bool:
    with guarded("recognises"):
        return bool(own.recognises(source))


def _read(own: Format, source: Source) -> Benchmark:
    benchmark = checked(own.read(source), Benchmark, "read")
    if not benchmark.tasks:
        raise AuditError(f"{source.name} holds no tasks.")
    if strange := {part for task in benchmark.tasks for part in task.criteria.basis} - set(Part):
        raise PluginError(f"read gave a task with '{min(strange)}' in its basis, which is no Part")
    tasks = (replace(task, format=own.name, file=task.file or source.file) for task in benchmark.tasks)
    folder = benchmark.folder or (source.file.parent if source.file else source.path)
    return replace(benchmark, tasks=tuple(tasks), folder=folder)


def _grade(plugin: Plugin, own: Format, task: Task, attempt: Attempt, toolbox: Toolbox | None) -> Grade:
    try:
        with guarded(f"grade, on task {task.id},", allowed=(CannotStart, Lost)):
            grade = checked(own.grade(task, attempt, toolbox), Grade, "grade")
    except PluginError as error:
        note_fault(plugin, str(error))
        return Grade({_UNKNOWN_PART: None}, {_UNKNOWN_PART: plugin.failure(str(error))})
    unexplained = {part: f"{part} does not pass" for part, passes in grade.parts.items() if not passes}
    return replace(grade, reasons=unexplained | dict(grade.reasons))


def _rejection(plugin: Plugin, own: Format, task: Task) -> Rejection | None:
    try:
        with guarded(f"rejection, on task {task.id},"):
            rejection = own.rejection(task)
        return None if rejection is None else checked(rejection, Rejection, "rejection")
    except PluginError as error:
        note_fault(plugin, str(error))
        return None


def _locate(own: Format, *arguments: Any) -> Place | None:
    place = own.locate(*arguments)
    return None if place is None else checked(place, Place, "locate")
