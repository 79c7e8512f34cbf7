"""OpenAI, and every server that speaks its API."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import openai

from auditor.llm.bodies import Dialect, Rejected, openai_body, openai_row
from auditor.llm.chat import Question
from auditor.llm.keys import redacted
from auditor.llm.options import ModelOptions
from auditor.llm.refusals import CallFailed, explained
from auditor.llm.vendor import Submission, Vendor, listed_since, result_rows, text_field


class OpenAIVendor(Vendor):
    batch_size = 50_000
    sdk = openai

    def __init__(self, model: str, options: ModelOptions) -> None:
        super().__init__(model, options)
        self._client = openai.OpenAI(**self.client_settings)
        self._dialect = Dialect.of(model, self.url)

    def body(self, question: Question, rejected: Rejected = None) -> dict[str, Any]:
        return openai_body(question, self.options, self._dialect, rejected)

    def post(self, body: dict[str, Any]) -> object:
        return self._client.post("/chat/completions", body=body, cast_to=object)

    def adapt(self, refusal: str) -> None:
        self._dialect = self._dialect.after(refusal)

    def batch_row(self, question: Question, rejected: Rejected) -> dict[str, Any]:
        # A batch cannot be adapted to a refusal, so it holds only what every batch service takes.
        breakpoints = self._dialect.breakpoints and self._dialect.own_server
        dialect = replace(self._dialect, output_limit=Dialect.output_limit, breakpoints=breakpoints)
        return openai_row(question.id, openai_body(question, self.options, dialect, rejected))

    def submit(self, rows: Sequence[dict[str, Any]], tag: str) -> str:
        content = "".join(json.dumps(row) + "\n" for row in rows).encode()
        with explained(self, "new batch"):
            file = self._client.files.create(file=("requests.jsonl", content), purpose="batch")
            batch = self._client.with_options(max_retries=0).batches.create(
                input_file_id=text_field(file, "id"),
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"audit": tag},
            )
            return text_field(batch, "id")

    def find(self, submission: Submission) -> list[str]:
        with explained(self, "batch"):
            recent = listed_since(submission, self._client.batches.list(limit=100), lambda batch: batch.created_at)
            return [batch.id for batch in recent if (batch.metadata or {}).get("audit") == submission.tag]

    def collect(self, batch: str) -> list[dict[str, Any]] | None:
        with explained(self, "batch"):
            state = self._client.batches.retrieve(batch)
            if text_field(state, "status") not in ("completed", "failed", "expired", "cancelled"):
                return None
            files = [file for file in (state.output_file_id, state.error_file_id) if file]
            # A batch that expired or was cancelled can still have rows, and they are paid for.
            if not files and state.errors and state.errors.data:
                raise CallFailed(f"the batch failed: {redacted(str(state.errors.data[0].message))}")
            return [row for file in files for row in result_rows(self._client.files.content(file).text)]
