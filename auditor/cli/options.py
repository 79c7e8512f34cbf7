"""Arguments and options that several commands share."""

import json
import math
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from auditor.printable import safe


def writable(folder: Path | None) -> Path | None:
    """Refuse a folder that cannot be written before the work, which may cost money, and not after it."""
    if folder:
        from auditor.files import check_writable

        check_writable(folder)
    return folder


def finite(number: float | None) -> float | None:
    """For an option that takes a float. Its `min` lets inf and nan through."""
    if number is not None and not math.isfinite(number):
        raise typer.BadParameter(f"{number} is not a finite number.")
    return number


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A catalog name, a folder or a tasks file.")]
SourceOrSetting = Annotated[
    str | None, typer.Argument(metavar="SOURCE", help="A catalog name, a folder or a file. Default: in audit.toml.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="With json, standard output holds only JSON.")]
Rules = Annotated[Path | None, typer.Option("--rules", metavar="FILE", help="A rule pack for the policy.")]
Tasks = Annotated[list[str] | None, typer.Option("--task", metavar="ID", help="Only this task. Repeatable.")]
Split = Annotated[str | None, typer.Option("--split", metavar="NAME", help="Only this split's tasks.")]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", callback=writable, help="Write the results to this folder.")
]
ReplayTimeout = Annotated[
    float,
    typer.Option(
        "--replay-timeout",
        min=0.1,
        callback=finite,
        metavar="SECONDS",
        help="For one pass through a task's calls, or a call in play.",
    ),
]
Seed = Annotated[int, typer.Option("--seed", help="The same seed gives the same choices.")]
MinSupport = Annotated[
    int, typer.Option("--min-support", min=1, metavar="K", help="Use the guidelines that K tasks support.")
]
Read = Annotated[
    int,
    typer.Option(
        "--read", min=0, metavar="N", help="The failures on a task that a model reads. In regrade, passes too."
    ),
]
CoverageK = Annotated[
    int | None, typer.Option("--coverage-k", min=1, metavar="K", help="The tasks that cover an item. Default: 3.")
]


def print_json(data: Any) -> None:
    """In ASCII, so that it is valid whatever the terminal's encoding."""
    plain = data.model_dump(mode="json") if hasattr(data, "model_dump") else data
    sys.stdout.write(json.dumps(plain, indent=2) + "\n")


def print_document(text: str) -> None:
    """Markdown, CSV or TOML. It is bound for a file, so it is UTF-8 whatever the system's own encoding."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(safe(text))


def tell(message: str) -> None:
    print(safe(message), file=sys.stderr)
