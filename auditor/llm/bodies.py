"""A question as each vendor's request body, for live calls, batches and files alike."""

import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qs, urlsplit

from auditor.benchmark.values import digest
from auditor.llm.chat import Chat, Question
from auditor.llm.chat_wire import anthropic_chat, openai_chat
from auditor.llm.options import ModelOptions
from auditor.llm.request import Request, name_of

Rejected = tuple[str, str] | None
"""An earlier answer, and what was wrong with it."""

_FIRST_WITH_BREAKPOINTS = (5, 6)
_LIMITS = {"maxLength": "characters", "maxItems": "items"}


@dataclass(frozen=True)
class Dialect:
    """Where the servers that speak OpenAI's API differ. The defaults suit a file of requests."""

    own_server: bool = False
    """Whether it is OpenAI's. Others may reject the key that helps it find a cached prefix."""
    output_limit: str = "max_completion_tokens"
    """Ollama reads only `max_tokens`, OpenAI's reasoning models refuse that, and some servers refuse the two."""
    breakpoints: bool = False
    schema_limits: bool = True

    @classmethod
    def of(cls, model: str, url: str | None) -> "Dialect":
        """A first guess, which `after` corrects."""
        gpt = re.search(r"\bgpt-(\d)(?:\.(\d+))?(?!\d)", name_of(model))
        parts = urlsplit(url or "")
        is_azure = (parts.hostname or "").endswith(".azure.com") or "api-version" in parse_qs(parts.query)
        return cls(
            own_server=not url,
            output_limit=cls.output_limit if gpt or is_azure or not url else "max_tokens",
            breakpoints=bool(gpt and (int(gpt[1]), int(gpt[2] or 0)) >= _FIRST_WITH_BREAKPOINTS),
            schema_limits=not is_azure,
        )

    def after(self, refusal: str) -> "Dialect":
        """Without what a server's 400 objects to, if that can be spared."""
        if "max_tokens" in refusal and re.search("unsupported|not supported", refusal, re.I):
            return replace(self, output_limit=Dialect.output_limit)
        if "prompt_cache_" in refusal:
            return replace(self, breakpoints=False)
        if any(keyword in refusal for keyword in _LIMITS):
            return replace(self, schema_limits=False)
        return self


def openai_body(question: Question, options: ModelOptions, dialect: Dialect, rejected: Rejected) -> dict[str, Any]:
    if isinstance(question, Chat):
        body = openai_chat(question, options.max_output_tokens, dialect.own_server, rejected[1] if rejected else None)
    else:
        body = _openai_request(question, options.max_output_tokens, dialect, rejected)
    body[dialect.output_limit] = body.pop("max_completion_tokens")
    first = body["messages"][0]
    if dialect.breakpoints and first["role"] == "system":
        first["content"] = [{"type": "text", "text": first["content"], "prompt_cache_breakpoint": {"mode": "explicit"}}]
    body |= options.sampling
    if options.seed is not None:
        # With one seed, every trial of a task would be the same conversation.
        body["seed"] += question.sample
    return body


def _openai_request(request: Request[Any], max_tokens: int, dialect: Dialect, rejected: Rejected) -> dict[str, Any]:
    schema = request.schema.as_json_schema()
    schema = schema if dialect.schema_limits else _limits_in_words(schema)
    body = {
        "model": name_of(request.model),
        "messages": [{"role": "system", "content": request.prefix}, *_turns(request, rejected)],
        "max_completion_tokens": max_tokens,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": request.schema.__name__, "schema": schema, "strict": True},
        },
    }
    if dialect.own_server:
        body["prompt_cache_key"] = digest(request.prefix, 32)
    if dialect.breakpoints:
        # Otherwise the task's own part is written to the cache too, at a premium, and never read.
        body["prompt_cache_options"] = {"mode": "explicit"}
    return body


def _limits_in_words(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_limits_in_words(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: _limits_in_words(value) for key, value in schema.items()}
    for keyword, unit in _LIMITS.items():
        if isinstance(plain.get(keyword), int):
            plain["description"] = f"{plain.get('description', '')} At most {plain.pop(keyword)} {unit}.".strip()
    return plain


def openai_row(key: str, body: dict[str, Any]) -> dict[str, Any]:
    """A line of a batch file."""
    return {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}


def anthropic_body(question: Question, options: ModelOptions, rejected: Rejected) -> dict[str, Any]:
    output: dict[str, Any] = {"effort": options.reasoning_effort} if options.reasoning_effort else {}
    if isinstance(question, Chat):
        body = anthropic_chat(question, options.max_output_tokens, rejected[1] if rejected else None)
    else:
        from anthropic import transform_schema

        body = {
            "model": name_of(question.model),
            "max_tokens": options.max_output_tokens,
            "system": [{"type": "text", "text": question.prefix, "cache_control": {"type": "ephemeral"}}],
            "messages": _turns(question, rejected),
        }
        output["format"] = {"type": "json_schema", "schema": transform_schema(question.schema.as_json_schema())}
    if options.temperature is not None:
        body["temperature"] = options.temperature
    return body | {"output_config": output} if output else body


def _turns(request: Request[Any], rejected: Rejected) -> list[dict[str, str]]:
    turns = [{"role": "user", "content": request.prompt}]
    if rejected:
        answer = rejected[0].encode(errors="replace").decode()
        advice = f"That was rejected ({rejected[1]}). Answer again, with only JSON that fits the schema."
        turns += [{"role": "assistant", "content": answer}, {"role": "user", "content": advice}]
    return turns
