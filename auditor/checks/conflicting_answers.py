from collections import defaultdict
from collections.abc import Iterator

from auditor.benchmark import Attempt, Citation, Finding, Task, Weight
from auditor.checks.case import Case, Check, Context
from auditor.checks.unreachable_answer import cite_answer
from auditor.evidence.text import clip
from auditor.sources import grade

_MOST_COMPARED = 5


def inspect(context: Context) -> Iterator[tuple[Case, Finding]]:
    alike = defaultdict(list)
    for case in context.cases:
        task, answer = case.task, case.task.criteria.answer
        # Tools can tell each task something else, and so make one question have two answers.
        if answer and answer.reads_targets and task.presented and not case.offered:
            alike[task.scenario.text, task.presented].append(case)
    for group in alike.values():
        by_answer = {case.task.criteria.key: case.task for case in reversed(group)}
        others = list(by_answer.values())[-_MOST_COMPARED:] if len(by_answer) > 1 else []
        for case in group:
            if rival := next((other for other in others if _conflict(case.task, other)), None):
                yield case, _finding(case.task, rival)


def _conflict(task: Task, other: Task) -> bool:
    """Only the scorer can tell that two targets are two answers, and not two wordings of one."""
    return _rejects(task, other) and _rejects(other, task)


def _rejects(task: Task, other: Task) -> bool:
    replies = other.criteria.answer.replies if other.criteria.answer else ()
    right = [reply for reply in replies if reply.strip() and grade(other, Attempt(said=(reply,))).reward == 1]
    return bool(right) and all(grade(task, Attempt(said=(reply,))).failed for reply in right)


def _finding(task: Task, other: Task) -> Finding:
    part, text = max(task.scenario.parts.items(), key=lambda part: len(part[1]))
    return CHECK.finding(
        Weight.FIRM,
        "fails-correct",
        f"Another task shows the agent exactly the same and expects {other.criteria.answer}, not "
        f"{task.criteria.answer}. The answer to each fails the other.",
        advice="Correct the wrong target. If both are right, keep one task and give it both.",
        subject="",
        evidence=[Citation(source="scenario", at=part, text=clip(text)), *cite_answer(task)],
        tasks=[other.id],
    )


CHECK = Check("conflicting-answers", "The same input with targets that exclude each other", on_set=inspect)
