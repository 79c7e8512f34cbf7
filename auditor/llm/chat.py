"""A conversation with a model, in no vendor's terms. `Client.converse` holds many at once."""

import json
import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from auditor.benchmark.values import digest
from auditor.errors import explain
from auditor.llm.request import Failure, Request, Tokens

CHAT_PREFIX = "chat-"
"""Starts the key of every `Chat`, so that a row of results says which kind of request it answers."""

_LONGEST_NAME = 64
# The only length that every server accepts for the id of a call.
_ID_LENGTH = 9


@dataclass(frozen=True)
class ToolSpec:
    """A tool as the model sees it. Names and schemas are adapted to the vendor, and calls come back under `name`."""

    name: str
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """A JSON Schema."""

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.name, self.description, json.dumps(dict(self.parameters))], 64)


def sendable_name(name: str) -> str:
    """The name itself if the vendors accept it, or else one that they do."""
    plain = re.sub(r"[^a-zA-Z0-9_-]", "_", name)
    if plain == name and 0 < len(name) <= _LONGEST_NAME:
        return name
    suffix = "_" + digest(name, 6)
    return plain[: _LONGEST_NAME - len(suffix)] + suffix


def made_up_id(*seed: str | int) -> str:
    return digest(list(seed), _ID_LENGTH)


@dataclass(frozen=True)
class ToolCall:
    id: str
    """In a reply it is never empty, and is unique in the conversation."""
    name: str
    """May name no tool."""
    arguments: str
    """The text that the model wrote, which may be malformed."""

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, or None unless they are a JSON object. No text at all means no arguments."""
        try:
            arguments = json.loads(self.arguments.strip() or "{}")
            json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            return None
        return arguments if isinstance(arguments, dict) else None


@dataclass(frozen=True)
class Message:
    """Put a reply back into the conversation as it came, then one `tool` message for each of its calls."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    calls: Sequence[ToolCall] = ()
    call_id: str = ""
    """The call that a `tool` message answers."""
    error: bool = False
    """Whether that call failed."""
    reasoning: Mapping[str, Any] = field(default_factory=dict)
    """What the vendor wants passed back with a reply. Opaque."""
    tokens: Tokens | None = field(default=None, compare=False)
    """What a reply took when it was made, even if it now comes from the cache. None if nobody counted."""
    cost: float | None = field(default=None, compare=False)
    """Likewise, in US dollars. None if unknown."""

    @cached_property
    def fingerprint(self) -> str:
        calls = [[call.id, call.name, call.arguments] for call in self.calls]
        return digest([self.role, self.text, calls, self.call_id, self.error, dict(self.reasoning)], 64)


class WrittenCall(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str | None = None
    name: str
    arguments: dict[str, Any] | str | None = None


class WrittenReply(BaseModel):
    """A reply in the cache. With only `text` and `calls`, it is also the short form in a file of answers."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = None
    calls: list[WrittenCall] | None = None
    reasoning: dict[str, Any] = {}
    tokens: Tokens | None = None
    cost: float | None = None


def with_cost(written: str, cost: float | None) -> str:
    return json.dumps(json.loads(written) | {"cost": cost}, ensure_ascii=False)


@dataclass(frozen=True)
class Chat:
    """A request for the assistant's next message. The reply has text, calls or both; an empty one is a `Failure`."""

    model: str
    """`PROVIDER/MODEL`."""
    system: str
    messages: Sequence[Message]
    """Either side may speak first."""
    tools: Sequence[ToolSpec] = ()
    sample: int = 0
    """Chats that differ only in this are asked separately, so that k trials are k conversations."""

    def __post_init__(self) -> None:
        # The caller's list goes on growing, while this request may wait to be exported.
        object.__setattr__(self, "messages", tuple(self.messages))
        object.__setattr__(self, "tools", tuple(self.tools))

    @cached_property
    def prefix(self) -> str:
        """Names the part that many conversations share."""
        return digest([self.system, [tool.fingerprint for tool in self.tools]], 32)

    @cached_property
    def id(self) -> str:
        """Its key in the cache and its `custom_id` in a batch."""
        parts = [self.model, self.prefix, [message.fingerprint for message in self.messages], self.sample]
        return CHAT_PREFIX + digest(parts, _LONGEST_NAME - len(CHAT_PREFIX))

    def parse(self, text: str) -> Message | Failure:
        try:
            reply = WrittenReply.model_validate_json(text)
        except ValidationError as error:
            return Failure(f"invalid answer: {explain(error)}")
        if not (reply.text or "").strip() and not reply.calls:
            return Failure("invalid answer: it has neither text nor calls")
        calls = self._calls(reply.calls or [])
        return Message(
            "assistant", reply.text or "", calls, reasoning=reply.reasoning, tokens=reply.tokens, cost=reply.cost
        )

    def _calls(self, written: list[WrittenCall]) -> tuple[ToolCall, ...]:
        names = {sendable_name(tool.name): tool.name for tool in self.tools}
        taken = {call.id for message in self.messages for call in message.calls}
        calls = []
        for position, call in enumerate(written):
            # Local servers leave ids out, or start again from `call_0` in each reply.
            call_id = call.id if call.id and call.id not in taken else made_up_id(self.id, position)
            taken.add(call_id)
            given = call.arguments
            arguments = given if isinstance(given, str) else json.dumps(given or {}, ensure_ascii=False)
            calls.append(ToolCall(call_id, names.get(call.name, call.name), arguments))
        return tuple(calls)


Result = TypeVar("Result")
Question = Chat | Request[Any]
Conversation = Generator[Question, Any, Result]
"""Yields a `Chat` and is sent a `Message`, or a `Request` and is sent its answer. Either may get a `Failure`."""
