from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Attempt, Citation, Criteria, Finding, Part, Task, Weight
from auditor.checks.case import Case, Check
from auditor.sources import grade


def inspect(case: Case) -> Iterator[Finding]:
    criteria = case.task.criteria
    if not criteria.grades(Part.WORDS):
        return
    weak = {text: reason for text in criteria.must_say if (reason := _weakness(case, text))}
    tested_otherwise = (
        len(weak) < len(set(criteria.must_say))
        or any(case.is_graded(call) for call in case.evidence.calls)
        or (criteria.grades(Part.STATEMENTS) and bool(criteria.statements))
    )
    for number, text in enumerate(criteria.must_say, 1):
        cited = [Citation(source="outcome", at=f"say {number}", text=text)]
        if not satisfies(case.task, text, Attempt(said=(text,))):
            yield CHECK.finding(
                Weight.ERROR,
                "fails-correct",
                f'No agent can say "{text}": the grader removes commas from the messages but not from this string.',
                advice="Write the string without commas.",
                subject=text,
                evidence=cited,
            )
        elif text in weak:
            start = "The agent must say" if tested_otherwise else "The only test is that the agent says"
            tests_nothing = len(text.strip()) < 2 or satisfies(case.task, text, Attempt())
            yield CHECK.finding(
                Weight.WEAK if not tested_otherwise else Weight.MINOR if tests_nothing else 0,
                "passes-wrong",
                f'{start} "{text}", {weak[text]}.',
                advice=f"Require a longer string, or grade the statement with {Part.STATEMENTS}.",
                subject=text,
                evidence=cited,
            )


def satisfies(task: Task, text: str, attempt: Attempt) -> bool:
    """Whether the attempt passes when this string is all that is graded."""
    alone = Criteria(must_say=(text,), basis=frozenset({Part.WORDS}))
    return not grade(replace(task, criteria=alone), attempt).failed


def _weakness(case: Case, text: str) -> str | None:
    """Why a wrong agent would say `text` too."""
    wanted, evidence = text.strip().lower(), case.evidence
    if wanted and satisfies(case.task, text, Attempt()):
        return f"which {'an earlier message' if case.task.initial.history else 'the fixed greeting'} already satisfies"
    if len(wanted) <= 2 or (len(wanted) == 3 and wanted.isalpha()):
        likely = (*evidence.scenario.tokens, *case.context.gather.policy.tokens)
        example = next((token for token in likely if wanted in token.lower() != wanted), None)
        return f'which "{example}" satisfies' if example else "which any longer word or number that holds it satisfies"
    if wanted.replace(".", "").isdigit():
        for record in evidence.mentioned:
            if wanted in record.id.lower() != wanted:
                return f'which repeating the id "{record.id}" satisfies'
    return None


CHECK = Check("weak-substring", "A required string that a wrong agent says too, or that none can say", on_task=inspect)
