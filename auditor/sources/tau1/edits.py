"""Write edits back into a Python file of tasks, leaving every other byte as it is."""

import ast
import codecs
import json
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from auditor.benchmark import Edit
from auditor.errors import AuditError, dotted
from auditor.files import reading
from auditor.sources.tau1.literals import members, task_list

_COMMA = re.compile(rb"\s*,[ \t]*")
_MARGIN = re.compile(rb"(\r\n|\r|\n)[ \t]*\Z")
_LONGEST_MARGIN = 200
_Splice = tuple[int, int, bytes]


def edited(file: Path, edits: Sequence[Edit]) -> bytes:
    """The file's new content. Every place is one in the file as it is now, whatever the other edits do."""
    top = task_list(file).node
    with reading(file):
        text = _Text(file.read_bytes())
    own = [edit for edit in edits if edit.place.file == file]
    distinct = [edit for number, edit in enumerate(own) if edit.kind == "insert" or edit not in own[:number]]
    splices = sorted((_splice(text, top, edit) for edit in distinct), key=lambda splice: splice[:2])
    pieces, done = [], 0
    for start, end, new in splices:
        if start < done:
            raise AuditError(f"{file}: two edits change the same value.")
        pieces += [text.content[done:start], new]
        done = end
    content = b"".join([*pieces, text.content[done:]])
    try:
        # The tree counts columns in UTF-8, and leaves out brackets and comments that stand beside a value.
        ast.parse(content.decode("utf-8-sig"))
    except (SyntaxError, ValueError) as error:
        raise AuditError(f"{file}: its layout or encoding does not allow the edit. Make the change by hand.") from error
    return content


class _Text:
    def __init__(self, content: bytes) -> None:
        self.content = content
        mark = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
        self._lines = list(accumulate(map(len, content[mark:].splitlines(keepends=True)), initial=mark))

    def span(self, node: ast.expr | ast.keyword) -> tuple[int, int]:
        end = self._lines[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return self._lines[node.lineno - 1] + node.col_offset, end

    def margin(self, start: int) -> bytes:
        """The line break and indentation before a value that starts its line."""
        found = _MARGIN.search(self.content, max(0, start - _LONGEST_MARGIN), start)
        return found[0] if found else b""


def _refusal(edit: Edit, cause: str) -> AuditError:
    return AuditError(f"{edit.place.file}: cannot {edit.kind} {dotted(edit.place.path) or 'the whole file'}: {cause}.")


def _splice(text: _Text, top: ast.expr, edit: Edit) -> _Splice:
    path, holder = edit.place.path, top
    if len(path) < 2:
        raise _refusal(edit, "only what is inside a task can be edited")
    for step in path[:-1]:
        if step not in members(holder):
            raise _refusal(edit, "there is no such value")
        holder = members(holder)[step]
    step, spans = path[-1], _spans(text, holder)
    written = _written(edit, is_constructed=isinstance(members(top)[path[0]], ast.Call))
    if edit.kind == "insert":
        if not (isinstance(holder, ast.List) and isinstance(step, int) and 0 <= step <= len(spans)):
            raise _refusal(edit, "that is no position in a list")
        return _added(text, holder, spans, step, written)
    if step in spans and edit.kind == "set":
        return (*text.span(members(holder)[step]), written.encode())
    if step in spans:
        start, end = spans[step]
        comma = _COMMA.match(text.content, end)
        end = comma.end() if comma else end
        is_whole_line = text.content[end : end + 1] in (b"\r", b"\n")
        return start - len(text.margin(start)) * is_whole_line, end, b""
    if edit.kind == "set" and isinstance(step, str) and isinstance(holder, ast.Dict | ast.Call):
        if isinstance(holder, ast.Call) and not step.isidentifier():
            raise _refusal(edit, "that is no keyword")
        key = f"{step}=" if isinstance(holder, ast.Call) else f"{_literal(step)}: "
        return _added(text, holder, spans, step, key + written)
    raise _refusal(edit, "there is no such value")


def _spans(text: _Text, holder: ast.expr) -> dict[str | int, tuple[int, int]]:
    """Each member, with its key."""
    if isinstance(holder, ast.Call):
        return {keyword.arg: text.span(keyword) for keyword in holder.keywords if keyword.arg}
    if isinstance(holder, ast.Dict):
        pairs = zip(holder.keys, holder.values, strict=True)
        return {
            key.value: (text.span(key)[0], text.span(value)[1])
            for key, value in pairs
            if isinstance(key, ast.Constant) and isinstance(key.value, str)
        }
    return {position: text.span(node) for position, node in members(holder).items()}


def _added(
    text: _Text, holder: ast.expr, spans: dict[str | int, tuple[int, int]], step: str | int, new: str
) -> _Splice:
    if step in spans:
        start = spans[step][0]
        return start, start, new.encode() + b"," + (text.margin(start) or b" ")
    if not spans:
        end = text.span(holder)[1] - 1
        return end, end, new.encode() + b","
    start, end = max(spans.values())
    gap = text.margin(start) or b" "
    if comma := _COMMA.match(text.content, end):
        return comma.end(), comma.end(), gap + new.encode() + b","
    return end, end, b"," + gap + new.encode()


def _written(edit: Edit, is_constructed: bool) -> str:
    """A repair gives a new call in τ's form, which has an id and `arguments`."""
    inside = edit.place.path[1:]
    if edit.kind == "remove" or inside[0] != "actions" or len(inside) > 2:
        return _literal(edit.value)
    if len(inside) == 2:
        return _action(edit.value, is_constructed)
    return f"[{', '.join(_action(call, is_constructed) for call in edit.value)}]"


def _action(call: dict[str, Any], is_constructed: bool) -> str:
    name, arguments = call["name"], call.get("arguments", call.get("kwargs"))
    if is_constructed:
        return f"Action(name={_literal(name)}, kwargs={_literal(arguments)})"
    return _literal({"name": name, "arguments": arguments})


def _literal(value: Any) -> str:
    """With the double quotes that τ-bench's files have."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_literal(key)}: {_literal(member)}' for key, member in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
