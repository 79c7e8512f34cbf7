"""Answers jobs: load the tools, and open, use and close environments on them."""

import importlib
import importlib.util
import json
from functools import lru_cache
from typing import Any

from .live import Live, described
from .own_tools import OwnTools
from .store import Template
from .tau_tools import TauTools


class Server:
    def __init__(self) -> None:
        self._open: dict[int, Any] = {}
        # The shared database, and that of the task in hand.
        self._templates = lru_cache(maxsize=2)(self._build)

    def answer(self, job: dict[str, Any]) -> dict[str, Any]:
        try:
            return self._load(job) if "tools_file" in job else self._work(job)
        except Exception as error:
            return {"problem": str(error) if type(error) is LookupError else described(error)}

    def _load(self, job: dict[str, Any]) -> dict[str, Any]:
        if importlib.util.find_spec("dotenv"):  # releases before 1.2 ignore PYTHON_DOTENV_DISABLED
            vars(importlib.import_module("dotenv"))["load_dotenv"] = lambda *arguments, **named: False
        tools: Any
        if job["package"]:
            tools = importlib.import_module(f".{job['package']}", __package__).Tools()
        else:
            tools = OwnTools(job["tools_file"]) if job["tools_file"] else TauTools(job)
        self._tools = tools
        self._databases = job["databases"]
        return {"name": tools.name, "is_own": tools.is_own, "is_coupled": tools.is_coupled, "tools": tools.describe()}

    def _build(self, updates: str) -> list[Template] | str:
        """A task's databases, or why they do not load."""
        try:
            return list(self._tools.templates(self._databases, json.loads(updates)))
        except Exception as error:
            return described(error)

    def _work(self, job: dict[str, Any]) -> dict[str, Any]:
        for number in job["close"]:
            self._open.pop(number, None)
        if (start := job.get("open")) and (failure := self._start(job["environment"], start)):
            return {"cannot_start": failure}
        live = self._open[job["environment"]]
        if job["do"] == "state":
            return dict(live.state())
        if job["do"] == "start":
            return {"records": live.start}
        replies = []
        for call in job["calls"]:
            replies.append(live.call(call, is_tool=job["do"] == "run", synced=job["synced"]))
            replies[-1]["changes"] = live.changes() if job["watched"] else []
        return {"replies": replies}

    def _start(self, number: int, start: dict[str, Any]) -> dict[str, Any] | None:
        live: Live
        if hasattr(self._tools, "open"):  # these tools hold their state themselves, and have no database
            live = self._tools.open(start)
        elif isinstance(templates := self._templates(start["updates"]), str):
            return {"cause": templates}
        else:
            live = Live(self._tools, templates, start["wrapped"])
        self._open[number] = live
        return live.set_up(start["setup"], start["history"])
