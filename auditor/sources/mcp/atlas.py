"""MCP-Atlas. It follows `run_eval.py` and `services/scoring/` of scaleapi/mcp-atlas at 5b6220c."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Attempt, Benchmark, Edit, Format, Grade, Part, Place, Reference, Source, Task, Tool
from auditor.benchmark.environment import Toolbox
from auditor.errors import AuditError
from auditor.sources import table
from auditor.sources.edits import edited
from auditor.sources.lines import lines_of
from auditor.sources.mcp.atlas_cells import as_list, claims_in, is_scored, recorded_calls, tool_names
from auditor.sources.mcp.entries import NO_SERVERS, ONLY_A_MODEL, cell, has_columns, in_prose, key_of

PASS_MARK = 0.75
"""The coverage from which a task counts as passed."""
FAILED_RUN = "ERROR:"
"""The harness's response begins so when the agent gave none."""
CLAIMS = "GTFA_CLAIMS"
_DESCRIPTION = """\
An agent gets one request and the tools that the task enables, among them some that it does not need. It answers once; \
nobody replies to a question. File, code and repository tools work on fixed files in a sandbox. Search, web, map and \
other public services are live, so they answer as of the day of the run. The agent never sees the claims or the \
recorded reference."""
_GRADING = f"""\
Each statement is a claim. A model is shown one claim and the agent's last message, and nothing else: not the request, \
the calls or their results. It scores the claim 1 if the message states all its key details, 0.5 if it states some, \
and 0 otherwise. It is told to accept a number within 5% and a percentage within one point. The mean is the task's \
coverage, and the task passes at {PASS_MARK} or more. The agent's calls are never compared with the reference's."""


def read(source: Source) -> Benchmark:
    benchmark = table.read(source)
    return replace(benchmark, tasks=tuple(_task(task, benchmark.tools) for task in benchmark.tasks))


def _task(task: Task, schemas: Mapping[str, Tool]) -> Task:
    entry = task.raw
    task = in_prose(task, cell(entry, "PROMPT"), claims_in(cell(entry, CLAIMS)))
    enabled = {name: _tool(name, schemas) for name in tool_names(cell(entry, "ENABLED_TOOLS"))}
    trajectory = cell(entry, "TRAJECTORY")
    messages = as_list(trajectory)
    reference = Reference(
        calls=recorded_calls(messages or []),
        unreadable="TRAJECTORY is no list of messages" if messages is None and str(trajectory or "").strip() else None,
    )
    places = {**task.places, **_claim_places(task)}
    # With none enabled, the harness offers every tool.
    return replace(task, format=FORMAT.name, tools=enabled or None, reference=reference, places=places)


def _tool(name: str, schemas: Mapping[str, Tool]) -> Tool:
    server, _, own_name = name.partition("_")
    return replace(schemas.get(name, Tool(name)), servers=(server,) if own_name else ())


def _claim_places(task: Task) -> dict[str, Place]:
    listed = as_list(cell(task.raw, CLAIMS)) or []
    filled = [position for position, claim in enumerate(listed) if str(claim).strip()]
    if task.place is None or len(filled) != len(task.criteria.statements):
        return {}
    return {f"statement {n}": task.place.below(key_of(task.raw, CLAIMS), at) for n, at in enumerate(filled, 1)}


def claims(task: Task) -> tuple[str, ...]:
    statements: Sequence[str] = task.criteria.statements
    if len(statements) == 1 and as_list(cell(task.raw, CLAIMS)) is None:
        statements = claims_in(statements[0])
    return tuple(filter(is_scored, statements))


def grade(task: Task, attempt: Attempt, toolbox: Toolbox | None = None) -> Grade:
    """Decided where the claims that have a score settle it, whatever the others would get."""
    part, response = Part.STATEMENTS.value, attempt.final_reply
    if not response.strip() or response.startswith(FAILED_RUN):
        return Grade({part: False}, {part: "there is no answer, which scores 0"})
    if not (wanted := claims(task)):
        return Grade({part: None}, crash="the task has no claim, so it gets no score")
    least, most = (round(sum(attempt.scores.get(c, rest) for c in wanted) / len(wanted), 3) for rest in (0, 1))
    if least >= PASS_MARK:
        return Grade({part: True})
    if most < PASS_MARK:
        return Grade({part: False}, {part: f"coverage is {'at most ' * (least < most)}{most:g}, under {PASS_MARK}"})
    return Grade({part: None}, {part: ONLY_A_MODEL})


def edit(file: Path, edits: Sequence[Edit]) -> bytes:
    """A claim in a list that is written as text has no value of its own, so its whole cell is written again."""
    tasks = table.read(Source(file.name, file)).tasks
    cells = {t.place.below(key_of(t.raw, CLAIMS)): cell(t.raw, CLAIMS) for t in tasks if t.place}
    inner = [one for one in edits if isinstance(cells.get(one.place.above), str)]
    whole = [one for one in edits if one not in inner]
    for place in dict.fromkeys(one.place.above for one in inner):
        listed = _changed(as_list(cells[place]) or [], [one for one in inner if one.place.above == place])
        whole.append(
            Edit("set", place, json.dumps(listed, ensure_ascii=False, indent=2 if "\n" in cells[place] else None))
        )
    return edited(file, whole)


def _changed(listed: list[object], edits: Sequence[Edit]) -> list[object]:
    """Positions are those of the list as it was."""
    before: list[list[object]] = [[] for _ in range(len(listed) + 1)]
    kept = [[claim] for claim in listed]
    for one in edits:
        match one.kind, one.place.path[-1]:
            case "insert", int(at) if 0 <= at <= len(listed):
                before[at].append(one.value)
            case "set" | "remove", int(at) if 0 <= at < len(listed):
                kept[at] = [one.value] if one.kind == "set" else []
            case _:
                raise AuditError(f"{one.place.file}: the task has no claim at position {one.place.path[-1]}.")
    return [claim for added, own in zip(before, [*kept, []], strict=True) for claim in (*added, *own)]


FORMAT = Format(
    name="mcp-atlas",
    recognises=lambda source: has_columns(source, ("TASK", "PROMPT", CLAIMS)),
    read=read,
    grade=grade,
    description=_DESCRIPTION,
    grading=_GRADING,
    lines=lines_of,
    edit=edit,
    not_replayable=NO_SERVERS,
    grades_prose=True,
    statements=claims,
)
