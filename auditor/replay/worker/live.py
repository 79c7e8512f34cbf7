"""One open environment: a task's databases, and the tools at work on them."""

import inspect
import json
import re
from typing import Any

from .store import Change, Store, Template

_REFUSAL = re.compile(r"\s*(error(?![\w-])|failed to )", re.IGNORECASE)
_LONGEST = 500


class Live:
    def __init__(self, tools: Any, templates: list[Template], wrapped: list[str]) -> None:
        self._stores = [Store(template) for template in templates]
        self._tools = tools.start([store.root for store in self._stores], wrapped)
        self._start: list[dict[Any, str]] = [{} for _ in self._stores]

    def set_up(self, calls: list[dict[str, Any]], history: list[dict[str, Any]]) -> dict[str, Any] | None:
        """The first set-up call or earlier call that stops the task from starting, if any."""
        for place, call in enumerate(calls):
            reply = self.call(call, is_tool=False)
            if reply.get("raised"):
                return {"call": place, "cause": reply["error"], "missing": reply.get("missing", False)}
        for place, call in enumerate(history, len(calls)):
            text = self.call(call, is_tool=True)["text"]
            if call["recorded"] is not None and _parsed(text) != _parsed(call["recorded"]):
                return {"call": place, "cause": f"the earlier messages record another result than {text[:_LONGEST]}"}
        self._tools.sync()
        self._start = [store.snapshot() for store in self._stores]
        return None

    def call(self, call: dict[str, Any], is_tool: bool, synced: bool = True) -> dict[str, Any]:
        function = self._tools.find(call, is_tool)
        if function is None:
            cause = f"Tool '{call['name']}' not found."
            return {"text": f"Error: {cause}", "error": cause, "raised": True, "missing": True}
        try:
            result = function(**call["arguments"])
            if inspect.iscoroutine(result):
                import asyncio  # slow to import, and seldom needed

                result = asyncio.run(result)
            if synced:
                self._tools.sync()
            text = self._tools.text(result) if is_tool else ""
        except Exception as error:
            return {"text": f"Error: {error}", "error": described(error), "raised": True}
        return {"text": text, "error": refusal(result), "truth": result if isinstance(result, bool) else None}

    def changes(self) -> list[Change]:
        """Since this was last asked."""
        return _sided([store.changes() for store in self._stores])

    def state(self) -> dict[str, Any]:
        changes = [store.since(start) for store, start in zip(self._stores, self._start, strict=True)]
        return {"changes": _sided(changes), "digest": self._tools.digest()}


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def refusal(result: Any) -> str | None:
    """The error that a tool returned instead of raising it."""
    if isinstance(result, str) and result.lstrip().startswith("{"):
        result = _parsed(result)
    if isinstance(result, dict) and result.get("error"):
        return str(result["error"])[:_LONGEST]
    return " ".join(result.split())[:_LONGEST] if isinstance(result, str) and _REFUSAL.match(result) else None


def _sided(by_store: list[list[Change]]) -> list[Change]:
    """One list, in which the user's side is told apart by a first step."""
    return [(("user's side",) * n + path, old, new) for n, found in enumerate(by_store) for path, old, new in found]


def described(error: Exception) -> str:
    if callable(errors := getattr(error, "errors", None)) and hasattr(error, "error_count"):  # pydantic's is long
        first, *others = errors()
        more = f" (and {len(others)} more)" if others else ""
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}{more}"[:_LONGEST]
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:_LONGEST]
