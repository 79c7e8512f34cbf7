"""The one client behind every feature that asks a model."""

import json
import os
import sys
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from auditor.benchmark.values import count, digest
from auditor.errors import AuditError
from auditor.files import cache_dir, write_file
from auditor.llm.cache import Cache
from auditor.llm.chat import Conversation, Question, Result
from auditor.llm.conversations import hold_all
from auditor.llm.cost import Budget, Tally, estimate, price
from auditor.llm.exchange import read_answers
from auditor.llm.options import ModelOptions
from auditor.llm.request import Answer, Failure, Request
from auditor.llm.wire import Tokens, openai_row, provider_of

if TYPE_CHECKING:
    from auditor.llm.vendor import Vendor

OFFLINE = "offline/model"


class Client:
    """Answers come from the given files, then the cache, then a vendor. Use it in a `with` block."""

    def __init__(self, options: ModelOptions | None = None) -> None:
        self.options = options = options or ModelOptions()
        if options.batch and options.export_requests:
            raise AuditError("Choose one of --batch and --export-requests.")
        if options.base_url and not _is_url(options.base_url):
            raise AuditError("--base-url must be an http or https URL, such as http://localhost:8000/v1.")
        if options.export_requests and Path(options.export_requests).resolve() in [
            Path(file).resolve() for file in options.answers
        ]:
            raise AuditError("--export-requests would overwrite a file given with --answers.")
        self.budget = Budget(options.max_cost)
        self.unanswered: dict[str, Question] = {}
        self._given = read_answers(options.answers)
        self._used: set[str] = set()
        self._rejected: dict[str, tuple[str, str]] = {}
        self._failed: dict[str, Failure] = {}
        self._collected: dict[str, dict[str, str | Failure]] = {}
        self._vendors: dict[str, Vendor] = {}

    def models(self, names: Sequence[str]) -> list[str]:
        """The models that `--judge` names, checked. Files with no named vendor go under `offline/`."""
        options = self.options
        models = [name for name in dict.fromkeys(names) if name != "local"]
        if not names and (options.export_requests or options.answers):
            models = [OFFLINE]
        if not models and (options.batch or options.dry_run or options.base_url):
            raise AuditError("Name a model with --judge PROVIDER/MODEL.")
        for model in models:
            provider, _, name = model.partition("/")
            if not name or not (provider in ("openai", "anthropic", "offline") or options.url_of(model)):
                raise AuditError(
                    f"'{model}' is no judge. Write openai/MODEL, anthropic/MODEL or offline/NAME; "
                    "for another server, openai/MODEL with --base-url."
                )
            if options.max_cost is not None and provider != "offline" and price(model, Tokens(1, 1)) is None:
                raise AuditError(f"The price of {model} is unknown, so --max-cost cannot be kept. Leave it out.")
        return models

    def ask(self, requests: Sequence[Request[Answer]]) -> list[Answer | Failure]:
        """One result for each request, all to the same model. Equal requests are asked once."""
        distinct = {request.id: request for request in requests}
        imported: list[tuple[str, str]] = []
        results = {key: self._known(request, imported) for key, request in distinct.items()}
        if imported:
            self._cache.put(imported)
        missing = [distinct[key] for key, result in results.items() if result is None]
        if missing:
            results |= self._obtain(missing)
        self._failed |= {key: result for key, result in results.items() if isinstance(result, Failure)}
        return [results[request.id] or Failure("no answer") for request in requests]

    def converse(self, conversations: Iterable[Conversation[Result]], label: str = "conversations") -> list[Result]:
        """Each conversation's result, in order. Give a list of generators, and the progress bar knows its total.

        Up to `concurrency` are under way at once, each in a thread, and the next starts when one ends. With request
        files, batches or a dry run, the first request without an answer is sent a pending `Failure`: return then,
        and the next run gets further. An exception in one conversation closes them all and is raised here.
        """

        def answer(question: Question) -> Any:
            imported: list[tuple[str, str]] = []
            known = self._known(question, imported)
            if imported:
                self._cache.put(imported)
            if known is None:
                self.unanswered[question.id] = question
            return known or self._not_answered(question.id)

        self._cache.get("")
        return hold_all(conversations, answer, lambda: None, self.options.concurrency, threading.Event())

    def _known(self, request: Question, imported: list[tuple[str, str]]) -> Any:
        self._used.add(request.id)
        given = self._given.get(request.id, [])
        for text in (*reversed(given), self._cache.get(request.id)):
            if isinstance(text, str):
                answer = request.parse(text)
                if not isinstance(answer, Failure):
                    imported += [(request.id, text)] if text in given else []
                    return answer
                self._rejected.setdefault(request.id, (text, answer.reason))
        return self._failed.get(request.id)

    def _obtain(self, requests: list[Request[Answer]]) -> dict[str, Answer | Failure]:
        options, model = self.options, requests[0].model
        if options.dry_run or options.export_requests or options.answers or provider_of(model) == "offline":
            self.unanswered |= {request.id: request for request in requests}
            return {request.id: self._not_answered(request.id) for request in requests}
        from auditor.llm import batch, live

        vendor = self._vendor(model)
        # Open batches are collected even without --batch, so that nothing is paid for twice.
        if model not in self._collected:
            self._collected[model] = batch.collect(vendor, self._cache, self.budget)
        outcomes = self._collected[model]
        results: dict[str, Answer | Failure] = {}
        for request in requests:
            if (outcome := outcomes.get(request.id)) is not None:
                results[request.id] = outcome if isinstance(outcome, Failure) else request.parse(outcome)
                if options.batch and isinstance(outcome, Failure) and outcome.pending:
                    # Otherwise each look at a running batch would submit another budget's worth.
                    self.budget.hold(request, batch=True)
        if fresh := [request for request in requests if request.id not in results]:
            if options.batch:
                results |= batch.submit(vendor, fresh, self._rejected, self._cache, self.budget)
            else:
                results |= live.ask_live(vendor, fresh, self._cache, self.budget)
        return results

    def _not_answered(self, key: str) -> Failure:
        failures = [answer.reason for answer in self._given.get(key, ()) if isinstance(answer, Failure)]
        if key in self._rejected or failures:
            return Failure(self._rejected[key][1] if key in self._rejected else failures[-1], pending=True)
        how = "give --answers" if self.options.export_requests else "use --export-requests, then --answers"
        return Failure(f"not answered yet; {how}", pending=True)

    def _vendor(self, model: str) -> "Vendor":
        if model not in self._vendors:
            if provider_of(model) == "anthropic":
                from auditor.llm.anthropic_vendor import AnthropicVendor

                self._vendors[model] = AnthropicVendor(model, self.options)
            else:
                from auditor.llm.openai_vendor import OpenAIVendor

                self._vendors[model] = OpenAIVendor(model, self.options)
        return self._vendors[model]

    @cached_property
    def _cache(self) -> Cache:
        urls = [self.options.base_url or os.environ.get(f"{v}_BASE_URL", "") for v in ("OPENAI", "ANTHROPIC")]
        return Cache(cache_dir() / "answers.sqlite", digest([u.rstrip("/") for u in urls]) if any(urls) else "")

    def estimate(self) -> Tally:
        """What the unanswered requests would cost."""
        return estimate(list(self.unanswered.values()), self.options.batch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if "_cache" in vars(self):
            self._cache.close()
        if self.budget.spent.calls:
            print(f"Models: {self.budget.spent}.", file=sys.stderr)
        if error or self.options.dry_run:
            return
        if self.unanswered and (unused := len(self._given.keys() - self._used)):
            print(
                f"{count(unused, 'answer')} match no request. They were exported for another --judge, "
                "other options or other tasks.",
                file=sys.stderr,
            )
        if file := self.options.export_requests:
            limit = self.options.max_output_tokens
            rows = (
                openai_row(self.unanswered[k], limit, rejected=self._rejected.get(k)) for k in sorted(self.unanswered)
            )
            write_file(Path(file), "".join(json.dumps(row) + "\n" for row in rows))
            if self.unanswered:
                waiting = count(len(self.unanswered), "request")
                print(f"Wrote {waiting} to {file}. Run again with --answers and the results.", file=sys.stderr)


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
