"""A `Chat` as each vendor's request body, within what that vendor accepts."""

import json
import re
from itertools import groupby
from typing import Any

from auditor.llm.chat import Chat, Message, ToolCall, ToolSpec, made_up_id, sendable_name
from auditor.llm.request import name_of

# Anthropic refuses empty text, and it and many local chat templates want the user to speak first.
_NOTHING = "(empty)"
_OPENING = "(The conversation begins.)"
_NOT_AT_THE_TOP = ("anyOf", "oneOf", "allOf", "enum", "not")
_LONGEST_OPENAI_ID = 40
_BREAKPOINT = {"cache_control": {"type": "ephemeral"}}

OPENAI_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
"""The fields of a reply that compatible servers want back."""


def openai_chat(chat: Chat, max_tokens: int, own_server: bool, rejection: str | None = None) -> dict[str, Any]:
    system = [{"role": "system", "content": _text(chat.system)}] if chat.system.strip() else []
    messages = system + [_openai_message(message) for message in _messages(chat, rejection)]
    body = {"model": name_of(chat.model), "messages": messages, "max_completion_tokens": max_tokens}
    if chat.tools:
        body["tools"] = [{"type": "function", "function": _tool(tool, "parameters")} for tool in chat.tools]
    return body | {"prompt_cache_key": chat.prefix} if own_server else body


def anthropic_chat(chat: Chat, max_tokens: int, rejection: str | None = None) -> dict[str, Any]:
    # The results of parallel calls have to come in one user message.
    turns = groupby(_messages(chat, rejection), lambda message: "assistant" if message.role == "assistant" else "user")
    messages: list[dict[str, Any]] = [
        {"role": role, "content": [block for message in turn for block in _anthropic_blocks(message)]}
        for role, turn in turns
    ]
    # The last breakpoint writes the cache for the next turn. The one before it reads what the last turn wrote,
    # however many blocks have come since.
    for message in [message for message in messages if message["role"] == "user"][-2:]:
        message["content"][-1] |= _BREAKPOINT
    body = {"model": name_of(chat.model), "max_tokens": max_tokens, "messages": messages}
    if chat.system.strip():
        body["system"] = [{"type": "text", "text": _text(chat.system), **_BREAKPOINT}]
    if chat.tools:
        body["tools"] = [_tool(tool, "input_schema") for tool in chat.tools]
    return body


def _messages(chat: Chat, rejection: str | None) -> list[Message]:
    messages = list(chat.messages)
    if not messages or messages[0].role != "user":
        messages.insert(0, Message("user", _OPENING))
    if rejection:
        messages.append(Message("user", f"(Your reply to the above was rejected: {rejection}. Give it again.)"))
    return messages


def _text(text: str) -> str:
    """Half of a surrogate pair, which JSON can hold, cannot be sent."""
    return text.encode(errors="replace").decode() if text.strip() else _NOTHING


def _tool(tool: ToolSpec, schema_key: str) -> dict[str, Any]:
    schema = {key: value for key, value in tool.parameters.items() if key not in _NOT_AT_THE_TOP}
    description = tool.description
    if refused := {key: tool.parameters[key] for key in _NOT_AT_THE_TOP if key in tool.parameters}:
        description += f"\nThe arguments must also fit this schema: {json.dumps(refused)}"
    schema |= {"type": "object", "properties": schema.get("properties") or {}}
    described = {"description": _text(description)} if description.strip() else {}
    return {"name": sendable_name(tool.name), **described, schema_key: _with_items(schema)}


def _with_items(schema: Any) -> Any:
    """OpenAI refuses an array that does not say what it holds."""
    if isinstance(schema, list):
        return [_with_items(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    kind = schema.get("type")
    is_array = kind == "array" or (isinstance(kind, list) and "array" in kind)
    parts = {key: _with_items(value) for key, value in schema.items()}
    return parts | {"items": {}} if is_array and "items" not in parts else parts


def _arguments(call: ToolCall) -> dict[str, Any]:
    """Anthropic, vLLM and llama.cpp refuse a history with arguments that are no JSON object."""
    parsed = call.parsed()
    return {"malformed_arguments": _text(call.arguments)} if parsed is None else parsed


def _openai_id(call_id: str) -> str:
    # A longer id from a compatible server may hold its reasoning, but OpenAI refuses one.
    return call_id if 0 < len(call_id) <= _LONGEST_OPENAI_ID else made_up_id(call_id)


def _openai_message(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": _openai_id(message.call_id), "content": _text(message.text)}
    sent: dict[str, Any] = {"role": message.role, "content": _text(message.text)}
    if message.calls:
        signatures = message.reasoning.get("calls", {})
        sent["tool_calls"] = [_openai_call(call, signatures.get(str(n))) for n, call in enumerate(message.calls)]
        if not message.text.strip():
            sent["content"] = None
    return sent | {key: message.reasoning[key] for key in OPENAI_REASONING if key in message.reasoning}


def _openai_call(call: ToolCall, signature: Any) -> dict[str, Any]:
    function = {"name": sendable_name(call.name), "arguments": json.dumps(_arguments(call), ensure_ascii=False)}
    sent = {"id": _openai_id(call.id), "type": "function", "function": function}
    return sent | {"extra_content": signature} if signature else sent


def _anthropic_id(call_id: str) -> str:
    return call_id if re.fullmatch(r"[a-zA-Z0-9_-]+", call_id) else made_up_id(call_id)


def _anthropic_blocks(message: Message) -> list[dict[str, Any]]:
    text = _text(message.text)
    if message.role == "tool":
        call_id = _anthropic_id(message.call_id)
        return [{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": message.error}]
    blocks: list[dict[str, Any]] = [{"type": "text", "text": text}] if message.text.strip() or not message.calls else []
    blocks += [
        {"type": "tool_use", "id": _anthropic_id(call.id), "name": sendable_name(call.name), "input": _arguments(call)}
        for call in message.calls
    ]
    # Thinking has to go back unchanged, and where it stood.
    for position, thought in message.reasoning.get("blocks", ()):
        blocks.insert(position, dict(thought))
    return blocks
