"""The words and phrases that the auditor knows, from `words.toml`. Code holds none of its own."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def topic(name: str) -> dict[str, Any]:
    """One section, as it is written."""
    section: dict[str, Any] = _topics()[name]
    return section


@cache
def words(section: str, name: str) -> frozenset[str]:
    """An entry's words or phrases."""
    entry = topic(section)[name]
    return frozenset(entry.split() if isinstance(entry, str) else entry)


def any_of(section: str, name: str) -> str:
    """A pattern, with no group to capture, for any one of an entry's words or phrases. The longest wins."""
    longest_first = sorted(words(section, name), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"


@cache
def _topics() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
