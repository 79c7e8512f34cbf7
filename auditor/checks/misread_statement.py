import re
from collections import Counter
from collections.abc import Iterator

from auditor.benchmark import Attempt, Citation, Effect, Finding, Task, Weight
from auditor.benchmark.values import count
from auditor.checks.case import Case, Check
from auditor.evidence.text import Text, clip, phrase
from auditor.sources import format_named, grade

_LIST_OF_TEXTS = re.compile(r"""\[\s*["'“]""")
# As in `file /home/report.pdf`, which says where the work goes and is no value.
_FILE_TO_MAKE = re.compile(r"(?:\w+ )?/\S")


def inspect(case: Case) -> Iterator[Finding]:
    task, kind = case.task, format_named(case.task.format)
    if not kind.grades_prose:
        return
    written, read = task.criteria.statements, kind.statements(task)
    if not read:
        crash = grade(task, Attempt(said=("An answer.",))).crash
        message = f"No statement is graded: {crash or 'the grader is left to work out its own'}."
        yield _finding("none", message, "Write what a right answer must say or do.", "empty", " | ".join(written))
        return
    for text in written:
        if _LIST_OF_TEXTS.match(text):
            message = "The list of statements cannot be parsed, so the grader parts it elsewhere than its authors did."
            yield _finding("none", message, "Mend the list's quotation marks and commas.", "list", text)
        elif not any(kept in text for kept in read):
            message = f'The grader drops the statement "{text}", which is too short for it.'
            yield _finding("passes-wrong", message, "Write it as a sentence.", f"dropped {text}", text)
    for text, times in Counter(" ".join(text.casefold().split()) for text in read).items():
        if times > 1:
            message = f"One statement stands {count(times, 'time')}, and so weighs more than the others."
            yield _finding("none", message, "Remove the copy.", f"repeated {phrase(text)}", text)
    yield from _unseen_answer(task, read)


def _unseen_answer(task: Task, statements: tuple[str, ...]) -> Iterator[Finding]:
    answer = task.reference.answer if task.reference else ""
    seen = Text("\n".join([task.scenario.text, *statements]))
    if answer and not _FILE_TO_MAKE.match(answer) and not seen.has(answer):
        message = f"The grader is never shown the authors' answer, {clip(answer, 80)!r}, so another value can pass."
        yield _finding(
            "passes-wrong", message, "State the value in a step, unless it changes.", "answer", answer, "answer"
        )


def _finding(effect: Effect, message: str, advice: str, subject: str, text: str, at: str = "statements") -> Finding:
    evidence = [Citation(source="task", at=at, text=clip(text, 400) or "empty")]
    return CHECK.finding(Weight.MINOR, effect, message, advice=advice, subject=subject, evidence=evidence)


CHECK = Check(
    "misread-statement", "Claims or steps that are absent or repeated, or that the grader never sees", inspect
)
