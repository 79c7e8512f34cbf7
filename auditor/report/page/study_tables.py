"""A study's tables as HTML, each with the meanings of its terms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from auditor.report.console import figure
from auditor.report.study import Backing, Table, display_rows
from auditor.report.terms import TERMS

_MOST_ROWS = 20_000
_SHORT_CELL, _SENTENCE = 28, 40
_FITTING_COLUMNS = 3
_WORD_CHANGE = re.compile(r"\[-(.*?)-\]|\{\+(.*?)\+\}")

_Row = tuple[dict[str, Any], Backing | None]


def term_list(terms: Sequence[str], meanings: Mapping[str, str] = TERMS) -> str:
    entries = "".join(f"<p><dfn>{escape(term)}</dfn> {escape(meanings[term])}</p>" for term in dict.fromkeys(terms))
    return f'<div class="terms">{entries}</div>' * bool(entries)


def table_cards(table: Table, csv_name: str | None) -> Iterator[str]:
    """A very long table is cut short only if there is a CSV with the rest."""
    parts: dict[str, list[_Row]] = defaultdict(list)
    for place, row in enumerate(display_rows(table.rows)):
        title = table.part_titles[place] if table.part_titles else table.title
        parts[title].append((row, table.backing[place] if table.backing else None))
    terms = term_list([*table.terms, *table.meanings], {**TERMS, **table.meanings})
    for title, rows in parts.items():
        shown, rest = rows, ""
        if csv_name and len(rows) > _MOST_ROWS:
            shown = rows[:_MOST_ROWS]
            rest = (
                f'<p>The first {len(shown):,} rows. <a href="{escape(csv_name)}">The CSV</a> has all {len(rows):,}.</p>'
            )
        yield f'<section class="card stack listing"><h2>{escape(title)}</h2>{_table(shown)}{rest}{terms}</section>'


def _table(rows: Sequence[_Row]) -> str:
    columns = list(rows[0][0])
    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    body = "".join(
        f"<tr>{''.join(_cell(name, row.get(name), backing) for name in columns)}</tr>" for row, backing in rows
    )
    # On a narrow window, a row that would not fit is stacked, each cell with its column's name.
    stacked = len(columns) > _FITTING_COLUMNS or any(len(str(c)) > _SENTENCE for row, _ in rows for c in row.values())
    return (
        f'<div class="scroll"><table class="{"prose" * stacked}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return figure(value) if value is None or isinstance(value, float) else str(value)


def _cell(column: str, value: object, backing: Backing | None) -> str:
    words, quotes = _words(value), _backing(backing) if backing and backing.column == column else ""
    text = escape(words)
    if column == "change":
        text = _WORD_CHANGE.sub(lambda hit: f"<del>{hit[1]}</del>" if hit[1] else f"<ins>{hit[2]}</ins>", text)
    if column == "severity":
        text = f'<b class="{text}">{text}</b>'
    size = "short" if len(words) < _SHORT_CELL and not quotes else "long"
    return f'<td data-column="{escape(column)}" class="{size}"><span>{text}</span>{quotes}</td>'


def _backing(backing: Backing) -> str:
    if not backing.quotes:
        return ""
    quotes = "".join(
        f'<li>{escape(quote.claim)}<blockquote>{escape(quote.words)}</blockquote><small class="muted">'
        f"{escape(quote.place)}</small></li>"
        for quote in backing.quotes
    )
    return f'<details class="backing"><summary>{escape(backing.summary)}</summary><ul>{quotes}</ul></details>'
