"""The shape of a model's answer on a task that is graded against prose. Reasoning comes before each verdict."""

from typing import Literal

from pydantic import Field

from auditor.judges.schema import Frequency, Scale
from auditor.llm.request import Schema, prose, several

Kind = Literal[
    "unasked",
    "wrong-statement",
    "unsupported-statement",
    "stale-statement",
    "other-answer",
    "impossible",
    "passes-wrong",
]


class ProseQuote(Schema):
    source: Literal["scenario", "outcome", "tools", "reference", "facts"]
    text: str = prose("A few words or a sentence, copied exactly from that block.", 300)


class Defect(Schema):
    kind: Kind
    problem: str = prose("What is wrong, and what a correct agent would say or do, in two or three sentences.", 600)
    quotes: list[ProseQuote] = several("The evidence.", 4)
    statements: list[int] = several("The numbers of the statements that a correct agent would miss.", 30)
    needs_whole_results: list[int] = several(
        "The numbers of the results in which this counts entries or finds something absent. Usually empty.", 30
    )
    same_as_fact: int = Field(description="The number of the fact that reports this same defect, or 0.")
    frequency: Frequency
    fix: str = prose("The smallest change to the task that mends it.", 300)


class ProseJudgement(Schema):
    match: str = prose("What the request asks for, and whether the statements are that, no more and no less.", 600)
    support: str = prose("Where each statement stands in the recorded results, or that none are recorded.", 900)
    fit: Scale
    lasting: str = prose("Whether any statement fixes a value that will change.", 400)
    other_answer: str = prose("The likeliest right answer that would fail, or which words rule it out.", 500)
    findings: list[Defect] = several("The defects; empty for a sound task.", 4)
    clarity: Scale
