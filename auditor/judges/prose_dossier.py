"""What a model is shown of a task that is graded against prose."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from auditor.benchmark import Attempt, Finding, Grade, Reference, Task, Tool
from auditor.benchmark.tool import by_server
from auditor.benchmark.values import count
from auditor.checks.case import Case, Context
from auditor.evidence.text import clip
from auditor.judges.dossier import is_fact
from auditor.judges.excerpts import compact, excerpt, share
from auditor.llm.request import block
from auditor.sources import format_named, grade

_ROOM_FOR_RESULTS = 48_000
"""Characters, which is about 14,000 tokens."""
_LONGEST_CALL = 6_000
_LONGEST_TOOL = 1_500


@dataclass(frozen=True)
class ProseDossier:
    blocks: dict[str, str]
    statements: tuple[str, ...]
    facts: tuple[Finding, ...]
    recorded: bool
    """Whether the reference has any result."""
    cut: frozenset[int]
    """The numbers of the calls whose results are shown only in part."""

    def __str__(self) -> str:
        return "\n\n".join(block(tag, text) for tag, text in self.blocks.items() if text)


def shared_part(instructions: str, context: Context) -> str:
    benchmark = context.benchmark
    kind = format_named(benchmark.tasks[0].format)
    parts = [instructions, f"# The benchmark\n\n{kind.description}", f"# How this benchmark grades\n\n{kind.grading}"]
    if benchmark.tools and any(task.tools is None for task in benchmark.tasks):
        servers = (f"{server}: {', '.join(names)}" for server, names in by_server(benchmark.tools.values()).items())
        parts.append(block("tools", "\n".join(["Every tool on offer, by server:", *servers])))
    if policy := benchmark.policy.text.strip():
        parts.append(block("policy", policy))
    return "\n\n".join(parts)


def dossier(case: Case, findings: Sequence[Finding]) -> ProseDossier:
    task, reference = case.task, case.task.reference or Reference()
    statements = format_named(task.format).statements(task)
    facts = tuple(sorted(filter(is_fact, findings), key=lambda finding: finding.rank))
    calls, cut = _calls(reference, [*statements, task.scenario.text])
    numbered = [f"statement {number}: {text}" for number, text in enumerate(statements, 1)]
    blocks = {
        "scenario": task.scenario.text,
        "outcome": "\n".join([*(numbered or ["There is no statement."]), *_margin(task, statements)]),
        "tools": "\n".join(_tools(case)),
        "reference": "\n\n".join([*_notes(task, reference), *(calls or ["No call or result is recorded."])]),
        "facts": "\n".join(f"{n}. {finding.severity}: {finding.message}" for n, finding in enumerate(facts, 1)),
    }
    return ProseDossier(blocks, statements, facts, any(call.result for call in reference.calls), cut)


def grade_without(task: Task, statements: Sequence[str], missed: Collection[int]) -> Grade:
    """The grade of an answer that meets every statement but those with these numbers."""
    scores = {text: float(number not in missed) for number, text in enumerate(statements, 1)}
    return grade(task, Attempt(said=("An answer.",), scores=scores))


def _margin(task: Task, statements: Sequence[str]) -> Iterator[str]:
    counts = range(1, len(statements) + 1)
    if fatal := next((n for n in counts if grade_without(task, statements, range(1, n + 1)).failed), None):
        yield f"An answer fails if it wholly misses {count(fatal, 'statement')} or more."


def _tools(case: Case) -> Iterator[str]:
    task, offered = case.task, case.offered
    if not offered:
        yield "The tools on offer are not known."
    elif task.tools is not None:
        yield "The task enables these tools, and no others:"
        yield from (map(_described, offered.values()))
    elif named := [offered[name] for name in task.needed_tools if name in offered]:
        yield "Of the tools on offer, those that the authors list:"
        yield from map(_described, named)
    if offered and (absent := [name for name in task.needed_tools if name not in offered]):
        yield f"The authors list these, but no tool has such a name: {', '.join(absent)}"


def _described(tool: Tool) -> str:
    return f"{tool.name}: {clip(tool.in_full, _LONGEST_TOOL)}" if tool.in_full else tool.name


def _notes(task: Task, reference: Reference) -> Iterator[str]:
    if task.needed_tools:
        yield f"The authors' list of tools: {', '.join(task.needed_tools)}"
    if reference.answer:
        yield f"The authors' answer: {reference.answer}"


def _calls(reference: Reference, about: Sequence[str]) -> tuple[list[str], frozenset[int]]:
    results = [compact(call.result or "") for call in reference.calls]
    length = share([len(result) for result in results], _ROOM_FOR_RESULTS)
    lines, cut = [], set()
    for number, (call, result) in enumerate(zip(reference.calls, results, strict=True), 1):
        # What the authors went on to ask shows which part of a result they used.
        shown = excerpt(result, length, [*about, *(str(later.action) for later in reference.calls[number:][:1])])
        state = "whole"
        if call.result is None:
            state = "CUT: none was recorded"
        elif shown != result:
            state = f"CUT: about {len(shown):,} of {len(result):,} characters"
        if state != "whole":
            cut.add(number)
        lines.append(f"call {number}: {clip(str(call.action), _LONGEST_CALL)}\nresult {number} ({state}): {shown}")
    return lines, frozenset(cut)
