"""A study's result as plain data, which the terminal, the files and the page all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rich.console import Console
from rich.padding import Padding

from auditor.report.console import styled, table

Interval = tuple[float, float]


@dataclass(frozen=True)
class Headline:
    """The answer with which a page begins. A conclusion that stands here is not repeated below."""

    text: str
    details: Sequence[str] = ()
    tone: Literal["pass", "fail", "undecided", "plain"] = "plain"


@dataclass(frozen=True)
class Quote:
    claim: str
    words: str
    place: str


@dataclass(frozen=True)
class Backing:
    """The quotes behind a row, which the page folds under one of its cells."""

    column: str
    summary: str
    quotes: Sequence[Quote]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: list[dict[str, Any]]
    shown: int = 30
    """How many rows the terminal prints."""
    paragraph: str | None = None
    """A column of sentences, which the terminal prints under the rest of its row."""
    terms: Sequence[str] = ()
    """The keys of `TERMS` that the page explains under it."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Words that only this table uses."""
    part_titles: Sequence[str] = ()
    """One for each row, if the page shows the table in parts."""
    backing: Sequence[Backing] = ()
    """One for each row, or none."""


@dataclass(frozen=True)
class Series:
    name: str
    x: list[Any]
    y: list[float | None]
    intervals: list[Interval | None] = field(default_factory=list)


@dataclass(frozen=True)
class Plot:
    kind: Literal["lines", "bars"]
    x_label: str
    y_label: str
    series: list[Series]
    title: str = ""


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    data: dict[str, Any]
    """What `--format json` prints."""
    conclusions: list[str]
    tables: list[Table]
    plot: Plot | None = None
    incomplete: list[str] = field(default_factory=list)
    headline: Headline | None = None
    about: str = ""
    """What was done, for a reader of the page who has not read the manual."""
    terms: Sequence[str] = ()
    """The keys of `TERMS` that the headline and the conclusions use."""
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """In full and by title, the lists that a conclusion may cut short."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    """Texts that the page offers to copy, by name."""

    def as_json(self) -> dict[str, Any]:
        return {"format_version": 1, **self.data, "conclusions": self.conclusions, "incomplete": self.incomplete}


def with_interval(value: float | None, interval: Interval | None, form: str = ".2f") -> str:
    if value is None:
        return "n/a"
    to = " to " if form.startswith("+") else "–"
    return f"{value:{form}} ({interval[0]:{form}}{to}{interval[1]:{form}})" if interval else f"{value:{form}}"


def display_rows(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows for reading: `x`, `x_low` and `x_high` become one cell."""
    return [
        {
            name.replace("_", " "): with_interval(value, (row[f"{name}_low"], row[f"{name}_high"]))
            if row.get(f"{name}_low") is not None
            else value
            for name, value in row.items()
            if not name.endswith(("_low", "_high"))
        }
        for row in rows
    ]


def interval_cells(name: str, value: float | None, interval: Interval | None) -> dict[str, float | None]:
    low, high = interval or (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def print_study(study: Study, out: Console) -> None:
    out.print(styled((study.title, "bold")))
    for reason in study.incomplete:
        out.print(styled(("Incomplete: ", "bold red"), reason))
    for part in study.tables:
        if rows := display_rows(part.rows[: part.shown]):
            more = f" (first {len(rows)} of {len(part.rows):,})" if len(rows) < len(part.rows) else ""
            out.print(styled("\n", (part.title + more, "bold")))
            if part.paragraph:
                _print_paragraphs(rows, part.paragraph, out)
            else:
                out.print(table(list(rows[0]), (list(row.values()) for row in rows)))
    out.print()
    for conclusion in study.conclusions:
        out.print(styled(conclusion))


def _print_paragraphs(rows: list[dict[str, Any]], column: str, out: Console) -> None:
    for row in rows:
        out.print(styled(", ".join(f"{name} {value}" for name, value in row.items() if name != column)))
        out.print(Padding.indent(styled(row[column]), 2))
