"""Write edits back into JSON, JSON Lines, CSV or TSV, leaving every other byte as it is."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditor.benchmark import Edit
from auditor.errors import AuditError, dotted
from auditor.files import encoding_of, reading
from auditor.sources.documents import Syntax, syntax_of
from auditor.sources.edits_cells import with_cells
from auditor.sources.spans import Span

_BOM = "\ufeff"
_BREAK = re.compile(r"(\r\n|\r|\n)")
_NEW_LINE = re.compile(r"(\r\n|\r|\n)([ \t]*)(?=\S)")
# These codecs keep the mark in the text, so that it is written back as it was.
_BY_MARK = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_TABLES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class _Style:
    """How the file writes its values, so that new ones look the same."""

    indent: str | None
    escapes: bool

    def written(self, value: Any, margin: str | None = None) -> str:
        """`margin` is the line break and indentation before a value that starts a line."""
        indent = self.indent if margin else None
        return json.dumps(value, ensure_ascii=self.escapes, indent=indent).replace("\n", margin or "")


def can_edit(file: Path) -> bool:
    """A file with an unknown suffix reads as delimited text, though it may be TOML or a database."""
    syntax = syntax_of(file)
    return syntax in ("json", "lines") or (syntax == "delimited" and file.suffix.lower() in _TABLES)


def edited(file: Path, edits: Sequence[Edit], syntax: Syntax | None = None) -> bytes:
    """The file's new content. Every place is one in the file as it is now, whatever the other edits do.

    A format that knows its `syntax` gives it, since JSON Lines with one line look like JSON.
    """
    if not can_edit(file):
        raise AuditError(f"{file}: only JSON, JSON Lines, CSV and TSV can be edited. Make the change by hand.")
    syntax, edits = syntax or syntax_of(file), [edit for edit in edits if edit.place.file == file]
    with reading(file):
        text, codec = _as_saved(file)
        first = _NEW_LINE.search(text.strip(f"{_BOM} \t\r\n")) if syntax == "json" else None
        style = _Style(first[2] if first else None, not codec.startswith("utf") or text.replace(_BOM, "").isascii())
        if syntax == "delimited":
            new = with_cells(file, text, edits)
        else:
            new = _in_document(text, edits, 0, style) if syntax == "json" else _in_lines(text, edits, style)
    try:
        return new.encode(codec)
    except UnicodeEncodeError as error:
        letter = new[error.start]
        raise AuditError(f"{file}: its encoding, {codec}, has no {letter!r}. Save the file as UTF-8.") from error


def _as_saved(file: Path) -> tuple[str, str]:
    """The text with its own byte-order mark and line endings, and the codec that gives its bytes back."""
    content = file.read_bytes()
    marked = (codec for mark, codec in _BY_MARK.items() if content.startswith(mark))
    codec = next(marked, None) or ("utf-8" if content.isascii() else codecs.lookup(encoding_of(content)).name)
    text = content.decode(codec)
    if text.encode(codec) != content:
        raise AuditError(f"{file}: its encoding cannot be written back. Save the file as UTF-8.")
    return text, codec


def _refusal(edit: Edit, cause: str) -> AuditError:
    return AuditError(f"{edit.place.file}: cannot {edit.kind} {dotted(edit.place.path) or 'the whole file'}: {cause}.")


@dataclass(frozen=True)
class _Step:
    """The edits that concern one member of a list or an object."""

    inserted: list[Edit]
    own: Edit | None
    """The one that sets or removes it."""
    deeper: list[Edit]

    @property
    def first(self) -> Edit:
        return self.own or [*self.deeper, *self.inserted][0]


_UNTOUCHED = _Step([], None, [])


def _steps(edits: Sequence[Edit], depth: int) -> dict[str | int, _Step]:
    groups = defaultdict(list)
    for edit in edits:
        if len(edit.place.path) <= depth:
            raise _refusal(edit, "an edit must name a place inside it")
        groups[edit.place.path[depth]].append(edit)
    steps = {}
    for step, group in groups.items():
        deeper = [edit for edit in group if len(edit.place.path) > depth + 1]
        here = [edit for edit in group if len(edit.place.path) == depth + 1]
        own = [edit for edit in here if edit.kind != "insert"]
        if own and (deeper or any(edit != own[0] for edit in own)):
            raise _refusal(own[0], "another edit changes the same value")
        steps[step] = _Step([edit for edit in here if edit.kind == "insert"], own[0] if own else None, deeper)
    return steps


def _in_lines(text: str, edits: Sequence[Edit], style: _Style) -> str:
    parts = _BREAK.split(text)
    lines = parts[::2]
    for number, step in _steps(edits, 0).items():
        if step.own or step.inserted:
            raise _refusal(step.first, "only what is inside a line can be edited")
        if not isinstance(number, int) or not 0 <= number < len(lines):
            raise _refusal(step.first, "there is no such line")
        parts[2 * number] = _in_document(lines[number], step.deeper, 1, style)
    return "".join(parts)


def _in_document(text: str, edits: Sequence[Edit], depth: int, style: _Style) -> str:
    top = Span.at(text)
    return text[: top.start] + _rewritten(top, edits, depth, style, None) + text[top.end :] if edits else text


def _check(span: Span, steps: dict[str | int, _Step]) -> None:
    for name, step in steps.items():
        if not (span.is_object if isinstance(name, str) else span.is_list):
            raise _refusal(step.first, f"there is no {'object' if isinstance(name, str) else 'list'} to hold it")
        if step.inserted and not (isinstance(name, int) and 0 <= name <= len(span.members)):
            raise _refusal(step.inserted[0], "that is no position in a list")
        adds_key = span.is_object and step.own and step.own.kind == "set"
        if name not in span.children and (step.own or step.deeper) and not adds_key:
            raise _refusal(step.first, "there is no such value")


def _margin(gap: str) -> str | None:
    """The last line break in the gap before a member, with the indentation after it."""
    found = re.search(r"(\r\n|\r|\n)[ \t]*\Z", gap)
    return found[0] if found else None


def _rewritten(span: Span, edits: Sequence[Edit], depth: int, style: _Style, margin: str | None) -> str:
    """The text of a list or an object with the edits below it made."""
    steps, text, members = _steps(edits, depth), span.text, span.members
    _check(span, steps)
    ends = [span.start + 1, *(member.end for member in members)]
    gaps = [text[end : member.head] for end, member in zip(ends, members, strict=False)]
    if members:
        opening, closing = gaps[0], text[ends[-1] : span.end - 1]
    else:
        opening, closing = (margin + style.indent, margin) if margin and style.indent else ("", "")
    separator = gaps[-1] if len(gaps) > 1 else f",{_margin(opening) or ' '}"
    inner = _margin(opening)

    def inserted(position: int) -> list[tuple[str, str]]:
        return [(separator, style.written(edit.value, inner)) for edit in steps.get(position, _UNTOUCHED).inserted]

    pieces: list[tuple[str, str]] = []  # each member's text, after the gap that comes before it
    for position, member in enumerate(members):
        pieces += inserted(position)
        step = steps.get(position if member.key is None else member.key, _UNTOUCHED)
        if step.own and step.own.kind == "remove":
            continue
        is_shadowed = member.key is not None and span.children[member.key] is not member
        value = _value(member, _UNTOUCHED if is_shadowed else step, depth, style, _margin(gaps[position]))
        pieces.append((gaps[position] if position else separator, text[member.head : member.start] + value))
    pieces += inserted(len(members))
    for key, step in steps.items():
        if step.own and key not in span.children:
            pieces.append((separator, f"{style.written(key)}: {style.written(step.own.value, inner)}"))
    body = "".join((gap if number else opening) + piece for number, (gap, piece) in enumerate(pieces))
    return text[span.start] + (body + closing if pieces else "") + text[span.end - 1]


def _value(member: Span, step: _Step, depth: int, style: _Style, margin: str | None) -> str:
    old = member.text[member.start : member.end]
    if step.own:
        was_on_one_line = bool(member.members) and not _BREAK.search(old)
        return style.written(step.own.value, None if was_on_one_line else margin)
    return _rewritten(member, step.deeper, depth + 1, style, margin) if step.deeper else old
