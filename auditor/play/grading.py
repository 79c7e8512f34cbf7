"""A finished conversation's grade: the benchmark's grader, and a model for the statements in prose."""

import json
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from typing import Any

from auditor.benchmark import Attempt, Part
from auditor.benchmark.environment import Toolbox
from auditor.llm.request import Failure, Request, Schema, block, prompt_file, prose
from auditor.play.model import Played, Record, Unscored, no_answer
from auditor.runs.conversation import NOT_RUN, attempt_of
from auditor.sources import grade


class Decision(Schema):
    statement: int
    reason: str = prose("What in the conversation decides it, in one or two sentences.", 400)
    met: bool


class Decisions(Schema):
    decisions: list[Decision]


def graded(trial: Played, toolbox: Toolbox | None, judge: str | None) -> Generator[Request[Decisions], Any, None]:
    trial.grade = grade(trial.task, _attempt(trial), toolbox)
    if trial.grade.crash:
        raise Unscored(f"the grader crashes: {trial.grade.crash}")
    # Once another part has failed, the judge cannot change the reward.
    if judge and Part.STATEMENTS in trial.grade.unknown and not trial.grade.failed:
        _apply((yield statements_request(trial, judge)), trial)


def _attempt(trial: Played) -> Attempt:
    """With its results, so that a write which cannot be repeated is the grader's crash and not the agent's failure."""
    added = trial.messages[len(trial.task.initial.history) :]
    own = dropwhile(lambda message: message["role"] == "tool", added)  # these answer the task's own earlier calls
    results = tuple(message["content"] for message in own if message["role"] == "tool" and not message.get(NOT_RUN))
    return replace(attempt_of(trial.messages, trial.ending, trial.task), results=results or None)


def statements_request(trial: Played, judge: str) -> Request[Decisions]:
    statements = "\n".join(f"{n}. {text}" for n, text in enumerate(trial.task.criteria.statements, 1))
    blocks = block("conversation", "\n".join(_lines(trial.messages))), block("statements", statements)
    return Request(judge, prompt_file(__package__, "statements"), "\n\n".join(blocks), Decisions)


def _lines(messages: Sequence[Record]) -> Iterator[str]:
    """Nothing is clipped, since a statement can turn on any word. As JSON, no message can pass for two."""
    for message in messages:
        speaker = {"assistant": "agent", "user": "customer"}.get(message["role"], message["role"])
        if message.get("content"):
            yield f"{speaker}: {json.dumps(message['content'], ensure_ascii=False)}"
        for call in message.get("tool_calls") or ():
            yield f"{speaker} calls {call['name']}: {json.dumps(call.get('arguments'), ensure_ascii=False)}"


def _apply(answer: Decisions | Failure, trial: Played) -> None:
    if isinstance(answer, Failure):
        raise no_answer("judge", answer)
    statements = trial.task.criteria.statements
    decisions = sorted(answer.decisions, key=lambda decision: decision.statement)
    if [decision.statement for decision in decisions] != list(range(1, len(statements) + 1)):
        raise Unscored("the judge did not decide each statement once")
    trial.statements = [
        {"nl_assertion": text, "met": decision.met, "justification": decision.reason}
        for text, decision in zip(statements, decisions, strict=True)
    ]
    part = Part.STATEMENTS.value
    unmet = [f"statement {d.statement} is not met: {d.reason}" for d in decisions if not d.met]
    reasons = {other: why for other, why in trial.grade.reasons.items() if other != part}
    reasons |= {part: unmet[0]} if unmet else {}
    trial.grade = replace(trial.grade, parts={**trial.grade.parts, part: not unmet}, reasons=reasons)
