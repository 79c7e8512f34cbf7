"""The requests that the fake vendor reads, and the responses that it writes."""

import json
import time
from dataclasses import dataclass, field

from vendor_answers import DROP, OFF_SCHEMA, REFUSAL, TRUNCATION, Status, Turn, content
from vendor_rules import objection


@dataclass
class Call:
    """One request for an answer, live, in a batch or in an exported file."""

    vendor: str
    body: dict
    batch: bool = False
    headers: dict = field(default_factory=dict)
    target: str = ""
    """The path and the query."""
    started: float = field(default_factory=time.perf_counter)
    ended: float | None = None

    @property
    def model(self):
        return self.body["model"]

    @property
    def prefix(self):
        if self.vendor == "anthropic":
            return _text(self.body.get("system"))
        return "".join(_text(message["content"]) for message in self.body["messages"] if message["role"] == "system")

    @property
    def tools(self):
        """The names of those on offer."""
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def history(self):
        """The role, text and calls (name, arguments) of each message, alike for both vendors. Results are `tool`."""
        history = []
        for message in self.body["messages"]:
            blocks = message["content"] if isinstance(message["content"], list) else []
            results = [("tool", _text(block["content"]), []) for block in blocks if block["type"] == "tool_result"]
            calls = [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
            functions = [call["function"] for call in message.get("tool_calls", ())]
            calls += [(function["name"], json.loads(function["arguments"])) for function in functions]
            history += results
            if message["role"] != "system" and (not results or _text(blocks)):
                history.append((message["role"], _text(message["content"]), calls))
        return history

    @property
    def turns(self):
        """The prompt, then any rejected answer and the reason."""
        return [_text(message["content"]) for message in self.body["messages"] if message["role"] != "system"]

    @property
    def prompt(self):
        return self.turns[0]

    @property
    def schema(self):
        """The name of the class that the answer must fit, or None in a conversation."""
        if "format" not in self.body.get("output_config", {}) and "response_format" not in self.body:
            return None
        if self.vendor == "anthropic":
            return self.body["output_config"]["format"]["schema"]["title"]
        return self.body["response_format"]["json_schema"]["name"]


def _text(parts):
    return parts if isinstance(parts, str) else "".join(part.get("text", "") for part in parts or ())


def read_requests(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def write_answers(requests, file, answer=content):
    """Answer a file from --export-requests, as an engine would."""
    calls = {row["custom_id"]: Call("openai", row["body"], batch=True) for row in read_requests(requests)}
    assert not (refused := [reason for call in calls.values() if (reason := objection("openai", call.body))]), refused
    file.write_text(as_lines(result_row(key, call, answer(call), (0, 0)) for key, call in calls.items()))
    return file


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows if row)


def error_body(vendor, message):
    error = {"error": {"type": "api_error", "message": message}}
    return {"type": "error", **error} if vendor == "anthropic" else error


def _add_turn(body, call, turn):
    ids = turn.ids or [f"call_{len(call.body['messages'])}_{n}" for n in range(len(turn.calls))]
    calls = [(key, name, arguments) for key, (name, arguments) in zip(ids, turn.calls, strict=True)]
    if call.vendor == "anthropic":
        thinking = {"type": "thinking", "thinking": turn.thinking, "signature": f"signed {turn.thinking}"}
        body["content"] = [
            *([thinking, {"type": "redacted_thinking", "data": "sealed"}] if turn.thinking else []),
            *(body["content"] if turn.text else []),
            *({"type": "tool_use", "id": key, "name": name, "input": arguments} for key, name, arguments in calls),
        ]
        body["stop_reason"] = "tool_use" if calls else "end_turn"
        return
    [choice] = body["choices"]
    signed = {"extra_content": {"google": {"thought_signature": f"signed {turn.thinking}"}}} if turn.thinking else {}
    message = choice["message"]
    message["content"] = turn.text or None
    if turn.thinking:
        message["reasoning_content"] = turn.thinking
        message["reasoning_details"] = [{"type": "reasoning.encrypted", "data": "sealed"}]
    for key, name, arguments in calls:
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        message.setdefault("tool_calls", []).append({"id": key, "type": "function", "function": function, **signed})
        choice["finish_reason"] = "tool_calls"


def completion(call, answer, usage):
    if answer is OFF_SCHEMA:
        return completion(call, content(call), usage) | {"stop_reason": "schema_enforcement_failed"}
    turn, answer = (answer, answer.text) if isinstance(answer, Turn) else (None, answer)
    refused, cut = answer is REFUSAL, answer is TRUNCATION
    text = None if refused else '{"right_end' if cut else answer if isinstance(answer, str) else json.dumps(answer)
    if call.vendor == "anthropic":
        names = ("input_tokens", "output_tokens")
        body = {
            "type": "message",
            "role": "assistant",
            "content": [] if refused else [{"type": "text", "text": text}],
            "stop_reason": "refusal" if refused else "max_tokens" if cut else "end_turn",
        }
    else:
        names = ("prompt_tokens", "completion_tokens")
        message = {"role": "assistant", "content": text, "refusal": "I cannot help." if refused else None}
        choice = {"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}
        body = {"object": "chat.completion", "created": 0, "choices": [choice]}
    if turn:
        _add_turn(body, call, turn)
    return {
        "id": "1",
        "model": call.model,
        **body,
        **({"usage": dict(zip(names, usage, strict=True))} if usage else {}),
    }


def result_row(key, call, answer, usage):
    if answer is DROP:
        return None
    failed = isinstance(answer, Status)
    body = error_body(call.vendor, answer.message) if failed else completion(call, answer, usage)
    if call.vendor == "anthropic":
        result = {"type": "errored", "error": body} if failed else {"type": "succeeded", "message": body}
        return {"custom_id": key, "result": result}
    return {"custom_id": key, "response": {"status_code": answer.code if failed else 200, "body": body}, "error": None}
