"""Edits as new contents for the benchmark's files, and as a patch."""

import difflib
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from auditor.benchmark import Benchmark, Edit
from auditor.errors import AuditError
from auditor.files import reading
from auditor.sources import format_named

_NO_FINAL_NEWLINE = b"\n\\ No newline at end of file\n"
_NEEDS_ESCAPE = re.compile(rb'[\x00-\x1f"\\]')


@dataclass(frozen=True)
class Change:
    """One file, before and after."""

    file: Path
    old: bytes
    new: bytes


def changes(benchmark: Benchmark, edits: Sequence[Edit]) -> tuple[Change, ...]:
    """The files that the edits alter. Nothing is written. Edits that cannot be made raise an `AuditError`."""
    found = []
    for file in sorted({edit.place.file for edit in edits}):
        with reading(file):
            old = file.read_bytes()
        new = format_named(benchmark.tasks[0].format).edit(file, [edit for edit in edits if edit.place.file == file])
        if new != old:
            found.append(Change(file, old, new))
    return tuple(found)


def refusal(benchmark: Benchmark, edits: Sequence[Edit]) -> str | None:
    """Why the edits cannot be made, as in a workbook. None if they can."""
    try:
        changes(benchmark, edits)
    except AuditError as error:
        return str(error)
    return None


def conflict(ones: Sequence[Edit], others: Sequence[Edit]) -> bool:
    """Whether two sets of edits cannot both be made, because one replaces or removes what the other changes."""
    return any(_overrides(one, other) or _overrides(other, one) for one in ones for other in others)


def _overrides(edit: Edit, other: Edit) -> bool:
    path = edit.place.path
    if edit.kind == "insert" or edit == other or edit.place.file != other.place.file:
        return False
    goes_before_it = other.kind == "insert" and other.place.path == path
    return other.place.path[: len(path)] == path and not goes_before_it


def as_patch(changed: Sequence[Change], folder: Path) -> bytes:
    """A unified diff for `git apply` in the folder. It is bytes, since each file keeps its encoding and line endings.

    It has no `diff --git` lines. With them, git takes the names from the top of the repository, and in a folder below
    it skips every file without a word.
    """
    return b"".join(line for change in changed for line in _diff(change, os.path.relpath(change.file, folder)))


def _diff(change: Change, name: str) -> Iterator[bytes]:
    # Git ends a line at a line feed only, where `splitlines` would also end it at a carriage return.
    old, new = io.BytesIO(change.old).readlines(), io.BytesIO(change.new).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, _heading("a", name), _heading("b", name)):
        yield line if line.endswith(b"\n") else line + _NO_FINAL_NEWLINE


def _heading(side: str, name: str) -> bytes:
    path = os.fsencode(Path(side, name).as_posix())
    if _NEEDS_ESCAPE.search(path):
        return b'"%s"' % _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % ord(found[0]), path)
    return path + b"\t" if b" " in path else path  # the tab marks the end of a name with spaces
