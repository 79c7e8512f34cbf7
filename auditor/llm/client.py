"""The one client behind every feature that asks a model."""

import sys
import threading
from collections.abc import Callable, Iterable, Sequence, Sized
from pathlib import Path
from typing import Any, Self

from auditor.benchmark.values import count
from auditor.errors import AuditError
from auditor.llm.admission import Admission
from auditor.llm.chat import Conversation, Message, Question, Result
from auditor.llm.conversations import hold_all
from auditor.llm.cost import Budget, Tally, estimate
from auditor.llm.exchange import custom_id, read_answers, write_requests
from auditor.llm.options import ModelOptions
from auditor.llm.progress import progress
from auditor.llm.request import Answer, Failure, Request, Tokens
from auditor.llm.servers import Servers
from auditor.llm.window import cut_in_file
from auditor.llm.wire import provider_of

_QUEUED = Failure("waiting for a batch; run the same command again to collect it", pending=True)
OFFLINE = "offline/model"


class Client:
    """Answers come from the given files, then the cache, then a vendor. Use it in a `with` block."""

    def __init__(self, options: ModelOptions | None = None) -> None:
        self.options = options = options or ModelOptions()
        if options.batch and options.export_requests:
            raise AuditError("Choose one of --batch and --export-requests.")
        self._servers = Servers(options)
        if options.export_requests and Path(options.export_requests).resolve() in [
            Path(file).resolve() for file in options.answers
        ]:
            raise AuditError("--export-requests would overwrite a file given with --answers.")
        self.budget = Budget(options.max_cost, options.prices)
        self.unanswered: dict[str, Question] = {}
        self._given = read_answers(options.answers)
        self._used: set[str] = set()
        self._rejected: dict[str, tuple[str, str]] = {}
        self._failed: dict[str, Failure] = {}
        self._collected: dict[str, dict[str, str | Failure]] = {}
        self._collecting = threading.Lock()
        self._conversing: set[str] = set()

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
                    f"'{model}' names no known model provider. Write openai/MODEL, anthropic/MODEL or offline/NAME; "
                    "for another server, openai/MODEL with --base-url. `audit list` shows the plug-ins' judges."
                )
            if options.seed is not None and provider == "anthropic":
                raise AuditError(f"{model} takes no seed. Leave out --model-seed.")
            is_limited = options.max_cost is not None and provider != "offline"
            if is_limited and self.budget.price(model, Tokens(1, 1)) is None:
                raise AuditError(
                    f"The price of {model} is unknown, so --max-cost cannot be kept. "
                    f"Give it with --price {model}=INPUT,OUTPUT, in dollars for a million tokens."
                )
        return models

    def ask(self, requests: Sequence[Request[Answer]]) -> list[Answer | Failure]:
        """One result for each request, all to the same model. Equal requests are asked once."""
        distinct = {request.id: request for request in requests}
        imported: list[tuple[str, str]] = []
        results = {key: self._known(request, imported) for key, request in distinct.items()}
        if imported:
            self._servers.cache(requests[0].model).put(imported)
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
        stop, admission = threading.Event(), Admission(self.budget)
        callers: dict[str, Callable[[Question], Any]] = {}
        queued: dict[str, Question] = {}

        def obtain(question: Question) -> Any:
            model = question.model
            if self._is_offline(model):
                self.unanswered[question.id] = question
                return self._not_answered(question)
            if (collected := self._from_batch(question)) is not None:
                return collected
            if self.options.batch:
                queued[question.id] = question
                return _QUEUED
            from auditor.llm.live import Caller

            caller = Caller(self._servers.vendor(model), self._servers.cache(model), self.budget, stop)
            admission.enter(question)
            return callers.setdefault(model, caller)(question)

        def answer(question: Question) -> Any:
            reply = self._recall(question) or obtain(question)
            if isinstance(reply, Message):
                admission.count(reply.cost or 0)
            advance(0)
            return reply

        def on_end() -> None:
            admission.leave()
            advance(1)

        total = len(conversations) if isinstance(conversations, Sized) else None
        threads = min(self.options.concurrency, total or self.options.concurrency)
        with progress(label, total, self.budget) as advance:
            results = hold_all(conversations, answer, on_end, threads, stop)
        self._submit_turns(list(queued.values()))
        return results

    def _recall(self, question: Question) -> Any:
        if question.model not in self._conversing:
            self.models([question.model])
            self._conversing.add(question.model)
        imported: list[tuple[str, str]] = []
        known = self._known(question, imported)
        if imported:
            self._servers.cache(question.model).put(imported)
        return known

    def _submit_turns(self, turns: list[Question]) -> None:
        """Their conversations were told to wait, so a turn that is not on its way has to be reported here."""
        for model in sorted({turn.model for turn in turns}):
            self._failed |= self._submit([turn for turn in turns if turn.model == model])
        if refused := [failure for turn in turns if not (failure := self._failed[turn.id]).pending]:
            if len(refused) == len(turns):
                raise AuditError(f"No request was submitted ({refused[0].reason}).")
            print(f"Not submitted: {count(len(refused), 'request')} ({refused[0].reason}).", file=sys.stderr)

    def _given_for(self, request: Question) -> list[str | Failure]:
        self._used.add(key := custom_id(request.id, self.options))
        replies = self._given.get(key, ())
        return [Failure(cut) if (cut := cut_in_file(request, reply)) else reply.text for reply in replies]

    def _known(self, request: Question, imported: list[tuple[str, str]]) -> Any:
        given = self._given_for(request)
        for text in (*reversed(given), self._servers.cache(request.model).get(request.id)):
            if isinstance(text, str):
                answer = request.parse(text)
                if not isinstance(answer, Failure):
                    imported += [(request.id, text)] if text in given else []
                    return answer
                self._rejected.setdefault(request.id, (text, answer.reason))
        return self._failed.get(request.id)

    def _is_offline(self, model: str) -> bool:
        options = self.options
        return bool(options.dry_run or options.export_requests or options.answers or provider_of(model) == "offline")

    def _obtain(self, requests: list[Request[Answer]]) -> dict[str, Answer | Failure]:
        model = requests[0].model
        if self._is_offline(model):
            self.unanswered |= {request.id: request for request in requests}
            return {request.id: self._not_answered(request) for request in requests}
        from auditor.llm.live import ask_live

        results = {request.id: result for request in requests if (result := self._from_batch(request)) is not None}
        if fresh := [request for request in requests if request.id not in results]:
            if self.options.batch:
                results |= self._submit(fresh)
            else:
                results |= ask_live(self._servers.vendor(model), fresh, self._servers.cache(model), self.budget)
        return results

    def _from_batch(self, request: Question) -> Any:
        """Open batches are collected even without --batch, so that nothing is paid for twice."""
        model = request.model
        with self._collecting:
            if model not in self._collected:
                from auditor.llm.batch import collect

                self._collected[model] = collect(self._servers.vendor(model), self._servers.cache(model), self.budget)
        outcome = self._collected[model].get(request.id)
        if self.options.batch and isinstance(outcome, Failure) and outcome.pending:
            # Otherwise each look at a running batch would submit another budget's worth.
            self.budget.hold(request, batch=True)
        return request.parse(outcome) if isinstance(outcome, str) else outcome

    def _submit(self, requests: Sequence[Question]) -> dict[str, Failure]:
        from auditor.llm.batch import submit

        model = requests[0].model
        return submit(self._servers.vendor(model), requests, self._rejected, self._servers.cache(model), self.budget)

    def _not_answered(self, request: Question) -> Failure:
        key = request.id
        failures = [answer.reason for answer in self._given_for(request) if isinstance(answer, Failure)]
        if key in self._rejected or failures:
            return Failure(self._rejected[key][1] if key in self._rejected else failures[-1], pending=True)
        how = "give --answers" if self.options.export_requests else "use --export-requests, then --answers"
        return Failure(f"not answered yet; {how}", pending=True)

    def estimate(self) -> Tally:
        """What the unanswered requests would cost."""
        return estimate(list(self.unanswered.values()), self.options.batch, self.options.prices)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._servers.close()
        self.budget.close()
        if self.budget.spent.calls:
            print(f"Models: {self.budget.spent}.", file=sys.stderr)
        if lost := self.budget.unconfirmed:
            print(f"That includes an estimate for {count(lost, 'call')} whose reply never came.", file=sys.stderr)
        if error or self.options.dry_run:
            return
        if self.unanswered and (unused := len(self._given.keys() - self._used)):
            print(
                f"{count(unused, 'answer')} match no request. They were exported for another --judge, "
                "other options or other tasks.",
                file=sys.stderr,
            )
        if self.options.export_requests:
            write_requests(self.options, self.unanswered, self._rejected, self._conversing)
