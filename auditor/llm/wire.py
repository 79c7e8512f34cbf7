"""The vendors' responses as plain data, for live calls, batches and files alike."""

import json
from dataclasses import dataclass, replace
from typing import Any

from auditor.benchmark.values import dig
from auditor.llm.chat import CHAT_PREFIX
from auditor.llm.chat_wire import OPENAI_REASONING
from auditor.llm.keys import redacted
from auditor.llm.request import Failure
from auditor.llm.request import Tokens as Tokens

OFF_SCHEMA = "the server could not hold the answer to its schema"
EMPTY = "the answer was empty"
NOT_THE_API = "the response does not come from a model API; check --base-url"


@dataclass(frozen=True)
class Reply:
    """A response's text, or why it has none, with what it cost."""

    text: str | Failure
    tokens: Tokens | None = None
    """None when no model was reached; all zero when the server does not count."""
    from_ollama: bool = False


def provider_of(model: str) -> str:
    return model.partition("/")[0]


def read_body(body: Any, chat: bool = False) -> Reply:
    """Either vendor's response. For a `chat`, the text is a `WrittenReply`."""
    return replace(_read(body, chat), from_ollama=dig(body, ["system_fingerprint"]) == "fp_ollama")


def _read(body: Any, chat: bool) -> Reply:
    def used(*path: str) -> int:
        number = dig(body, ("usage", *path))
        return number if isinstance(number, int) else 0

    if isinstance(blocks := dig(body, ["content"]), list):
        read, written = used("cache_read_input_tokens"), used("cache_creation_input_tokens")
        tokens = Tokens(used("input_tokens") + read + written, used("output_tokens"), read, written)
        stop = body.get("stop_reason")
        text = "".join(str(part.get("text")) for part in blocks if dig(part, ["type"]) == "text")
        calls, reasoning = _anthropic_calls(blocks)
    elif isinstance(dig(body, ["choices"]), list):
        # Gemini's thinking is billed as output, and shows only in the total.
        output = max(used("completion_tokens"), used("total_tokens") - used("prompt_tokens"))
        read, written = (used("prompt_tokens_details", kind) for kind in ("cached_tokens", "cache_write_tokens"))
        tokens = Tokens(used("prompt_tokens"), output, read, written)
        choice = dig(body, ("choices", 0))
        stop = "refusal" if dig(choice, ("message", "refusal")) else dig(choice, ["finish_reason"])
        text = dig(choice, ("message", "content"))
        if isinstance(text, list):
            text = "".join(str(part.get("text")) for part in text if dig(part, ["type"]) == "text")
        calls, reasoning = _openai_calls(dig(choice, ["message"]))
    else:
        # Some gateways send their errors with status 200.
        cause = dig(body, ("error", "message"))
        return Reply(Failure(f"the server gave no answer: {redacted(str(cause))}" if cause else NOT_THE_API))
    if stop in ("refusal", "content_filter"):
        return Reply(Failure("the model refused to answer"), tokens)
    if stop == "schema_enforcement_failed":
        return Reply(Failure(OFF_SCHEMA), tokens)
    if stop in ("length", "max_tokens", "model_context_window_exceeded"):
        return Reply(Failure("the answer was cut off; raise --max-output-tokens"), tokens)
    text = text if isinstance(text, str) and text.strip() else ""
    if chat and (text or calls):
        turn = {
            "text": text,
            "calls": calls,
            "reasoning": reasoning,
            "tokens": vars(tokens) if tokens.input else None,
        }
        return Reply(json.dumps(turn, ensure_ascii=False).encode(errors="replace").decode(), tokens)
    return Reply(text or Failure(EMPTY), tokens)


def _call(call_id: Any, name: Any, arguments: Any) -> dict[str, Any]:
    written = arguments if isinstance(arguments, str | dict | None) else json.dumps(arguments)
    return {"id": str(call_id or ""), "name": str(name or ""), "arguments": written}


def _anthropic_calls(blocks: list[Any]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """A reply's calls, and its thinking with the place of each block."""
    calls, thoughts = [], []
    for position, block in enumerate(blocks):
        kind = dig(block, ["type"])
        if kind == "tool_use":
            calls.append(_call(block.get("id"), block.get("name"), block.get("input")))
        elif kind in ("thinking", "redacted_thinking"):
            thoughts.append([position, {key: value for key, value in block.items() if value is not None}])
    return calls, {"blocks": thoughts} if thoughts else {}


def _openai_calls(message: Any) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """A reply's calls, and its reasoning. Gemini signs its thoughts on the calls."""
    made = dig(message, ["tool_calls"])
    made = made if isinstance(made, list) else []
    calls = [_call(dig(c, ["id"]), dig(c, ("function", "name")), dig(c, ("function", "arguments"))) for c in made]
    reasoning = {key: message[key] for key in OPENAI_REASONING if dig(message, [key]) is not None}
    if signatures := {str(n): call["extra_content"] for n, call in enumerate(made) if dig(call, ["extra_content"])}:
        reasoning["calls"] = signatures
    return calls, reasoning


def read_row(row: dict[str, Any]) -> Reply:
    """A line of either vendor's batch results."""
    chat = str(row.get("custom_id")).startswith(CHAT_PREFIX)
    if isinstance(result := row.get("result"), dict):
        if result.get("type") == "succeeded":
            return read_body(result.get("message"), chat)
        cause = dig(result, ("error", "error", "message")) or dig(result, ("error", "message")) or result.get("type")
        return Reply(Failure(f"the batch gave no answer: {redacted(str(cause))}"))
    body, status = dig(row, ("response", "body")), dig(row, ("response", "status_code"))
    if row.get("error") or status not in (200, None) or body is None:
        cause = dig(row, ("error", "message")) or dig(body, ("error", "message")) or row.get("error") or status
        return Reply(Failure(f"the batch gave no answer: {redacted(str(cause or 'the row has no response'))}"))
    return read_body(body, chat)
