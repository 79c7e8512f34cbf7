"""The one list of formats, and those that plug-ins add. Each is imported when it is first needed."""

from dataclasses import replace
from functools import cache
from importlib import import_module

from auditor.benchmark import Attempt, Benchmark, Format, Grade, Source, Task
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.format import Package
from auditor.benchmark.script import Script
from auditor.errors import AuditError
from auditor.plugins.guard import PluginError
from auditor.plugins.installed import Loaded, Plugin, installed, load_plugins
from auditor.sources.plugged import accept_format

FORMATS = {
    "inspect": "auditor.sources.inspect_log",
    "tau": "auditor.sources.tau",
    "tau1": "auditor.sources.tau1",
    "bfcl": "auditor.sources.bfcl",
    "bfcl-single-turn": "auditor.sources.bfcl.single_turn",
    "livemcpbench": "auditor.sources.mcp.live",
    "mcp-atlas": "auditor.sources.mcp.atlas",
    "table": "auditor.sources.table",
}
"""The module that has each one's `FORMAT`, in the order in which they are tried. The last reads whatever is left."""


def format_named(name: str) -> Format:
    if name in FORMATS:
        found: Format = import_module(FORMATS[name]).FORMAT
        return found
    added = {kind.name: kind for kind in plugged_formats().working.values()}
    if name not in added:
        raise AuditError(f"No format is called '{name}'. The formats are: {', '.join([*FORMATS, *added])}.")
    return added[name]


def plugged_formats() -> Loaded[Format]:
    return _plugged(tuple(plugin for plugin in installed("format") if not plugin.is_off))


@cache
def _plugged(switched_on: tuple[Plugin, ...]) -> Loaded[Format]:
    """Kept for as long as the same ones are on, since every grade asks for its task's format."""
    return load_plugins("format", FORMATS, accept_format)


def claimed(source: Source) -> tuple[tuple[Format, Source] | None, dict[Plugin, str]]:
    """The first plug-in's format that recognises what the user named, and the faults of those that cannot say."""
    named = source if source.path.is_dir() else replace(source, file=source.path)
    faults = dict(plugged_formats().failed)
    for plugin, kind in plugged_formats().working.items():
        try:
            if kind.recognises(named):
                return (kind, named), faults
        except PluginError as error:
            faults[plugin] = str(error)
    return None, faults


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """The reward by part, as the task's own benchmark gives it. A part that needs absent tools is unknown."""
    return format_named(task.format).grade(task, attempt, toolbox)


def package_of(benchmark: Benchmark) -> Package | None:
    """The installed package that holds a benchmark's tools, if its format has one."""
    return format_named(benchmark.tasks[0].format).package if benchmark.tasks else None


def require_runnable(benchmark: Benchmark) -> None:
    """Refuse before the user looks for an interpreter that cannot exist. Tools of the user's own may still run."""
    reason = format_named(benchmark.tasks[0].format).not_replayable if benchmark.tasks else ""
    if reason and not benchmark.code:
        raise AuditError(f"{benchmark.name} has no tools to run. {reason}")


def script_of(task: Task, benchmark: Benchmark) -> Script | None:
    return format_named(task.format).script(task, benchmark.offered(task))
