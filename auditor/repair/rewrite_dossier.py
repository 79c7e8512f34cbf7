"""What a model is shown in order to repair a task, or to check a repaired one: the judge's dossier and more."""

import json
from collections.abc import Iterator, Sequence

from auditor.benchmark import Action, Finding, Task
from auditor.benchmark.policy import squeezed
from auditor.checks.case import Case, Context
from auditor.evidence.alternatives import alternative_lines
from auditor.evidence.text import clip
from auditor.judges.dossier import dossier, shared_part
from auditor.llm.request import block, prompt_file
from auditor.repair.entry import place_of, value_at
from auditor.sources import format_named

_NOTES = ("description", "description.purpose", "description.relevant_policies", "description.notes", "ticket")
_LONGEST_CITATION = 400


def prefix(prompt: str, context: Context) -> str:
    """The part that all of a benchmark's requests share."""
    instructions, tasks = prompt_file("auditor.repair", prompt), context.benchmark.tasks
    if not (tasks and format_named(tasks[0].format).accepted_entry):
        return "\n\n".join([shared_part(instructions, context), *_argument_block(context)])
    # Each such task comes with its own schemas.
    more = [prompt_file("auditor.repair", "accepted")] if prompt == "rewrite" else []
    return shared_part("\n\n".join([instructions, *more]), context)


def _argument_block(context: Context) -> Iterator[str]:
    """A new call needs its arguments' types. Where there is no schema, the tasks' own calls show their shape."""
    benchmark = context.benchmark
    called = (action for task in benchmark.tasks for action in task.criteria.actions)
    shapes: dict[str, dict[str, object]] = {}
    for action in called:
        shown = {name: _shape(value) for name, value in action.arguments.items() if value not in (None, [], {})}
        shapes[action.name] = shown | shapes.get(action.name, {})
    shapes |= {name: tool.schema for name, tool in {**benchmark.user_tools, **benchmark.tools}.items() if tool.schema}
    if shapes:
        yield block("tool_arguments", "\n".join(f"{name}: {_json(shapes[name])}" for name in sorted(shapes)))


def _shape(value: object) -> object:
    if isinstance(value, dict):
        return {name: _shape(child) for name, child in value.items()}
    if isinstance(value, list):
        return [_shape(child) for child in value[:1]]
    return "boolean" if isinstance(value, bool) else "number" if isinstance(value, int | float) else "string"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def notes(task: Task) -> dict[str, str]:
    """What the authors wrote about the task. It shows their intent, so a repair sees it, though no judge does."""
    found = {name: value_at(task, place) for name in _NOTES if (place := place_of(task, name))}
    return {name: text for name, text in found.items() if isinstance(text, str) and text.strip()}


def task_blocks(case: Case) -> dict[str, str]:
    """The judge's blocks, with the criteria that are not graded and the records that another outcome might use."""
    blocks = dossier(case).blocks
    shown = blocks["outcome"]
    ungraded = [
        f"{label}: {text} [not graded]" for label, text in case.task.criteria.lines() if f"\n{label}: " not in shown
    ]
    return blocks | {
        "outcome": "\n".join([shown, *ungraded]),
        "more_records": "\n".join(alternative_lines(case.evidence)),
    }


def joined(blocks: dict[str, str]) -> str:
    return "\n\n".join(block(tag, text) for tag, text in blocks.items() if text)


def repair_blocks(case: Case, findings: Sequence[Finding]) -> dict[str, str]:
    task = case.task
    # The outcome block writes values without quotes, which hides whether an id is a number or a string.
    exact = [f"action {n}: {_json(a.accepted or a.arguments)}" for n, a in enumerate(task.criteria.actions, 1)]
    exact += [f"assertion {n}: {_json(call.arguments)}" for n, call in enumerate(task.criteria.assertions, 1)]
    return task_blocks(case) | {
        "arguments_as_json": "\n".join(exact),
        "notes": "\n".join(f"{name}: {squeezed(text)}" for name, text in notes(task).items()),
        "findings": "\n\n".join(f"{n}. {_finding(finding)}" for n, finding in enumerate(findings, 1)),
    }


def _finding(finding: Finding) -> str:
    lines = [f"{finding.severity}: {finding.message}", f"advice: {finding.advice}"]
    # A run is cited by the name of its file, and a request holds no path.
    lines += [
        f"evidence ({cited.source}{f', {cited.at}' if cited.at and cited.source != 'run' else ''}): "
        f"{clip(squeezed(cited.text), _LONGEST_CITATION)}"
        for cited in finding.evidence
    ]
    if finding.counterexample:
        verdict = "passes" if finding.effect == "passes-wrong" else "fails"
        lines.append(f"an attempt that the grader {verdict}: {attempt_text(finding)}")
    return "\n".join(lines)


def attempt_text(finding: Finding) -> str:
    """A finding's counterexample, as calls and words."""
    example = finding.counterexample
    if example is None:
        return ""
    calls = [str(Action(call["name"], call["arguments"], call.get("requestor", "assistant"))) for call in example.calls]
    turns = [f" in turn {call['turn']}" if "turn" in call else "" for call in example.calls]
    calls = [call + turn for call, turn in zip(calls, turns, strict=True)]
    return "; ".join([*(calls or ["no call"]), *(f'the agent says "{clip(words)}"' for words in example.said)])
