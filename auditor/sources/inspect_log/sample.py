"""One sample of a log, as a task."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from auditor.benchmark import Attempt, Criteria, Part, Scenario, Task, Tool
from auditor.benchmark.values import digest
from auditor.sources.inspect_log.grading import NAME, answer_of, grade
from auditor.sources.inspect_log.scores import Score

if TYPE_CHECKING:
    from inspect_ai.log import EvalSample
    from inspect_ai.model import ChatMessage

_LETTERS = 26
_SCORING = ("scorers", "scorer")
_UNSHOWN = ("reasoning", "tool_use", "data")


def task_of(sample: "EvalSample", score: Score) -> Task:
    """Its fingerprint rests on the dataset and the scorer, so it is the same for every epoch, model and solver."""
    choices = {_label(place): text for place, text in enumerate(sample.choices or ())}
    parts = _input(sample) | {f"choice {label}": text for label, text in choices.items()}
    parts |= {"files": ", ".join(sample.files)} if sample.files else {}
    parts |= {"set-up script": sample.setup} if sample.setup else {}
    targets = [sample.target] if isinstance(sample.target, str) else sample.target
    given = (message for message in sample.messages if not is_generated(message))
    return Task(
        str(sample.id),
        Scenario(parts),
        Criteria(basis=frozenset({Part.ANSWER.value}), answer=answer_of(targets, score, bool(choices))),
        format=NAME,
        tools=_offered(sample),
        choices=choices,
        presented=None if sample.error else "\n".join(map(text_of, given)),
    )


def given_a_pass(task: Task) -> Task:
    """The task, given that a trial passed it. If Inspect's scorer of that name passes nothing, it was some other."""
    answer = task.criteria.answer
    grades = [grade(task, Attempt(said=(reply,))) for reply in answer.replies] if answer else []
    if answer and grades and all(one.failed or one.crash for one in grades):
        return replace(task, criteria=replace(task.criteria, answer=replace(answer, is_computed=False)))
    return task


def _label(place: int) -> str:
    """After Z, Inspect counts from 1."""
    return chr(ord("A") + place) if place < _LETTERS else str(place - _LETTERS + 1)


def _input(sample: "EvalSample") -> dict[str, str]:
    if isinstance(sample.input, str):
        return {"input": sample.input}
    seen, parts = Counter[str](), {}
    for message in sample.input:
        seen[message.role] += 1
        parts[f"{message.role} {seen[message.role]}"] = text_of(message)
    return parts or {"input": ""}


def text_of(message: "ChatMessage") -> str:
    if isinstance(message.content, str):
        return message.content
    return "\n".join(_shown(content) for content in message.content if content.type not in _UNSHOWN)


def _shown(content: Any) -> str:
    """An image or a document stands as a hash, so that one question about two pictures is two tasks."""
    return str(content.text) if content.type == "text" else f"[{content.type} {digest(content.model_dump(), 8)}]"


def is_generated(message: "ChatMessage") -> bool:
    return message.role == "assistant" and message.source != "input"


def instructions_of(sample: "EvalSample") -> str:
    """The system messages that the solver added."""
    return "\n\n".join(one.text for one in sample.messages if one.role == "system" and one.source != "input")


def _offered(sample: "EvalSample") -> dict[str, Tool]:
    tools = {}
    for event in sample.events:
        # From here on the calls are a grader's.
        if event.event in ("span_begin", "step") and getattr(event, "type", None) in _SCORING:
            break
        for tool in event.tools if event.event == "model" else ():
            tools[tool.name] = Tool(tool.name, tool.description, tool.parameters.model_dump(exclude_none=True))
    return tools
