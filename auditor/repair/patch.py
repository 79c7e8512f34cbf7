"""Edits as new contents for the benchmark's files, and as a patch."""

import difflib
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark, Edit
from auditor.files import reading
from auditor.sources import format_named
from auditor.sources.edits import can_edit

# The search starts with this many changed lines in mind and widens as needed, which keeps it fast.
_FEW_LINES = 64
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


def needs_a_person(edits: Sequence[Edit]) -> bool:
    """Whether an edit is to a kind of file that only a person can change."""
    # Only the first τ-bench's format has places in Python files, and it edits them itself.
    files = {edit.place.file for edit in edits if edit.place.file.suffix.lower() != ".py"}
    return any(file.is_file() and not can_edit(file) for file in files)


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


class _Matcher(difflib.SequenceMatcher[bytes]):
    """`difflib` groups the changes into hunks. Its own search takes minutes on a long file of similar tasks."""

    def __init__(self, old: Sequence[bytes], new: Sequence[bytes]) -> None:
        self._old, self._new = old, new

    def get_opcodes(self) -> list[Any]:
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(self._old, self._new, score_hint=_FEW_LINES).as_list()


def _diff(change: Change, name: str) -> Iterator[bytes]:
    # Git ends a line at a line feed only, where `splitlines` would also end it at a carriage return.
    old, new = io.BytesIO(change.old).readlines(), io.BytesIO(change.new).readlines()
    yield b"--- %s\n+++ %s\n" % (_heading("a", name), _heading("b", name))
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        yield b"@@ -%d,%d +%d,%d @@\n" % (first[1] + 1, last[2] - first[1], first[3] + 1, last[4] - first[3])
        for kind, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(b" " if kind == "equal" else b"-", old[old_start:old_end])
            yield from _marked(b"+", () if kind == "equal" else new[new_start:new_end])


def _marked(mark: bytes, lines: Sequence[bytes]) -> Iterator[bytes]:
    return (mark + line + (b"" if line.endswith(b"\n") else _NO_FINAL_NEWLINE) for line in lines)


def _heading(side: str, name: str) -> bytes:
    path = os.fsencode(Path(side, name).as_posix())
    if _NEEDS_ESCAPE.search(path):
        return b'"%s"' % _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % ord(found[0]), path)
    return path + b"\t" if b" " in path else path  # the tab marks the end of a name with spaces
