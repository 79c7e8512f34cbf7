"""The classes of the `bfcl-eval` package, set up and called as its own evaluation does it."""

import hashlib
import importlib
import importlib.util
import inspect
import json
from functools import cache
from types import CodeType
from typing import Any

from .live import described, refusal
from .store import Change, differences

_CONFIG = "bfcl_eval.constants.executable_backend_config"
# BFCL pads the records of the sets with these words in their names, and it takes a set's name from the task's id.
_PADDED_SETS = ("long_context", "composite")
# Its other classes search the web or write to disk.
_CLASSES = (
    "GorillaFileSystem",
    "MathAPI",
    "MessageAPI",
    "TicketAPI",
    "TradingBot",
    "TravelAPI",
    "TwitterAPI",
    "VehicleControlAPI",
)


class Tools:
    name = "bfcl-eval"
    is_own = True
    is_coupled = False

    def __init__(self) -> None:
        self._config = importlib.import_module(_CONFIG)
        self._classes = {name: self._class(name) for name in _CLASSES}  # a missing dependency stops the audit

    def _class(self, name: str) -> Any:
        """From a new module each time: some methods change their own defaults, which would reach the next task."""
        module = self._config.CLASS_FILE_PATH_MAPPING[name]
        namespace: dict[str, Any] = {"__name__": module}
        exec(_code(module), namespace)
        return namespace[name]

    def describe(self) -> list[dict[str, Any]]:
        """Names only. What an agent is told of them is in the benchmark's files."""
        marks: dict[str, Any] = {"description": "", "schema": {}, "writes": None, "hidden": False, "side": "assistant"}
        return [{"name": name, "repeated": True, **marks} for kind in self._classes.values() for name in _methods(kind)]

    def open(self, start: dict[str, Any]) -> "_Live":
        names = [call["name"].partition(".")[0] for call in start["setup"]]
        if unknown := [name for name in names if name not in _CLASSES]:
            raise LookupError(f"{unknown[0]} is none of the classes of BFCL's multi-turn sets")
        is_padded = any(word in start["task"].rpartition("_")[0] for word in _PADDED_SETS)
        return _Live({name: self._class(name)() for name in names}, self._config.STATELESS_CLASSES, is_padded)


@cache
def _code(module: str) -> CodeType:
    spec: Any = importlib.util.find_spec(module)
    code: CodeType = spec.loader.get_code(module)
    return code


def _methods(kind: Any) -> list[str]:
    return [name for name, member in vars(kind).items() if inspect.isfunction(member) and not name.startswith("_")]


class _Live:
    def __init__(self, instances: dict[str, Any], stateless: list[str], is_padded: bool) -> None:
        self._instances, self._stateless, self._is_padded = instances, stateless, is_padded
        self._owners = {method: name for name, one in instances.items() for method in _methods(type(one))}
        self._records: dict[str, Any] = {}
        """By class, its state. A call to one of its methods removes the entry."""

    def set_up(self, calls: list[dict[str, Any]], history: list[dict[str, Any]]) -> dict[str, Any] | None:
        for place, call in enumerate(calls):
            name = call["name"].partition(".")[0]
            try:
                if name not in self._stateless:
                    self._instances[name]._load_scenario(call["arguments"], long_context=self._is_padded)
            except Exception as error:
                return {"call": place, "cause": described(error)}
        self.start = self._seen = self._now()
        return None

    def call(self, call: dict[str, Any], is_tool: bool, synced: bool = True) -> dict[str, Any]:
        name = call["name"]
        if name not in self._owners:
            cause = f"name '{name}' is not defined"
            return {"text": f"Error during execution: {cause}", "error": cause, "raised": True, "missing": True}
        self._records.pop(self._owners[name], None)
        try:
            result = getattr(self._instances[self._owners[name]], name)(**call["arguments"])
        except Exception as error:
            return {"text": f"Error during execution: {error}", "error": described(error), "raised": True}
        # A function that returns a list puts its refusal in one.
        only = result[0] if isinstance(result, list) and len(result) == 1 else result
        return {"text": _text(result), "error": refusal(only)}

    def changes(self) -> list[Change]:
        """Since this was last asked."""
        before, self._seen = self._seen, self._now()
        return _between(before, self._seen)

    def state(self) -> dict[str, Any]:
        now = self._now()
        changed = {name: records for name, records in now.items() if records != self.start[name]}
        digest = hashlib.sha256(_comparable(changed).encode()).hexdigest()
        return {"changes": _between(self.start, now), "digest": digest}

    def _now(self) -> dict[str, Any]:
        for name in self._instances.keys() - self._records.keys():
            self._records[name] = _plain(self._instances[name], ())
        return {name: self._records[name] for name in self._instances}


def _text(result: Any) -> str:
    try:
        return json.dumps(result) if type(result) is dict else str(result)
    except (TypeError, ValueError):
        return str(result)


def _between(before: dict[str, Any], after: dict[str, Any]) -> list[Change]:
    moved = (name for name in after if before[name] != after[name])
    return [change for name in moved for change in differences(before[name], after[name], (name,))]


def _plain(value: Any, around: tuple[int, ...]) -> Any:
    """A copy of what BFCL compares: public attributes, without a folder's link to its parent."""
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in around:  # a folder can be copied into itself
        return "..."
    around = (*around, id(value))
    if isinstance(value, dict):
        return {key: _plain(child, around) for key, child in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(child, around) for child in (sorted(value, key=str) if isinstance(value, set) else value)]
    if not hasattr(value, "__dict__"):
        return str(value)
    public = (name for name in vars(value) if not name.startswith("_") and name != "parent")
    return {name: _plain(getattr(value, name), around) for name in public}


def _comparable(value: Any) -> str:
    """The same text for values that Python calls equal: 1 is 1.0, the order of keys is free, and 1 is not "1"."""
    if isinstance(value, dict):
        return "{" + ",".join(sorted(f"{_comparable(key)}:{_comparable(child)}" for key, child in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_comparable, value)) + "]"
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    return repr(int(value) if is_whole else value)
