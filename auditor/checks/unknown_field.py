import re
from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import brief
from auditor.checks.case import Case, Check
from auditor.evidence.text import clip


def subject_of(place: str) -> str:
    return re.sub(r"\[\d+\]", "[]", place)


def inspect(case: Case) -> Iterator[Finding]:
    for place, (value, hint) in case.task.unknown_fields.items():
        key = subject_of(place)
        # Authors keep notes of their own at the top level; anywhere deeper a key was meant to count.
        matters = "." in place or bool(hint)
        yield CHECK.finding(
            Weight.MINOR if matters else 0,
            "none" if not matters else "passes-wrong" if place.startswith("eval") else "fails-correct",
            f"The grader ignores the key {key}.{hint}",
            advice="Move its content under a key of the task format, or remove it.",
            subject=key,
            evidence=[Citation(source="task", at=place, text=clip(brief(value)))],
        )


CHECK = Check("unknown-field", "A key that the grader ignores", on_task=inspect)
