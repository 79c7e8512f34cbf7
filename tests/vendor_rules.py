"""What the real APIs refuse in a conversation. OpenAI's rules include those of vLLM and llama.cpp."""

import json
import re


def objection(vendor, body):
    """The first reason for a 400, or None."""
    rules = _anthropic if vendor == "anthropic" else _openai
    return next(_tools(vendor, body), None) or next(rules(body), None)


def _objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from _objects(part)


def _tools(vendor, body):
    if body.get("tools") == []:
        yield "tools: an empty list"
    for tool in body.get("tools", ()):
        tool = tool.get("function", tool)
        schema = tool["input_schema" if vendor == "anthropic" else "parameters"]
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]):
            yield f"tools: bad name {tool['name']}"
        if schema.get("type") != "object" or {"anyOf", "oneOf", "allOf"} & schema.keys():
            yield "tools: a schema must be a plain object at the top"
        if vendor == "openai" and any(part.get("type") == "array" and "items" not in part for part in _objects(schema)):
            yield "tools: an array needs items"


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _openai(body):
    open_calls = set()
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in open_calls:
                yield "a tool message answers no call"
            open_calls.discard(message["tool_call_id"])
            continue
        if open_calls:
            yield "a call has no result"
        calls = message.get("tool_calls", ())
        open_calls = {call["id"] for call in calls}
        if calls == [] or (message["content"] is None and not calls):
            yield "a message needs content or calls"
        if len(open_calls) < len(calls) or not all(0 < len(key) <= 40 for key in open_calls):
            yield "bad or repeated call id"
        if not all(_is_object(call["function"]["arguments"]) for call in calls):
            yield "arguments are no JSON object"
    if open_calls:
        yield "a call has no result"


def _anthropic(body):
    messages = body["messages"]
    if not messages or messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        yield "messages must start and end with the user"
    if json.dumps(body).count('"cache_control"') > 4:
        yield "too many cache_control blocks"
    open_calls, seen = [], set()
    for message in messages:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield "text must not be empty"
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(results) != sorted(open_calls) or any(b["type"] != "tool_result" for b in blocks[: len(results)]):
            yield "the results of all calls must open the next message"
        if any(block["type"] == "thinking" and block["signature"] != f"signed {block['thinking']}" for block in blocks):
            yield "bad signature of thinking"
        calls = [block for block in blocks if block["type"] == "tool_use"]
        open_calls = [call["id"] for call in calls]
        for call in calls:
            if call["id"] in seen or not re.fullmatch(r"[a-zA-Z0-9_-]+", call["id"]):
                yield "bad or repeated call id"
            if not isinstance(call["input"], dict):
                yield "input must be an object"
            seen.add(call["id"])
