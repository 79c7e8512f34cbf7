"""The shape of a model's repairs, and of a second opinion on one. Reasoning comes before each decision."""

from typing import Literal

from pydantic import Field

from auditor.llm.request import Schema, prose, several


class TextEdit(Schema):
    part: str = prose("The name of a part of the scenario or of the notes.", 60)
    old: str = prose("A passage that occurs once in that part, or nothing to add at its end.", 800)
    new: str = prose("What stands there instead.", 800)


class CallChange(Schema):
    kind: Literal["change", "add", "remove"]
    label: str = prose("As `action 2`. For `add`, the action that the new one precedes, or nothing for the end.", 30)
    tool: str = prose("The tool's name.", 100)
    by_user: bool = Field(description="Whether the user makes the call, with a tool of their own.")
    arguments: str = prose("A JSON object with all the call's arguments.", 2500)


class SentenceEdit(Schema):
    kind: Literal["say", "statement"]
    number: int = Field(description="Its number, or 0 for a new one.")
    text: str = prose("Its whole new text, or nothing to remove it.", 500)


class RecordEdit(Schema):
    path: list[str] = several("Keys and list positions, from the top of the database.", 10)
    value: str = prose("The new value, as JSON.", 500)


class Rewrite(Schema):
    summary: str = prose("One sentence for the maintainers: what changes, and why.", 300)
    mends: list[int] = several("Numbers of findings.", 20)
    texts: list[TextEdit] = several("Edits to the scenario and the notes.", 6)
    calls: list[CallChange] = several("Edits to the expected calls.", 12)
    sentences: list[SentenceEdit] = several("Edits to the `say` strings and the statements.", 12)
    records: list[RecordEdit] = several("Edits to the database; nearly always none.", 4)


class Rewrites(Schema):
    purpose: str = prose("What the task was written to test.", 400)
    right_end_state: str = prose("What should happen under the scenario as it stands, with the sums.", 2000)
    decision: str = prose("Which part of the task is at fault, and so what is edited.", 700)
    repairs: list[Rewrite] = several("Nearly always one.", 3)


class Opinion(Schema):
    wishes: str = prose("Each wish of the user, and how the expected outcome compares.", 1500)
    serves_request: bool
    fault: str = prose("What goes against a wish or a rule, or nothing.", 400)
    giveaways: list[str] = several("Passages of the scenario, copied exactly.", 4)
    ruled_out: list[bool] = several("One for each of the other attempts, in order.", 20)
