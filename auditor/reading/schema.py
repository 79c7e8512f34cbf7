"""The shapes of a model's answers. Reasons come before verdicts, so that a model thinks first."""

from typing import Literal

from auditor.llm.request import Schema, prose, several

MOST_IN_A_REQUEST = 3
_QUOTE = "A few words of that turn, copied exactly."


class Diagnosis(Schema):
    conversation: int
    explanation: str = prose("What went wrong and whose fault it was, in two or three sentences.", 600)
    turn: int
    quote: str = prose(_QUOTE, 200)
    cause: Literal["agent", "user", "task", "grader"]
    scenario_quote: str = prose("The words of the scenario that are at stake, copied exactly, or nothing.", 300)
    wording_invites: bool
    remedy: str = prose("The change to the task, in one sentence, or nothing.", 300)
    guideline: int


class Diagnoses(Schema):
    diagnoses: list[Diagnosis] = several("One for each conversation.", MOST_IN_A_REQUEST)
    careful_passes: Literal[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


class Pass(Schema):
    conversation: int
    explanation: str = prose("Why, in one or two sentences.", 400)
    turn: int
    quote: str = prose(_QUOTE, 200)
    policy_quote: str = prose("The words of the policy that were broken, copied exactly, or nothing.", 300)
    verdict: Literal["earned", "broke-policy", "only-claimed", "untested"]


class Passes(Schema):
    passes: list[Pass] = several("One for each conversation.", MOST_IN_A_REQUEST)


class Achievement(Schema):
    explanation: str = prose("Each thing that was asked for, and what shows that it was or was not delivered.", 1200)
    turn: int
    quote: str = prose(_QUOTE, 200)
    delivered: Literal["fully", "partly", "not"]
    cause: Literal["none", "agent", "task"]
