"""LiveMCPBench. It follows `baseline/` and `evaluator/` of icip-cas/LiveMCPBench at a928e57."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import Attempt, Benchmark, Format, Grade, Part, Reference, Source, Tally, Task, Tool
from auditor.benchmark.environment import Toolbox
from auditor.files import present, read_json
from auditor.sources import table
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.mcp.entries import NO_SERVERS, ONLY_A_MODEL, cell, has_columns, in_prose, key_of

_NOTES = "Annotator Metadata"
# GAIA has the same notes, but grades a `Final answer` and has no category.
_HEADINGS = ("task_id", "Question", "category", f"{_NOTES}.Steps")
_TOOLS_IN_A_CHECKOUT = "tools/LiveMCPTool/tools.json"
_NUMBERED = re.compile(r"^\s*\d+[.)](?!\d)", re.M)
_DESCRIPTION = """\
An agent gets one request and answers once; nobody replies to a question. It is shown no list of tools. It searches \
all the servers' tools by description, and runs any that it finds. The servers are live, and the files that a \
request names are on the agent's machine. The agent never sees the reference steps, the authors' list of tools or \
their answer."""
_GRADING = """\
A model gives one verdict, success or failure. It is shown the request, the reference steps as the key points to \
check one by one, the agent's last message, the agent's calls with their arguments, and those tools' descriptions. \
It is told that information must come from a call and not from memory, and that some tasks need a file to be made.

It is not shown what any call returned, the files that were made, the authors' list of tools or their answer. So a \
task is graded on its steps, and no value is compared unless a step states it. The grader reads the steps with \
common sense: it usually accepts another tool or fewer calls for the same work, and may fail an agent that leaves \
out a step's visible product or uses another source, place or value than a step names."""


def read(source: Source) -> Benchmark:
    folder = (source.file or source.path).resolve().parent
    places = (folder / "tools.json", folder.parent / _TOOLS_IN_A_CHECKOUT)
    file = source.tools or next(filter(present, places), None)
    benchmark = table.read(replace(source, tools=file))
    tools = _with_servers(benchmark.tools, file) if file else {}
    return replace(benchmark, tasks=tuple(map(_task, benchmark.tasks)), tools=tools)


def _with_servers(tools: Mapping[str, Tool], file: Path) -> dict[str, Tool]:
    servers = defaultdict(list)
    data = read_json(file)
    for package in data if isinstance(data, list) else ():
        by_server = cell(package, "tools")
        for name, server in by_server.items() if isinstance(by_server, dict) else ():
            for tool in cell(server, "tools") or ():
                servers[cell(tool, "name")].append(str(cell(server, "server_name") or name))
    return {name: replace(tool, servers=tuple(servers[name])) for name, tool in tools.items()}


def _task(task: Task) -> Task:
    notes = cell(task.raw, _NOTES)
    steps = cell(notes, "Steps")
    text = str(steps or "").strip()
    task = in_prose(task, cell(task.raw, "Question"), [text] if text else [])
    places = dict(task.places)
    if task.place and isinstance(steps, str) and len(task.criteria.statements) == 1:
        places["statement 1"] = task.place.below(key_of(task.raw, _NOTES), key_of(notes, "Steps"))
    tallies = filter(None, (_tally(notes, "Number of steps", "Steps"), _tally(notes, "Number of tools", "Tools")))
    reference = Reference(answer=str(cell(task.raw, "answers") or "").strip(), tallies=tuple(tallies))
    return replace(task, format=FORMAT.name, reference=reference, places=places)


def _tally(notes: Any, number: str, listing: str) -> Tally | None:
    """Only a numbered list can be counted for sure."""
    stated, text = str(cell(notes, number)).strip(), str(cell(notes, listing) or "")
    entries = len(_NUMBERED.findall(text))
    return Tally(number, int(stated), listing, entries, text) if entries and stated.isdecimal() else None


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """The model is asked even about a conversation that is empty or was cut short."""
    return Grade({Part.STATEMENTS.value: None}, {Part.STATEMENTS.value: ONLY_A_MODEL})


FORMAT = Format(
    name="livemcpbench",
    recognises=lambda source: has_columns(source, _HEADINGS),
    read=read,
    grade=grade,
    description=_DESCRIPTION,
    grading=_GRADING,
    lines=lines_of,
    edit=edited,
    not_replayable=NO_SERVERS,
    grades_prose=True,
)
