"""Walking, comparing and printing JSON-like values."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

Steps = tuple[str | int, ...]

_CONTAINERS = (dict, list)
_ENCODER = json.JSONEncoder(sort_keys=True)


def leaves(value: Any, path: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """Every scalar under `value`, with its path."""
    if not isinstance(value, _CONTAINERS):
        return iter([(path, value)])
    found: list[tuple[Steps, Any]] = []
    _collect(value, path, found)
    return iter(found)


def _collect(node: Any, path: Steps, found: list[tuple[Steps, Any]]) -> None:
    for step, child in node.items() if isinstance(node, dict) else enumerate(node):
        if type(child) is not str and isinstance(child, _CONTAINERS):
            _collect(child, path + (step,), found)  # noqa: RUF005 (unpacking takes twice as long)
        else:
            found.append((path + (step,), child))  # noqa: RUF005


def field_of(path: Steps) -> str:
    """The name that a value stands under: the last step that is no list position."""
    if path and type(last := path[-1]) is str:
        return last
    for step in reversed(path):
        if isinstance(step, str):
            return step
    return ""


def dig(value: Any, path: Sequence[str | int]) -> Any:
    """The value at `path`, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def replaced(value: Any, path: Sequence[str | int], new: Any) -> Any:
    """A copy of `value` with `new` at `path`. Whatever is off the path is shared."""
    if not path:
        return new
    step, rest = path[0], path[1:]
    if isinstance(value, list) and isinstance(step, int):
        return [*value[:step], replaced(value[step], rest, new), *value[step + 1 :]]
    table = value if isinstance(value, dict) else {}
    return {**table, step: replaced(table.get(step), rest, new)}


def without(value: Any, path: Sequence[str | int]) -> Any:
    """A copy of `value` that lacks the key at `path`."""
    return replaced(
        value, path[:-1], {name: child for name, child in dig(value, path[:-1]).items() if name != path[-1]}
    )


def merged(base: Any, update: Any) -> Any:
    """`update` laid over `base`: tables merge, and anything else replaces."""
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    return base | {key: merged(base.get(key), value) for key, value in update.items()}


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def normal(value: Any) -> Any:
    """`value` with nulls dropped and whole floats as integers, so that equal data hashes alike."""
    if type(value) is str:
        return value
    if isinstance(value, dict):
        return {key: normal(child) for key, child in value.items() if child is not None}
    if isinstance(value, (list, tuple)):
        return [normal(child) for child in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def digest(value: Any, length: int = 16) -> str:
    return hashlib.sha256(_ENCODER.encode(normal(value)).encode()).hexdigest()[:length]


def brief(value: Any) -> str:
    """JSON without the quotes: short to read and cheap in a prompt."""
    if isinstance(value, str):
        return value or '""'
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {brief(child)}" for key, child in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(brief, value)) + "]"
    return json.dumps(value)


def count(number: int, noun: str) -> str:
    """`1 task`, `2 tasks`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 6) -> str:
    """`a, b, c and 4 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
