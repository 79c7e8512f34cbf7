"""What the two SDKs have in common: one structured call, and what their errors mean."""

import json
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Literal

import instructor
from instructor.core import InstructorRetryException

from auditor.errors import AuditError
from auditor.llm.chat import Chat, Question
from auditor.llm.cost import tokens_in
from auditor.llm.exchange import rows_in
from auditor.llm.keys import keep_secret, key_in, redacted
from auditor.llm.options import ModelOptions
from auditor.llm.request import Answer, Failure, Request, Tokens
from auditor.llm.wire import EMPTY, NOT_THE_API, read_body

# One more try after invalid output. It multiplies with the SDK's own retries of failed calls.
_REASKS = 1
_TOO_LONG = re.compile(r"context.{0,20}(length|size|window)|too long|too many tokens|maximum.{0,20}tokens", re.I)
_NO_MODEL = re.compile(r"model.{0,80}(not found|not exist|unknown|invalid)|(unknown|invalid) model", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.I)

# Each failure is reported once, with its task, and without the key that the library's log could show.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


class CallFailed(Exception):
    """A call that gave no answer. An `outage` says something about the server, not about this request."""

    def __init__(self, reason: str, outage: bool = False) -> None:
        super().__init__(reason)
        self.outage = outage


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


def _estimated(parameters: dict[str, Any], text: str | Failure) -> Tokens:
    """For a server that reports no usage, whose calls would otherwise look free and never reach the budget."""
    return Tokens(tokens_in(json.dumps(parameters, default=str)), tokens_in(text) if isinstance(text, str) else 0)


class Vendor(ABC):
    key_variable: ClassVar[str]
    batch_size: ClassVar[int]
    sdk: Any
    provider: ClassVar[instructor.Provider]

    def __init__(self, model: str, options: ModelOptions) -> None:
        self.model = model
        self.options = options
        self.url = options.url_of(model)
        self._variable = options.servers[model].key_variable if model in options.servers else self.key_variable
        self._key = key_in(self._variable) if self._variable else ""
        keep_secret(self._key)
        if not self._key and not self.url:
            raise AuditError(
                f"{model} needs an API key: set {self._variable}. "
                "Without one, use --base-url for your own server, or --export-requests."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise AuditError(f"{self._variable} holds characters that no API key has. Set it again.")
        self.client_settings: dict[str, Any] = {
            "api_key": self._key or "none",
            "base_url": self.url,
            "timeout": options.timeout,
            "max_retries": options.retries,
        }

    @abstractmethod
    def parameters(self, request: Request[Any]) -> dict[str, Any]: ...

    @abstractmethod
    def create(self, **parameters: Any) -> Any: ...

    @abstractmethod
    def chat_body(self, chat: Chat) -> dict[str, Any]: ...

    @abstractmethod
    def post(self, body: dict[str, Any]) -> object:
        """The response as plain data. The SDKs' typed methods would walk the whole conversation at every turn."""

    @abstractmethod
    def batch_row(self, request: Question, rejected: tuple[str, str] | None) -> dict[str, Any]: ...

    @abstractmethod
    def submit(self, rows: Sequence[dict[str, Any]]) -> str:
        """Start a batch and return its id."""

    @abstractmethod
    def collect(self, batch: str) -> list[dict[str, Any]] | None:
        """A finished batch's rows, or None while it runs."""

    def reply(self, chat: Chat, on_tokens: Callable[[Tokens], None]) -> str:
        """The next message, as a `WrittenReply`. An empty one is asked for again."""
        body = self.chat_body(chat)
        for _ in range(1 + _REASKS):
            with self.errors():
                reply = read_body(self.post(body), chat=True)
            if reply.tokens:
                on_tokens(reply.tokens if reply.tokens.input else _estimated(body, reply.text))
            if isinstance(reply.text, str):
                return reply.text
            if reply.text.reason != EMPTY:
                raise CallFailed(reply.text.reason, outage=reply.tokens is None)
        raise CallFailed(EMPTY)

    def ask(self, request: Request[Answer], on_tokens: Callable[[Tokens], None]) -> Answer:
        def create(**parameters: Any) -> Any:
            with self.errors():
                response = self.create(**parameters)
            reply = read_body(response.model_dump(warnings=False) if hasattr(response, "model_dump") else None)
            if reply.tokens:
                on_tokens(reply.tokens if reply.tokens.input else _estimated(parameters, reply.text))
            if isinstance(reply.text, Failure):  # instructor would take a refusal for bad JSON and ask again
                raise CallFailed(reply.text.reason, outage=reply.tokens is None)
            last[:] = [reply.text]
            return response

        last: list[str] = []
        structured: Any = instructor.patch(create=create, mode=instructor.Mode.JSON_SCHEMA, provider=self.provider)
        try:
            # No `context=`: with it, instructor would render the benchmark's text as a template.
            answer: Answer = structured(response_model=request.schema, max_retries=_REASKS, **self.parameters(request))
        except InstructorRetryException as error:
            if isinstance(error.__cause__, CallFailed | AuditError):
                raise error.__cause__ from None
            parsed = request.parse(last[0] if last else "")
            if isinstance(parsed, Failure):
                raise CallFailed(redacted(parsed.reason)) from None
            return parsed
        return answer

    @contextmanager
    def errors(self, asking_for: Literal["answer", "new batch", "batch"] = "answer") -> Iterator[None]:
        """Turn an SDK error into a stop with its remedy, or into one failed call. `asking_for` explains a 404."""
        try:
            yield
        except self.sdk.APITimeoutError:
            raise CallFailed(f"no answer within {self.options.timeout:g} s; raise --timeout", outage=True) from None
        except self.sdk.APIConnectionError:
            raise CallFailed("cannot connect to the server; check the network and --base-url", outage=True) from None
        except self.sdk.APIStatusError as error:
            status, body = error.status_code, error.body
            inner = body.get("error", body) if isinstance(body, dict) else body
            detail = redacted(str(inner.get("message", inner) if isinstance(inner, dict) else inner))
            if status in (401, 403) and not self._key:
                remedy = f"set {self._variable}" if self._variable else "name the variable that holds this server's"
                raise AuditError(f"{self.model}: the server wants an API key: {remedy}.") from None
            if status in (401, 403):
                raise AuditError(f"{self.model}: the key was refused ({status}). Check {self._variable}.") from None
            if _NO_CREDIT.search(str(body)):
                raise AuditError(f"{self.model}: the account has no credit left. Add some and run again.") from None
            if status == 413 or (status in (400, 500) and _TOO_LONG.search(detail)):
                raise CallFailed("the request is too long for the model's context") from None
            if status in (404, 405, 501) and asking_for == "new batch":
                raise AuditError(f"{self.model}: the server has no batch service. Leave out --batch.") from None
            if (status == 404 and asking_for == "answer") or (status == 400 and _NO_MODEL.search(detail)):
                remedy = "Check the model's name" + (" and --base-url" if self.url else "")
                raise AuditError(f"{self.model}: the server does not know this model ({detail}). {remedy}.") from None
            raise CallFailed(f"HTTP {status}: {detail}", outage=status != 404) from None
        except (self.sdk.APIError, ValueError) as error:
            raise CallFailed(f"unreadable response: {redacted(str(error))}", outage=True) from None
