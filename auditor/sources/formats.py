"""The one list of formats. Each is imported when it is first needed."""

from importlib import import_module

from auditor.benchmark import Attempt, Benchmark, Format, Grade, Task
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.format import Package
from auditor.benchmark.script import Script
from auditor.errors import AuditError

FORMATS = {
    "inspect": "auditor.sources.inspect_log",
    "tau": "auditor.sources.tau",
    "bfcl": "auditor.sources.bfcl",
    "bfcl-single-turn": "auditor.sources.bfcl.single_turn",
    "livemcpbench": "auditor.sources.mcp.live",
    "mcp-atlas": "auditor.sources.mcp.atlas",
    "table": "auditor.sources.table",
}
"""The module that has each one's `FORMAT`, in the order in which they are tried. The last reads whatever is left."""


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise AuditError(f"No format is called '{name}'. The formats are: {', '.join(FORMATS)}.")
    found: Format = import_module(FORMATS[name]).FORMAT
    return found


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """The reward by part, as the task's own benchmark gives it. A part that needs absent tools is unknown."""
    return format_named(task.format).grade(task, attempt, toolbox)


def package_of(benchmark: Benchmark) -> Package | None:
    """The installed package that holds a benchmark's tools, if its format has one."""
    return format_named(benchmark.tasks[0].format).package if benchmark.tasks else None


def script_of(task: Task, benchmark: Benchmark) -> Script | None:
    return format_named(task.format).script(task, benchmark.offered(task))
