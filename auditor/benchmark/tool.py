"""The tools of a benchmark: what an agent is told of them, and the code behind them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditor.benchmark.policy import squeezed


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    schema: dict[str, Any] = field(default_factory=dict)
    """JSON Schema of the arguments."""
    writes: bool | None = None
    """As its code marks it. None if nothing says."""
    hidden: bool = False
    """True for a tool that is not offered, and is reached only through another."""
    from_code: bool = False
    """True if the schema was read from annotations, which nothing enforces."""
    servers: tuple[str, ...] = field(default=(), kw_only=True)
    """Those that offer a tool of this name, where tools come from several."""

    @property
    def in_full(self) -> str:
        """Its description and its schema, on one line."""
        schema = f" Parameters: {json.dumps(self.schema, ensure_ascii=False)}" if self.schema else ""
        return f"{squeezed(self.description)}{schema}"


def by_server(tools: Iterable[Tool]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for tool in tools:
        for server in tool.servers or ("tools",):
            names.setdefault(server, []).append(tool.name)
    return names


@dataclass(frozen=True)
class Signature:
    """How a function of the benchmark's code can be called. The defaults allow any arguments."""

    is_tool: bool = False
    takes: tuple[str, ...] | None = None
    required: tuple[str, ...] = ()
    place: str = ""


@dataclass(frozen=True)
class Toolkit:
    """One side's functions, as far as reading their code can tell."""

    functions: Mapping[str, Signature] = field(default_factory=dict)
    tools: Mapping[str, Tool] = field(default_factory=dict)
    complete: bool = False
    """Whether it is sure that there are no others."""


@dataclass(frozen=True)
class Code:
    """The tools that came with a benchmark."""

    path: Path
    """A `tools.py`, or the folder of a domain's package in a τ checkout."""
    python: str | None = None
    """An interpreter that can probably run them."""
    toolkits: Mapping[str, Toolkit] = field(default_factory=dict, compare=False, repr=False)
    """By requestor."""
    unreadable: str | None = None
    """Why the code could not be read."""
