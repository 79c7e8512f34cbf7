"""Find the code that came with a benchmark, and an interpreter for it. None of it is run here."""

import ast
import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Benchmark, Code, Tool, Toolkit
from auditor.files import present
from auditor.sources.python_source import Module, Unreadable, parse
from auditor.sources.tool_package import read_package
from auditor.sources.tool_signatures import read_functions

_DATA = ("data", "tau2", "domains")
_PACKAGES = Path("src", "tau2", "domains")
_INTERPRETERS = [Path(venv, python) for venv in (".venv", "venv") for python in ("bin/python", "Scripts/python.exe")]


def with_code(benchmark: Benchmark) -> Benchmark:
    """The benchmark with its code, and the tools that can be read from it. Schemas that it already has win."""
    code = find_code(benchmark.folder) if benchmark.folder else None
    if code is None:
        return benchmark
    try:
        toolkits = read_package(code.path) if code.path.is_dir() else _read_file(code.path, benchmark)
    except (Unreadable, RecursionError) as error:
        return replace(benchmark, code=replace(code, unreadable=str(error)))
    agent, user = toolkits["assistant"].tools, toolkits["user"].tools
    given = {name: _marked(tool, agent.get(name) or user.get(name)) for name, tool in benchmark.tools.items()}
    # A given list is the list of what is offered, which a hidden tool is not.
    tools = {name: tool for name, tool in agent.items() if tool.hidden or not given} | given
    user_tools = {name: tool if name in agent else given.get(name, tool) for name, tool in user.items()}
    return replace(benchmark, code=replace(code, toolkits=toolkits), tools=tools, user_tools=user_tools)


def _marked(given: Tool, read: Tool | None) -> Tool:
    return given if read is None or read.writes is None else replace(given, writes=read.writes, hidden=read.hidden)


def _read_file(file: Path, benchmark: Benchmark) -> dict[str, Toolkit]:
    """A `tools.py` serves both sides, and only the tasks show what each function is for."""
    toolkit = read_functions(Module(file, file.parent))
    called = {(call.name, call.requestor) for task in benchmark.tasks for call in task.criteria.actions}
    helpers = {call.name for task in benchmark.tasks for call in (*task.criteria.assertions, *task.initial.calls)}
    used = helpers | {name for name, _ in called}
    if used.isdisjoint(toolkit.tools):  # the file may be there for another reason
        toolkit = Toolkit()
    agent = {name: tool for name, tool in toolkit.tools.items() if (name, "assistant") in called or name not in used}
    user = {name: tool for name, tool in toolkit.tools.items() if (name, "user") in called}
    return {"assistant": replace(toolkit, tools=agent), "user": replace(toolkit, tools=user)}


def find_code(folder: Path) -> Code | None:
    """A `tools.py` in the data folder, else the domain's package in the τ checkout that holds the folder."""
    if present(file := folder / "tools.py"):
        return Code(file, _our_python() if _needs_no_package(file, set()) else _python_in(folder))
    # A link can lead into a checkout, or out of one.
    for data in dict.fromkeys([Path(os.path.abspath(folder)), folder.resolve()]):  # noqa: PTH100 (keeps links)
        if data.parent.parts[-len(_DATA) :] == _DATA:
            checkout = data.parents[len(_DATA)]
            if package := _package(checkout / _PACKAGES, data.name):
                return Code(package, _python_in(checkout))
    return None


def _package(packages: Path, name: str) -> Path | None:
    """The package of that name, else the only one whose code gives the path of that data folder."""
    if any((packages / name).glob("*.py")):
        return packages / name
    path = re.compile(rb"""domains["'\s/,]+%b["'/]""" % re.escape(os.fsencode(name)))
    naming = set()
    for file in packages.glob("*/*.py"):
        with suppress(OSError):
            if path.search(file.read_bytes()):
                naming.add(file.parent)
    return naming.pop() if len(naming) == 1 else None


def _python_in(project: Path) -> str | None:
    for python in (project.absolute() / place for place in _INTERPRETERS):
        if present(python):
            # Not resolved: a virtual environment's Python is a link to one that lacks its packages.
            return str(python.relative_to(Path.cwd()) if python.is_relative_to(Path.cwd()) else python)
    return None


def _our_python() -> str:
    ours = Path(sys.executable).resolve()
    on_path = {name: shutil.which(name) for name in ("python3", "python")}
    return next((name for name, found in on_path.items() if found and Path(found).resolve() == ours), sys.executable)


def _needs_no_package(file: Path, seen: set[Path]) -> bool:
    """Whether `file` imports only the standard library, and files beside it that do the same."""
    seen.add(file)
    try:
        nodes = list(ast.walk(parse(file)))
    except Unreadable:
        return False
    imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    for name in {name.partition(".")[0] for name in imported} - sys.stdlib_module_names:
        siblings = [*file.parent.glob(f"{name}.py"), *file.parent.glob(f"{name}/__init__.py")] if name else []
        if not siblings or not all(one in seen or _needs_no_package(one, seen) for one in siblings):
            return False
    return True
