"""OpenAI, and every server that speaks its API."""

import json
import os
from collections.abc import Sequence
from typing import Any

import instructor
import openai

from auditor.llm.chat import Chat, Question
from auditor.llm.chat_wire import openai_chat
from auditor.llm.keys import VARIABLES, redacted
from auditor.llm.options import ModelOptions
from auditor.llm.request import Request
from auditor.llm.vendor import CallFailed, Vendor, result_rows, text_field
from auditor.llm.wire import openai_parameters, openai_row


class OpenAIVendor(Vendor):
    key_variable = VARIABLES["openai"]
    batch_size = 50_000
    sdk = openai
    provider = instructor.Provider.OPENAI

    def __init__(self, model: str, options: ModelOptions) -> None:
        super().__init__(model, options)
        self._client = openai.OpenAI(**self.client_settings)
        self._own_server = not (self.url or os.environ.get("OPENAI_BASE_URL"))

    def parameters(self, request: Request[Any]) -> dict[str, Any]:
        return openai_parameters(request, self.options.max_output_tokens, self._own_server)

    def create(self, **parameters: Any) -> Any:
        return self._client.chat.completions.create(**parameters)

    def chat_body(self, chat: Chat) -> dict[str, Any]:
        return openai_chat(chat, self.options.max_output_tokens, self._own_server)

    def post(self, body: dict[str, Any]) -> object:
        return self._client.post("/chat/completions", body=body, cast_to=object)

    def batch_row(self, request: Question, rejected: tuple[str, str] | None) -> dict[str, Any]:
        return openai_row(request, self.options.max_output_tokens, self._own_server, rejected)

    def submit(self, rows: Sequence[dict[str, Any]]) -> str:
        content = "".join(json.dumps(row) + "\n" for row in rows).encode()
        with self.errors("new batch"):
            file = self._client.files.create(file=("requests.jsonl", content), purpose="batch")
            batch = self._client.batches.create(
                input_file_id=text_field(file, "id"), endpoint="/v1/chat/completions", completion_window="24h"
            )
            return text_field(batch, "id")

    def collect(self, batch: str) -> list[dict[str, Any]] | None:
        with self.errors("batch"):
            state = self._client.batches.retrieve(batch)
            if text_field(state, "status") not in ("completed", "failed", "expired", "cancelled"):
                return None
            files = [file for file in (state.output_file_id, state.error_file_id) if file]
            # A batch that expired or was cancelled can still have rows, and they are paid for.
            if not files and state.errors and state.errors.data:
                raise CallFailed(f"the batch failed: {redacted(str(state.errors.data[0].message))}")
            return [row for file in files for row in result_rows(self._client.files.content(file).text)]
