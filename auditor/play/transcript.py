"""One conversation three ways: as τ records it, as the agent sees it and as the user sees it."""

import json
from typing import Any

from auditor.llm.chat import Message, ToolCall, made_up_id
from auditor.play.model import Record
from auditor.play.roles import AGENT, USER

OTHER = {AGENT: USER, USER: AGENT}
MALFORMED = "arguments that are not a JSON object"
"""τ can record only an object. Under this name no tool takes them, and any grader that tries gets the same error."""


class Transcript:
    """Each side is the assistant in its own view, and sees only the other's words."""

    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.views: dict[str, list[Message]] = {AGENT: [], USER: []}
        self.unanswered: list[ToolCall] = []
        self.turn = AGENT
        """Who speaks next, once the calls are answered."""

    def add_reply(self, reply: Message, **marks: Any) -> None:
        calls = [
            {"id": call.id, "name": call.name, "arguments": arguments_of(call), "requestor": self.turn}
            for call in reply.calls
        ]
        usage = reply.tokens and {"prompt_tokens": reply.tokens.input, "completion_tokens": reply.tokens.output}
        record = {"role": self.turn, "content": reply.text or None, "tool_calls": calls or None}
        self._spoken(record | {"cost": reply.cost, "usage": usage} | marks, reply)

    def add_result(self, text: str, error: bool, **marks: Any) -> None:
        """The result of the first unanswered call."""
        asked = next(record["tool_calls"] for record in reversed(self.records) if record.get("tool_calls"))
        call_id = asked[-len(self.unanswered)].get("id", "")
        record = {"id": call_id, "role": "tool", "content": text, "requestor": self.turn, "error": error}
        self.add_record(record | marks)

    def add_record(self, record: Record) -> None:
        """A message that no model wrote here, such as one that the task starts with."""
        text = str(record.get("content") or "")
        if record.get("role") in OTHER:
            calls = [
                ToolCall(made_up_id(len(self.records), n), call["name"], json.dumps(call.get("arguments") or {}))
                for n, call in enumerate(record.get("tool_calls") or ())
            ]
            self._spoken(record, Message("assistant", text, calls))
            return
        self.records.append(record)
        if record.get("role") == "tool" and self.unanswered:
            answer = Message("tool", text, call_id=self.unanswered.pop(0).id, error=bool(record.get("error")))
            self.views[self.turn].append(answer)

    def _spoken(self, record: Record, message: Message) -> None:
        side = record["role"]
        self.records.append(record)
        self.views[side].append(message)
        self.unanswered = list(message.calls)
        self.turn = side if message.calls else OTHER[side]
        if not message.calls:  # as in τ, text that comes with calls does not reach the other side
            self.views[OTHER[side]].append(Message("user", message.text))


def arguments_of(call: ToolCall) -> dict[str, Any]:
    parsed = call.parsed()
    return {MALFORMED: call.arguments} if parsed is None else parsed
