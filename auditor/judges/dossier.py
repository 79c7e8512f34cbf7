"""What a model is shown: the part that a benchmark's tasks share, and the part for one task."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from auditor.benchmark import Finding, PolicyItem, Task
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import brief, dig
from auditor.checks.case import Case, Context
from auditor.errors import dotted
from auditor.evidence.digest import record_lines
from auditor.evidence.text import clip
from auditor.judges.matching import Matcher, task_terms
from auditor.judges.outcome import HOW_TO_READ, outcome_block
from auditor.judges.turns import initial_records
from auditor.llm.request import block
from auditor.sources import format_named

_LONGEST_CHANGE = 200
_RELATED = 3
_TOOLS_UNKNOWN = "The tools' code was not seen. This list may lack a tool, or name one that a task calls by mistake."
_TOOLS_FOLLOW = "Each task has its own tools. They come with it, in a second tools block."
_ABOUT_THE_FILE = ("duplicate-task", "malformed-task")
_DOCUMENTS_FOLLOW = (
    "The rest of the policy is a knowledge base that the agent searches. The documents that bear on a task come "
    "with it, in a second policy block. Each of them is one numbered policy item."
)

_matcher = lru_cache(maxsize=2)(Matcher)


def tool_lines(context: Context) -> list[str]:
    """From the rule pack or the schemas, else from the calls that the tasks make."""
    benchmark, passed = context.benchmark, context.usage.tasks_passing
    toolbox = context.toolbox
    offered = benchmark.tools or (toolbox.tools if toolbox and toolbox.is_own else {})
    called = {a.name for task in benchmark.tasks for a in task.criteria.actions if a.requestor == "assistant"}
    tools = {name: f"({', '.join(sorted(passed.get(name, ())))})" for name in called}
    known = {
        name: f"({', '.join(tool.schema.get('properties', ()))}) {squeezed(tool.description)}"
        for name, tool in offered.items()
    }
    # A pack for another domain's policy says nothing about these tools.
    if context.rules and 2 * len(tools.keys() & context.rules.pack.tools) >= len(tools):
        known |= {name: f" {tool.description}" for name, tool in context.rules.pack.tools.items() if tool.description}
    # A name that only the tasks use may be their mistake, so it is no tool where the tools are known.
    listed = {name: text for name, text in (tools | known).items() if name in (offered or [name])}
    return [f"{name}{text}" for name, text in sorted(listed.items())] + _user_tool_lines(context)


def _user_tool_lines(context: Context) -> list[str]:
    benchmark = context.benchmark
    called = {a.name for task in benchmark.tasks for a in task.criteria.actions if a.requestor == "user"}
    names = sorted(benchmark.user_tools or called)
    return [f"The user's own tools: {', '.join(names)}"] if names else []


def numbered_policy(context: Context) -> str:
    """The whole policy with a number before each item, since descriptions of data help too."""
    policy = context.benchmark.policy
    if policy.by_document:
        return f"{policy.text.strip()}\n\n{_DOCUMENTS_FOLLOW}".strip()
    text, parts, at = policy.text, [], 0
    for number, item in enumerate(policy.items, 1):
        start = max(text.find(item.text, at), at)
        parts += [text[at:start], f"[{number}] "]
        at = start
    return "".join([*parts, text[at:]]).strip() or "This benchmark has no policy."


def _documents(case: Case) -> dict[int, PolicyItem]:
    """By item number, the documents that a task requires and the few others that are closest to its words."""
    policy = case.context.benchmark.policy
    if not policy.by_document:
        return {}
    required = policy.documents.keys() & case.task.documents
    related = [name for name in _matcher(policy)(task_terms(case), len(required) + _RELATED) if name not in required]
    shown = required.union(related[:_RELATED])
    return {number: item for number, item in enumerate(policy.items, 1) if item.id in shown}


def shared_part(instructions: str, context: Context) -> str:
    tasks = context.benchmark.tasks
    kind = format_named(tasks[0].format if tasks else Task.format)
    grading = kind.grading_of(tasks) if kind.grading_of else kind.grading
    caveat = [] if context.benchmark.tools else [_TOOLS_UNKNOWN]
    are_own = {task.tools is not None for task in tasks if not task.malformed} == {True}
    return "\n\n".join(
        [
            instructions,
            f"# The benchmark\n\n{kind.description}",
            f"# How this benchmark grades\n\n{grading}\n\n{HOW_TO_READ}",
            block("tools", _TOOLS_FOLLOW if are_own else "\n".join([*caveat, *tool_lines(context)])),
            block("policy", numbered_policy(context)),
        ]
    )


@dataclass(frozen=True)
class Dossier:
    """One task's blocks. It has no id, and not the authors' description, which often states the answer."""

    blocks: dict[str, str]
    facts: tuple[Finding, ...] = ()
    """The checks' findings, in the order in which the `facts` block numbers them."""
    documents: dict[int, PolicyItem] = field(default_factory=dict)
    """What the `policy` block holds, by item number."""

    def __str__(self) -> str:
        return "\n\n".join(block(tag, text) for tag, text in self.blocks.items() if text)


def dossier(case: Case, findings: Sequence[Finding] = (), with_database: bool = True) -> Dossier:
    task = case.task
    documents = _documents(case)
    blocks = {"policy": "\n\n".join(f"[{n}] {d.section}\n{d.text}" for n, d in documents.items())} if documents else {}
    if task.tools is not None:
        blocks["tools"] = (
            "\n".join(f"{name}: {tool.in_full}" for name, tool in task.tools.items()) or "This task offers no tool."
        )
    blocks |= {
        "scenario": "\n".join(f"{part}: {squeezed(text)}" for part, text in task.scenario.parts.items()),
        "outcome": outcome_block(case),
    }
    if not with_database:
        return Dossier(blocks, documents=documents)
    setup = [f"set-up call: {call}" for call in task.initial.calls]
    unseen = [one for one in task.initial.history if one.get("content") not in task.scenario.parts.values()]
    setup += [f"earlier message: {clip(brief(message), 600)}" for message in unseen]
    setup += [f"user's side: {clip(brief(data), 1500)}" for data in [task.initial.user_data] if data]
    blocks["records"] = "\n".join([*(f"{place}: {text}" for place, text in record_lines(case.evidence)), *setup])
    if task.is_graded_by_turn and (real := initial_records(case)):
        blocks["records"] = real
    facts = tuple(sorted((f for f in findings if is_fact(f)), key=lambda finding: finding.rank))
    numbered = [f"{n}. {finding.severity}: {finding.message}" for n, finding in enumerate(facts, 1)]
    blocks["facts"] = "\n".join([*numbered, *_effects(case)])
    return Dossier(blocks, facts, documents)


def is_fact(finding: Finding) -> bool:
    """What bears on a correct agent's score, and does not change when another task does."""
    about_this_task = finding.witness in ("checks", "replay") and finding.check not in _ABOUT_THE_FILE
    return about_this_task and finding.severity != "note" and finding.effect == "fails-correct"


def _effects(case: Case) -> Iterator[str]:
    database = case.evidence.index.database
    if case.changes is not None:
        yield f"Replayed on the benchmark's tools, the actions change: {'; '.join(case.changes[:30]) or 'nothing'}"
    for call, step in zip(case.evidence.calls, case.steps, strict=False):
        if step.rulings and all(ruling.verdict == "kept" for ruling in step.rulings):
            yield f"{call.label} keeps every policy rule that code can check."
        changes = []
        for path, value in step.changes if case.changes is None else ():
            old = dig(database, path)
            if isinstance(old, list) and isinstance(value, list) and value[: len(old)] == old:
                changes += [f"{dotted(path)} gains {_in_order(value[len(old) :])}"] if value != old else []
            elif value != old and value not in call.action.arguments.values():
                changes.append(f"{dotted(path)} = {_in_order(value)}")
        if short := [change for change in changes if len(change) <= _LONGEST_CHANGE]:
            yield f"After {call.label}: {'; '.join(short)}"


def _in_order(value: object) -> str:
    """CEL returns maps in no fixed order, and a request must be the same on every run."""
    return brief(json.loads(json.dumps(value, sort_keys=True, default=str)))
