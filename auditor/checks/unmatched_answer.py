from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.task import StrayAnswer
from auditor.benchmark.values import count, listing
from auditor.checks.case import Case, Check, Context


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    strays = context.benchmark.stray_answers
    by_task = {answer.task: answer for answer in strays}
    for case in context.cases:
        if answer := by_task.get(case.task.id):
            message = f"The answer in this task's position has the id {answer.id}, which no question has."
            advice = "Check that it is this task's answer, and give it this task's id."
            yield (
                case,
                CHECK.finding(Weight.MINOR, "none", message, advice=advice, subject="", evidence=[_cited(answer)]),
            )
    if unused := [answer for answer in strays if answer.task is None]:
        message = f"No question has the id of {count(len(unused), 'answer')}: {listing([one.id for one in unused])}."
        advice = "Correct the ids, restore the questions, or delete these answers."
        evidence = [_cited(answer) for answer in unused[:4]]
        yield None, CHECK.finding(Weight.MINOR, "none", message, advice=advice, subject="unused", evidence=evidence)


def _cited(answer: StrayAnswer) -> Citation:
    return Citation(source="outcome", at=f"the file of answers, line {answer.line}", text=answer.id)


CHECK = Check("unmatched-answer", "An answer's id matches no question", on_set=inspect)
