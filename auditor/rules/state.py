"""The database as a task's calls leave it. A lookup costs no more for a larger table or after more calls."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeAlias

from auditor.benchmark.values import Steps, dig, replaced
from auditor.rules.expression import MISFIT


@dataclass(frozen=True, slots=True)
class _Set:
    value: Any


_Layer: TypeAlias = "_Set | dict[str | int, _Layer]"
"""What the calls did to a place: they set it, or by each step changed something inside it."""


@dataclass(frozen=True, eq=False)
class State:
    """The database with the calls' changes laid over it; no table is copied."""

    database: dict[str, Any]
    layer: _Layer = field(default_factory=dict)
    last_changes: Sequence[tuple[Steps, Any]] = ()
    history_before: bytes = b""

    @cached_property
    def history(self) -> bytes:
        """A hash of the changes, equal for states that the same changes led to."""
        if not self.last_changes:
            return b""
        return blake2b(self.history_before + repr(self.last_changes).encode(), digest_size=16).digest()

    def after(self, changes: Sequence[tuple[Steps, Any]]) -> "State":
        if not changes:
            return self
        layer = self.layer
        for path, value in changes:
            layer = _with_change(layer, path, value)
        return State(self.database, layer, changes, self.history)

    def get(self, *path: Any) -> Any:
        return _laid_over(*self._at(self.place(path)))

    def size(self, *path: Any) -> int:
        """As CEL's `size` of what `get` gives, without building it."""
        value, inside = self._at(self.place(path))
        if isinstance(value, list):
            return len(value)
        if isinstance(value, dict) or inside:
            table = value if isinstance(value, dict) else {}
            return len(table) + sum(step not in table for step in inside)
        if isinstance(value, str):
            return len(value.encode())
        raise TypeError(MISFIT)

    def place(self, path: Steps) -> Steps:
        return _resolved(path, self._container)

    def can_set(self, path: Steps) -> bool:
        """Tables are made on the way to a place, but a list is not extended."""
        for at, step in enumerate(path):
            parent = self._container(path[:at])
            if isinstance(parent, list) and not (isinstance(step, int) and 0 <= step < len(parent)):
                return False
        return True

    def _container(self, path: Steps) -> Any:
        """The value at `path` without the changes inside it. They leave its shape alone, and would cost a copy."""
        return self._at(path)[0]

    def _at(self, path: Steps) -> tuple[Any, dict[str | int, _Layer]]:
        """The value that was last put at `path`, and what has changed inside it since."""
        layer, depth = self.layer, 0
        for step in path:
            if isinstance(layer, _Set):
                break
            if step not in layer:
                return dig(self.database, path), {}
            layer, depth = layer[step], depth + 1
        if isinstance(layer, _Set):
            return dig(layer.value, path[depth:]), {}
        return dig(self.database, path), layer


def _with_change(layer: _Layer, path: Steps, value: Any) -> _Layer:
    if not path:
        return _Set(value)
    if not isinstance(layer, _Set):
        return layer | {path[0]: _with_change(layer.get(path[0], {}), path[1:], value)}
    # Another change of the same call may have shortened a list on the way.
    with suppress(IndexError):
        return _Set(replaced(layer.value, path, value))
    return layer


def _laid_over(value: Any, layer: _Layer) -> Any:
    if isinstance(layer, _Set):
        return layer.value
    if not layer:
        return value
    if isinstance(value, list):
        return [_laid_over(entry, layer.get(position, {})) for position, entry in enumerate(value)]
    table = value if isinstance(value, dict) else {}
    return table | {step: _laid_over(table.get(step), inner) for step, inner in layer.items()}


def _resolved(path: Steps, look_up: Callable[[Steps], Any]) -> Steps:
    """`path` with each number as its parent needs it: a list takes a position, and a table's keys are text."""
    for at, step in enumerate(path):
        if type(step) is int or (type(step) is str and step.isdecimal()):
            wanted = int if isinstance(look_up(path[:at]), list) else str
            if type(step) is not wanted:
                path = (*path[:at], wanted(step), *path[at + 1 :])
    return path
