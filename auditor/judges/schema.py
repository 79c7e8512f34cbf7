"""The shape of a model judge's answers. Reasoning comes before each verdict."""

from typing import Literal

from pydantic import Field

from auditor.llm.request import Schema, prose, several

Scale = Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
Kind = Literal[
    "wrong-outcome",
    "policy-violation",
    "open-choice",
    "missing-fallback",
    "request-order",
    "loophole",
    "passes-wrong",
    "contradiction",
]
Frequency = Literal["rare", "sometimes", "often", "always"]


class Quote(Schema):
    source: Literal["scenario", "policy", "outcome", "records", "facts"]
    text: str = prose("A few words or a sentence, copied exactly from that block.", 300)


class CallEdit(Schema):
    changes: int = Field(description="The number of the expected action that this alters, or 0 for a new call.")
    before: int = Field(description="For a new call, the expected action that it precedes, or 0 for the end.")
    tool: str = prose("The tool's name.", 100)
    by_user: bool = Field(description="Whether the user makes the call, with a tool of their own.")
    arguments: str = prose("A JSON object.", 1500)


class OtherAttempt(Schema):
    leaves_out: list[int] = several("Numbers of expected actions.", 30)
    calls: list[CallEdit] = several("The calls that are altered or added, in order.", 12)
    does_not_say: list[int] = several("Numbers of `say` strings.", 12)
    says: str = prose("What the agent says instead, or nothing.", 300)
    fails_statement: int = Field(description="The number of the statement that it would not meet, or 0.")


class Claim(Schema):
    kind: Kind
    problem: str = prose("What is wrong, and what an agent would do instead, in two or three sentences.", 600)
    attempt: OtherAttempt
    quotes: list[Quote] = several("The evidence.", 4)
    policy_items: list[int] = several("The numbers of the policy items involved, if any.", 4)
    action: int = Field(description="The number of the expected action concerned, or 0.")
    same_as_fact: int = Field(description="The number of the fact that reports this same defect, or 0.")
    frequency: Frequency
    fix: str = prose("The smallest change to the task that mends it.", 300)


class Judgement(Schema):
    match: str = prose("How the outcome matches the scenario, with no regard to the policy.", 400)
    fit: Scale
    right_end_state: str = prose(
        "What should happen, from the scenario, policy and records, and how the expected outcome compares.", 1200
    )
    likeliest_other_run: str = prose(
        "The likeliest conversation in which nobody breaks the policy or the scenario and the grade is still a fail, "
        "with its chance; or which words rule each candidate out.",
        700,
    )
    findings: list[Claim] = several("The defects; empty for a sound task.", 4)
    deciding_items: list[int] = several("Numbers of policy items.", 20)
    challenged_items: list[int] = several("Numbers of policy items.", 20)
    policy: Scale
    clarity: Scale


class Mended(Schema):
    reasoning: str = prose("Why the attempt could not be made, and whether another shows the claim.", 600)
    can_be_mended: bool
    attempt: OtherAttempt


class Rebuttal(Schema):
    defence: str = prose("The best case that the task is sound, and whether that case holds.", 900)
    claim_stands: bool
