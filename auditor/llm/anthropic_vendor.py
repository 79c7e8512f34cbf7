"""Anthropic's Messages API."""

from collections.abc import Sequence
from typing import Any

import anthropic

from auditor.llm.bodies import Rejected, anthropic_body
from auditor.llm.chat import Question
from auditor.llm.options import ModelOptions
from auditor.llm.refusals import explained
from auditor.llm.vendor import Submission, Vendor, listed_since, result_rows, text_field

_STATES = ("processing", "succeeded", "errored", "canceled", "expired")


class AnthropicVendor(Vendor):
    batch_size = 100_000
    sdk = anthropic

    def __init__(self, model: str, options: ModelOptions) -> None:
        super().__init__(model, options)
        # This SDK adds /v1 itself, where OpenAI's wants it in the URL; accept the URL either way.
        url = self.client_settings["base_url"]
        self.client_settings["base_url"] = url and url.rstrip("/").removesuffix("/v1")
        self._client = anthropic.Anthropic(**self.client_settings)

    def body(self, question: Question, rejected: Rejected = None) -> dict[str, Any]:
        return anthropic_body(question, self.options, rejected)

    def post(self, body: dict[str, Any]) -> object:
        return self._client.post("/v1/messages", body=body, cast_to=object)

    def adapt(self, refusal: str) -> None:
        """This API has no dialects."""

    def batch_row(self, question: Question, rejected: Rejected) -> dict[str, Any]:
        return {"custom_id": question.id, "params": self.body(question, rejected)}

    def submit(self, rows: Sequence[Any], tag: str) -> str:
        with explained(self, "new batch"):
            return text_field(self._client.with_options(max_retries=0).messages.batches.create(requests=rows), "id")

    def find(self, submission: Submission) -> list[str]:
        """These batches carry no tag. One taken by mistake does no harm, since its rows answer other ids."""
        with explained(self, "batch"):
            listed = self._client.messages.batches.list(limit=100)
            return [
                batch.id
                for batch in listed_since(submission, listed, lambda batch: batch.created_at.timestamp())
                if sum(getattr(batch.request_counts, state) for state in _STATES) == submission.size
            ]

    def collect(self, batch: str) -> list[dict[str, Any]] | None:
        with explained(self, "batch"):
            state = self._client.messages.batches.retrieve(batch)
            if text_field(state, "processing_status") != "ended":
                return None
            # Not `batches.results`: that stream stops at one bad line, and does not retry a lost connection.
            return result_rows(self._client.get(text_field(state, "results_url"), cast_to=str))
