"""A `tools.py` beside the tasks: public functions that take the database first."""

import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from .store import Template, as_json


class OwnTools:
    name = "tools.py"
    is_own = True
    is_coupled = False

    def __init__(self, file: str) -> None:
        sys.path.insert(0, str(Path(file).parent))
        self._file = file
        self._code = compile(Path(file).read_bytes(), file, "exec")
        self._first = self._module()  # a file that cannot be imported stops the audit, not each task

    def _module(self) -> ModuleType:
        """A new module for each environment, so that a counter or a cache in it does not carry over."""
        module = sys.modules["tools"] = ModuleType("tools")
        module.__file__ = self._file
        exec(self._code, vars(module))
        return module

    def describe(self) -> list[dict[str, Any]]:
        functions = ((name, _function(self._first, name)) for name in list(vars(self._first)))
        return [_described(name, function) for name, function in functions if inspect.isroutine(function)]

    def templates(self, databases: list[Any], updates: list[Any]) -> list[Template]:
        data, user_data = json.loads(json.dumps(list(map(merged, databases, (u or {} for u in updates)))))
        return [Template(data), Template(user_data)] if user_data else [Template(data)]

    def start(self, roots: list[Any], wrapped: list[str]) -> "_Live":
        return _Live(self._module(), roots)


class _Live:
    def __init__(self, module: ModuleType, roots: list[Any]) -> None:
        self._module, self._roots = module, roots

    def find(self, call: dict[str, Any], is_tool: bool) -> Callable[..., Any] | None:
        function = _function(self._module, call["name"])
        if function is None:
            return None
        sys.modules["tools"] = self._module
        database = self._roots[-1 if call["side"] == "user" else 0]
        return lambda **arguments: function(database, **arguments)

    def text(self, result: Any) -> str:
        return result if isinstance(result, str) else as_json(result)

    def sync(self) -> None:
        pass

    def digest(self) -> str | None:
        return None


def _function(module: ModuleType, name: str) -> Any:
    function = None if name.startswith("_") else getattr(module, name, None)
    # What the module merely imports is not a tool, unless it says so.
    is_own = getattr(function, "__module__", None) == "tools" or name in getattr(module, "__all__", ())
    return function if callable(function) and is_own else None


def _described(name: str, function: Callable[..., Any]) -> dict[str, Any]:
    parameters = list(inspect.signature(function).parameters.values())[1:]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    schema = {
        "type": "object",
        "properties": {p.name: {} if p.default is p.empty else {"default": p.default} for p in named},
        "required": [p.name for p in named if p.default is p.empty],
        "additionalProperties": any(p.kind is p.VAR_KEYWORD for p in parameters),
    }
    marks = {"writes": None, "hidden": False, "side": "assistant", "repeated": True}
    return {"name": name, "description": inspect.getdoc(function) or "", "schema": schema, **marks}


def merged(base: Any, update: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    return base | {key: merged(base.get(key), value) for key, value in update.items()}
