"""Terminal output in which a benchmark's text stays text: no markup, no escape codes."""

from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from auditor.benchmark import Citation
from auditor.printable import safe as safe

STYLES = {"error": "bold red", "warning": "yellow", "note": "dim"}


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def styled(*parts: str | tuple[str, str]) -> Text:
    return Text.assemble(*((safe(p), "") if isinstance(p, str) else (safe(p[0]), p[1]) for p in parts))


def one_line(*parts: str | tuple[str, str], width: int) -> Text:
    line = Text(" ").join(styled(*parts).split("\n"))
    line.truncate(width, overflow="ellipsis")
    return line


def indented(renderable: RenderableType, columns: int = 2) -> Padding:
    return Padding(renderable, (0, 0, 0, columns), expand=False)


def cited(citation: Citation) -> tuple[tuple[str, str], str]:
    return (f"{citation.source} {citation.at}".strip() + ": ", "cyan"), citation.text


def figure(value: float | None, form: str = ".2f") -> str:
    return "n/a" if value is None else format(value, form)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    result = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for header in headers:
        result.add_column(styled(header), overflow="fold")
    for row in rows:
        result.add_row(*(styled(figure(c) if c is None or isinstance(c, float) else str(c)) for c in row))
    return result
