"""The benchmark's tools in a worker process. A crash or a hang costs one environment, and the others carry on."""

import hashlib
import itertools
import json
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from auditor.benchmark import Action, Benchmark, Task, Tool
from auditor.benchmark.environment import CannotStart, Change, Lost, Rehearsal, Reply, State
from auditor.errors import AuditError, check_amount
from auditor.replay.process import Worker
from auditor.sources.formats import package_of, require_runnable
from auditor.sources.tau_grade import earlier_calls

_START_SECONDS = 120
_REMEDY = (
    "Give --replay the Python, 3.10 or later, in which the benchmark is installed, such as .venv/bin/python. "
    "It needs a tools.py beside the tasks that it can import, or a τ package that has their domain."
)

Job = dict[str, Any]


class Session:
    """A `Toolbox`, for as long as it is entered. Threads may share it."""

    def __init__(self, python: str | Path, benchmark: Benchmark, seconds: float) -> None:
        check_amount("--replay-timeout", seconds)
        require_runnable(benchmark)
        package = package_of(benchmark)
        self._remedy = f"In --replay PYTHON, {package.advice}" if package else _REMEDY
        found = shutil.which(Path(python).expanduser())
        if found is None:
            raise AuditError(f"Cannot replay with '{python}': there is no such program. {self._remedy}")
        # Not resolved: a virtual environment's python is a link, and works only under its own name.
        self._python = Path(found).absolute()
        self._load, self._seconds = _load_job(benchmark), seconds
        self._worker: Worker | None = None
        self._lock, self._numbers = threading.Lock(), itertools.count()
        self._closed: list[int] = []
        self._rehearsals: dict[int, tuple[Task, Rehearsal | Exception]] = {}

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        try:
            self._take(self._start())
        except BaseException as error:  # the worker is in a session of its own, so Ctrl-C does not reach it
            self.__exit__()
            if isinstance(error, Lost):
                raise AuditError(f"Cannot replay with {self._python}: {error}. {self._remedy}") from None
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self._scratch.cleanup()

    def _start(self) -> Any:
        self._worker = Worker(self._python, Path(self._scratch.name))
        try:
            return self._worker.ask(self._load, _START_SECONDS)
        except Lost:
            self._worker.stop()
            raise

    def _take(self, loaded: Mapping[str, Any]) -> None:
        self.name: str = loaded["name"]
        self.is_own: bool = loaded["is_own"]
        self._is_coupled: bool = loaded["is_coupled"]
        self._repeated = {tool["name"] for tool in loaded["tools"] if tool["repeated"]}
        self.tools: Mapping[str, Tool] = _tools(loaded["tools"], "assistant")
        self.user_tools: Mapping[str, Tool] = _tools(loaded["tools"], "user")

    def is_repeated(self, action: Action) -> bool:
        return (action.wrapper or action).name in self._repeated

    def lacks_wrapped(self, action: Action) -> bool:
        """Whether a call wraps a tool that does not exist. In a tools.py only the wrapper knows where it looks."""
        is_known = action.name in self.tools or action.name in self.user_tools
        return action.wrapper is not None and not is_known and not self._load["tools_file"]

    @contextmanager
    def open(self, task: Task) -> Iterator["_Environment"]:
        environment = _Environment(self, task, next(self._numbers))
        try:
            yield environment
        finally:
            with self._lock:
                self._closed.append(environment.number)  # the next job takes it along

    def rehearsal(self, task: Task) -> Rehearsal:
        if id(task) not in self._rehearsals:
            try:
                self._rehearsals[id(task)] = task, self._rehearse(task)
            except (CannotStart, Lost) as error:
                self._rehearsals[id(task)] = task, error
        result = self._rehearsals[id(task)][1]
        if isinstance(result, Exception):
            raise result
        return result

    def _rehearse(self, task: Task) -> Rehearsal:
        if task.is_graded_by_turn:
            return self._rehearse_turns(task)
        with self.open(task) as environment:
            replies = environment.run(task.criteria.actions)
            target = state = environment.state()
            assertions = environment.check(task.criteria.assertions)
        if self._is_coupled:  # τ works out its target without letting the user's side follow the agent's
            with self.open(task) as environment:
                environment.run(task.criteria.actions, watched=False, synced=False)
                target = environment.state()
        return Rehearsal(tuple(replies), state, tuple(assertions), target, time.monotonic())

    def _rehearse_turns(self, task: Task) -> Rehearsal:
        replies, states = list[Reply](), list[State]()
        with self.open(task) as environment:
            for turn in task.turns:
                replies += environment.run(turn.calls)
                states.append(environment.state())
        return Rehearsal(tuple(replies), states[-1], (), states[-1], time.monotonic(), tuple(states))

    def records(self, task: Task) -> dict[str, Any]:
        if not self._load["package"]:
            return {}
        with self.open(task) as environment:
            return dict(self.ask(environment, {"do": "start"})["records"])

    def ask(self, environment: "_Environment", job: Job) -> Any:
        """On a worker that has not seen this environment, all that was done in it is done again first."""
        with self._lock:
            if self._worker is None:
                raise Lost("the tools are closed")
            if self._worker.stopped:
                self._start()
            jobs = [job]
            if environment.worker is not self._worker:
                first, *rest = *environment.done, job
                jobs = [first | {"open": self._opening(environment.task)}, *rest]
            for one in jobs:
                closed, self._closed = self._closed, []
                answer = self._worker.ask(one | {"environment": environment.number, "close": closed}, self._seconds)
                if failure := answer.get("cannot_start"):
                    calls = (*environment.task.initial.calls, *self._earlier(environment.task))
                    call = calls[failure["call"]] if "call" in failure else None
                    raise CannotStart(failure["cause"], call, failure.get("missing", False))
            environment.worker = self._worker
            return answer

    def _earlier(self, task: Task) -> list[Action]:
        return list(filter(self.is_repeated, earlier_calls(task)))

    def _opening(self, task: Task) -> Job:
        initial = task.initial
        # τ stops if a call in the earlier messages now gives another result. A tools.py need not word it alike.
        results = [message.get("content") for message in initial.history if message.get("role") == "tool"]
        recorded = iter([] if self._load["tools_file"] else results)
        history = [(call, next(recorded, None)) for call in earlier_calls(task)]
        return {
            "task": task.id,
            "updates": json.dumps([initial.data or None, initial.user_data or None]),
            "setup": list(map(_sent, initial.calls)),
            "history": [_sent(call) | {"recorded": text} for call, text in history if self.is_repeated(call)],
            "wrapped": [action.name for action in task.criteria.actions if action.wrapper],
        }


class _Environment:
    def __init__(self, session: Session, task: Task, number: int) -> None:
        self._session, self.task, self.number = session, task, number
        self.worker: Worker | None = None
        self.done: list[Job] = []

    def call(self, action: Action) -> Reply:
        return self.run([action])[0]

    def run(self, actions: Sequence[Action], *, watched: bool = True, synced: bool = True) -> list[Reply]:
        replies = self._calls("run", actions, watched, synced)
        lacks = self._session.lacks_wrapped
        return [replace(r, missing=True) if lacks(action) else r for action, r in zip(actions, replies, strict=True)]

    def check(self, assertions: Sequence[Action]) -> list[Reply]:
        return self._calls("check", assertions, watched=False, synced=True)

    def state(self) -> State:
        answer = self._session.ask(self, {"do": "state"})
        return State(_changes(answer["changes"]), answer["digest"])

    def _calls(self, do: str, actions: Sequence[Action], watched: bool, synced: bool) -> list[Reply]:
        if not actions:
            return []
        job = {"do": do, "calls": list(map(_sent, actions)), "watched": watched, "synced": synced}
        replies = self._session.ask(self, job)["replies"]
        self.done.append(job)
        return [Reply(**reply | {"changes": _changes(reply["changes"])}) for reply in replies]


def _sent(call: Action) -> Job:
    written = call.wrapper or call
    return {"name": written.name, "arguments": written.arguments, "side": call.requestor}


def _changes(sent: Sequence[Sequence[Any]]) -> tuple[Change, ...]:
    return tuple((tuple(path), old, new) for path, old, new in sent)


def _tools(described: Sequence[Mapping[str, Any]], side: str) -> dict[str, Tool]:
    return {
        tool["name"]: Tool(tool["name"], tool["description"], tool["schema"], tool["writes"], tool["hidden"])
        for tool in described
        if tool["side"] == side
    }


def _load_job(benchmark: Benchmark) -> Job:
    code = benchmark.code.path.resolve() if benchmark.code else None
    file = benchmark.folder / "tasks.json" if benchmark.folder else None
    package = package_of(benchmark)
    return {
        "package": package.worker if package else None,
        "tools_file": str(code) if code and not code.is_dir() else None,
        "domain": str(code) if code and code.is_dir() else None,
        "called": sorted({(a.wrapper or a).name for task in benchmark.tasks for a in task.criteria.actions}),
        "folder_name": benchmark.folder.absolute().name if benchmark.folder else "",
        "tasks_sha256": hashlib.sha256(file.read_bytes()).hexdigest() if file and file.is_file() else None,
        "databases": [benchmark.database, benchmark.user_database],
    }
