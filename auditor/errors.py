"""Errors that a user can act on."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

# pydantic words these in terms of Python's types and of this package's classes.
_EXPECTED = {"model_type": "an object", "dict_type": "an object", "list_type": "a list", "tuple_type": "a list"}


class AuditError(Exception):
    """Bad usage or unreadable input. The message names the file, the place and the cause."""


class OtherFormat(AuditError):
    """A file has some of a format's keys, but does not hold that format's tasks."""


def dotted(path: Iterable[str | int]) -> str:
    """A place in nested data, as `orders.A1.items[0]`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def explain(error: "ValidationError") -> str:
    """The first few validation problems, each with its place."""
    problems = [": ".join(filter(None, (dotted(problem["loc"]), _cause(problem)))) for problem in error.errors()]
    more = f" (and {len(problems) - 3} more)" if len(problems) > 3 else ""
    return "; ".join(problems[:3]) + more


def causes(error: "ValidationError") -> dict[str, str]:
    """Every validation problem, by its place."""
    return {dotted(problem["loc"]): _cause(problem) for problem in error.errors()}


def _cause(problem: Mapping[str, Any]) -> str:
    kind, given = problem["type"], problem["input"]
    if kind == "missing":
        return "missing"
    if kind == "extra_forbidden":
        return "unknown key"
    if kind == "value_error":
        return str(problem["msg"]).removeprefix("Value error, ")
    wanted = f"should be {_EXPECTED[kind]}" if kind in _EXPECTED else problem["msg"].removeprefix("Input ")
    return (
        wanted if isinstance(given, dict | list) else f"{wanted}, not {'null' if given is None else repr(given)[:60]}"
    )


def check_amount(name: str, amount: float | None, least: float = 0) -> None:
    if amount is not None and not least <= amount < math.inf:
        bound = f"at least {least:g}" if least else "not negative"
        raise AuditError(f"{name} must be a finite number, and {bound}.")


def suggestion(word: str, known: Iterable[str]) -> str:
    """` Did you mean 'x'?`, or nothing when no known word is close."""
    close = get_close_matches(word, list(known), n=1, cutoff=0.75)
    return f" Did you mean '{close[0]}'?" if close else ""
