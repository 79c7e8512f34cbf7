"""Anthropic's Messages API."""

from collections.abc import Sequence
from typing import Any

import anthropic
import instructor

from auditor.llm.chat import Chat, Question
from auditor.llm.chat_wire import anthropic_chat
from auditor.llm.keys import VARIABLES
from auditor.llm.options import ModelOptions
from auditor.llm.request import Request
from auditor.llm.vendor import Vendor, result_rows, text_field
from auditor.llm.wire import anthropic_parameters, correction


class AnthropicVendor(Vendor):
    key_variable = VARIABLES["anthropic"]
    batch_size = 100_000
    sdk = anthropic
    provider = instructor.Provider.ANTHROPIC

    def __init__(self, model: str, options: ModelOptions) -> None:
        super().__init__(model, options)
        # This SDK adds /v1 itself, where OpenAI's wants it in the URL; accept the URL either way.
        url = self.url and self.url.rstrip("/").removesuffix("/v1")
        self.client_settings["base_url"] = url
        self._client = anthropic.Anthropic(**self.client_settings)

    def parameters(self, request: Request[Any]) -> dict[str, Any]:
        return anthropic_parameters(request, self.options.max_output_tokens)

    def create(self, **parameters: Any) -> Any:
        return self._client.messages.create(**parameters)

    def chat_body(self, chat: Chat) -> dict[str, Any]:
        return anthropic_chat(chat, self.options.max_output_tokens)

    def post(self, body: dict[str, Any]) -> object:
        return self._client.post("/v1/messages", body=body, cast_to=object)

    def batch_row(self, request: Question, rejected: tuple[str, str] | None) -> dict[str, Any]:
        if isinstance(request, Chat):
            body = anthropic_chat(request, self.options.max_output_tokens, rejected[1] if rejected else None)
            return {"custom_id": request.id, "params": body}
        parameters = self.parameters(request)
        parameters["messages"] += correction(rejected)
        schema = anthropic.transform_schema(request.schema)
        parameters["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        return {"custom_id": request.id, "params": parameters}

    def submit(self, rows: Sequence[Any]) -> str:
        with self.errors("new batch"):
            return text_field(self._client.messages.batches.create(requests=rows), "id")

    def collect(self, batch: str) -> list[dict[str, Any]] | None:
        with self.errors("batch"):
            state = self._client.messages.batches.retrieve(batch)
            if text_field(state, "processing_status") != "ended":
                return None
            # Not `batches.results`: that stream stops at one bad line, and does not retry a lost connection.
            return result_rows(self._client.get(text_field(state, "results_url"), cast_to=str))
