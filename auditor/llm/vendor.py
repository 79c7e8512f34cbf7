"""What the two SDKs have in common: one question, asked until it has a usable answer."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, ClassVar

from auditor.errors import AuditError
from auditor.llm.bill import Bill
from auditor.llm.bodies import Rejected
from auditor.llm.chat import Chat, Question
from auditor.llm.connection import client_settings
from auditor.llm.cost import tokens_in
from auditor.llm.exchange import rows_in
from auditor.llm.keys import VARIABLES, key_in, redacted
from auditor.llm.options import ModelOptions
from auditor.llm.refusals import CallFailed, explained
from auditor.llm.request import Failure, Tokens
from auditor.llm.window import Window
from auditor.llm.wire import EMPTY, NOT_THE_API, OFF_SCHEMA, Reply, read_body

# One more try after invalid output. It multiplies with the SDK's own retries of failed calls.
_REASKS = 1
# How far, in seconds, our clock may be ahead of the server's.
_CLOCK_SLACK = 600


@dataclass(frozen=True)
class Submission:
    """Enough to find a batch whose id never arrived."""

    tag: str
    size: int
    time: float


def listed_since(submission: Submission, page: Any, time_of: Callable[[Any], float]) -> Iterator[Any]:
    """The batches that are new enough to be this one. The services list the newest first."""
    if not isinstance(getattr(page, "data", None), list):
        raise CallFailed(NOT_THE_API, outage=True)
    return takewhile(lambda batch: time_of(batch) >= submission.time - _CLOCK_SLACK, page)


def text_field(response: object, name: str) -> str:
    """The SDKs pass on whatever comes with status 200, such as a proxy's sign-in page."""
    value = getattr(response, name, None)
    if not isinstance(value, str):
        raise CallFailed(NOT_THE_API, outage=True)
    return value


def result_rows(text: str) -> list[dict[str, Any]]:
    """A file with no row at all is not the batch's results, which are then still to be fetched."""
    rows = [row for _, row in rows_in(text) if row]
    if text.strip() and not rows:
        raise CallFailed(NOT_THE_API, outage=True)
    return rows


def _estimated(body: dict[str, Any], text: str | Failure) -> Tokens:
    """For a server that reports no usage, whose calls would otherwise look free and never reach the budget."""
    return Tokens(tokens_in(json.dumps(body)), tokens_in(text) if isinstance(text, str) else 0)


class Vendor(ABC):
    batch_size: ClassVar[int]
    sdk: Any

    def __init__(self, model: str, options: ModelOptions) -> None:
        self.model = model
        self.options = options
        name, server = self.sdk.__name__, options.servers.get(model)
        self.url = options.url_of(model) or os.environ.get(f"{name.upper()}_BASE_URL")
        self.key_variable = server.key_variable if server else VARIABLES[name]
        self.key = key_in(self.key_variable) if self.key_variable else ""
        if not self.key and not options.url_of(model):
            raise AuditError(
                f"{model} needs an API key: set {self.key_variable}. "
                "Without one, use --base-url for your own server, or --export-requests."
            )
        if not (self.key.isascii() and self.key.isprintable()):
            raise AuditError(f"{self.key_variable} holds characters that no API key has. Set it again.")
        self.client_settings = client_settings(self.sdk, model, self.url, self.key, options)
        self._window = Window()

    @abstractmethod
    def body(self, question: Question, rejected: Rejected = None) -> dict[str, Any]: ...

    @abstractmethod
    def post(self, body: dict[str, Any]) -> object:
        """The response as plain data. The SDKs' typed methods would walk the whole conversation at every turn."""

    @abstractmethod
    def adapt(self, refusal: str) -> None:
        """Leave out of later bodies what the server objects to, if that can be spared."""

    @abstractmethod
    def batch_row(self, question: Question, rejected: Rejected) -> dict[str, Any]: ...

    @abstractmethod
    def submit(self, rows: Sequence[dict[str, Any]], tag: str) -> str:
        """Start a batch and return its id. It is never retried, since each try could start one."""

    @abstractmethod
    def find(self, submission: Submission) -> list[str]:
        """The ids of the batches that may be this one."""

    @abstractmethod
    def collect(self, batch: str) -> list[dict[str, Any]] | None:
        """A finished batch's rows, or None while it runs."""

    def ask(self, question: Question, bill: Bill) -> str:
        """Text that the question can parse. What is invalid is asked for again, and so is an empty turn."""
        rejected: Rejected = None
        for _ in range(1 + _REASKS):
            reply = self._whole_reply(question, rejected, bill)
            if isinstance(reply.text, Failure):
                reason = reply.text.reason
                if reason != OFF_SCHEMA and not (reason == EMPTY and isinstance(question, Chat)):
                    raise CallFailed(reason, outage=reply.tokens is None)
            elif isinstance(parsed := question.parse(reply.text), Failure):
                reason = redacted(parsed.reason)
                rejected = reply.text, reason
            else:
                return reply.text
        raise CallFailed(reason)

    def _whole_reply(self, question: Question, rejected: Rejected, bill: Bill) -> Reply:
        def send(body: dict[str, Any]) -> Reply:
            with bill.calling(), explained(self):
                reply = read_body(self.post(body), chat=isinstance(question, Chat))
            if reply.tokens:
                bill.add(reply.tokens if reply.tokens.input else _estimated(body, reply.text))
            return reply

        body = self.body(question, rejected)
        try:
            reply = send(body)
        except CallFailed as error:
            if error.status in (400, 422):
                self.adapt(str(error))
            if self.body(question, rejected) == body:
                raise
            return self._whole_reply(question, rejected, bill)
        if self.url:  # the vendors themselves refuse what is too long
            self._window.check(body, reply, send)
        return reply
