from collections.abc import Iterator

from auditor.benchmark import Attempt, Citation, Counterexample, Finding, Task, Weight
from auditor.checks.case import Case, Check, Context
from auditor.checks.habit import told_once
from auditor.checks.unreachable_answer import cite_answer, passes_anything
from auditor.evidence.text import clip
from auditor.sources import grade


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    cases = [case for case in context.cases if case.task.criteria.answer and case.task.criteria.answer.is_computed]
    echoed = {}
    for case in cases:
        if passes_anything(case.task):
            yield case, _anything(case.task)
        elif finding := _echo(case.task):
            echoed[case] = finding
    yield from told_once(echoed, len(cases), "a reply that only repeats the input passes")


def _anything(task: Task) -> Finding:
    return CHECK.finding(
        Weight.WEAK,
        "passes-wrong",
        f"Any reply passes: the scorer is left with nothing to look for in the target {task.criteria.answer}.",
        advice="Write the target, and remove any empty one beside it. For punctuation, use another scorer.",
        subject="anything",
        evidence=cite_answer(task),
    )


def _echo(task: Task) -> Finding | None:
    for part, text in task.scenario.parts.items():
        # Earlier replies and choices hold answers by design, and nobody would repeat a set-up script.
        if not part.startswith(("input", "user")):
            continue
        attempt = Attempt(said=(text,))
        if (graded := grade(task, attempt)).reward == 1:
            finding = CHECK.finding(
                Weight.WEAK,
                "passes-wrong",
                f"A reply that only repeats the input passes: the scorer finds {task.criteria.answer} in it.",
                advice="Ask for the answer in a fixed form and score only that, or reword the input.",
                subject="echo",
                evidence=[Citation(source="scenario", at=part, text=clip(text)), *cite_answer(task)],
            )
            return finding.model_copy(update={"counterexample": Counterexample.of(attempt, graded)})
    return None


CHECK = Check("weak-answer", "A target that any reply meets, or a mere echo of the input", on_set=inspect)
