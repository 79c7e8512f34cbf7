from collections.abc import Iterator

from auditor.benchmark import Answer, Attempt, Citation, Counterexample, Finding, Task, Weight
from auditor.checks.case import Case, Check
from auditor.evidence.text import clip
from auditor.sources import grade

_UNRELATED = "Qzx vwk"


def inspect(case: Case) -> Iterator[Finding]:
    task, answer = case.task, case.task.criteria.answer
    if answer is None or not answer.reads_targets:
        return
    if any(target.strip() for target in answer.targets):
        yield from _right_replies_fail(task, answer)
        yield from _twin_choices(task, answer)
    elif not passes_anything(task):
        yield CHECK.finding(
            Weight.FIRM,
            "fails-correct",
            f"The target is empty, so {answer.scorer} has no answer to compare a reply with.",
            advice="Write the target. If every sample lacks one, check which field of the dataset is read as it.",
            subject="empty",
            evidence=cite_answer(task),
        )


def passes_anything(task: Task) -> bool:
    return grade(task, Attempt(said=(_UNRELATED,))).reward == 1


def cite_answer(task: Task) -> list[Citation]:
    return [Citation(source="outcome", at=at, text=clip(text)) for at, text in task.criteria.lines()]


def _cite_choices(task: Task, labels: list[str]) -> list[Citation]:
    return [Citation(source="scenario", at=f"choice {label}", text=clip(task.choices[label])) for label in labels]


def _right_replies_fail(task: Task, answer: Answer) -> Iterator[Finding]:
    attempts = [Attempt(said=(reply,)) for reply in answer.replies]
    grades = [grade(task, attempt) for attempt in attempts]
    if not grades or not all(one.failed or one.crash for one in grades):
        return
    if crash := grades[0].crash:
        message = f"The scorer stops with an error on the target {answer}, whatever the reply: {clip(crash, 160)}."
    else:
        message = (
            f'Even the reply "{clip(answer.replies[0], 80)}" fails: {answer.scorer} does not accept its own target.'
        )
    in_letters = (
        "Give the letter of the right choice as the target. For several letters, let the solver accept several."
    )
    finding = CHECK.finding(
        Weight.ERROR,
        "fails-correct",
        message,
        advice=in_letters if task.choices else "Write the target in a form that the scorer reads, or use another.",
        subject="target",
        evidence=[*cite_answer(task), *_cite_choices(task, list(task.choices))],
    )
    yield finding.model_copy(update={"counterexample": Counterexample.of(attempts[0], grades[0])})


def _twin_choices(task: Task, answer: Answer) -> Iterator[Finding]:
    """Case counts: two choices may differ in nothing else, as `Co` and `CO` do."""
    right = [label for label in task.choices if label in answer.targets]
    for label in right:
        text = task.choices[label].strip()
        if twins := [other for other, same in task.choices.items() if same.strip() == text and other not in right]:
            yield CHECK.finding(
                Weight.FIRM,
                "fails-correct",
                f"Choice {twins[0]} is the same as {label}, the right one, but it is not a target.",
                advice="Replace the repeated choice with a wrong one.",
                subject=f"choice {text}",
                evidence=[*_cite_choices(task, [label, *twins]), *cite_answer(task)],
            )


CHECK = Check(
    "unreachable-answer", "A target that is empty, that the scorer cannot accept, or that two choices give", inspect
)
