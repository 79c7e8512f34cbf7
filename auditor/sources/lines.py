"""The line on which a place stands. Few reports need it, so the files are read again for it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark, Place
from auditor.benchmark.values import Steps
from auditor.errors import AuditError
from auditor.files import read_text, reading
from auditor.sources.documents import syntax_of
from auditor.sources.spans import Span

Finder = Callable[[Steps], int]


def lines_of(places: Iterable[Place]) -> dict[Place, int]:
    """The line from 1, or a workbook's row. An absent value has the line of what would hold it.

    A place in a file that is gone or damaged has none.
    """
    finder, found = cache(_finder), {}
    for place in places:
        if find := finder(place.file):
            found[place] = find(place.path)
    return found


def task_lines(benchmark: Benchmark) -> dict[tuple[Path, int], int]:
    """The line on which each task starts, by `(task.file, task.position)`."""
    lines = lines_of(task.place for task in benchmark.tasks if task.place)
    return {(t.place.file, t.position): lines[t.place] for t in benchmark.tasks if t.place and t.place in lines}


def _finder(file: Path) -> Finder | None:
    with suppress(AuditError), reading(file):
        syntax = syntax_of(file)
        if syntax == "json":
            return _in_json(read_text(file))
        if syntax == "yaml":
            return _in_yaml(read_text(file))
        return lambda path: path[0] + 1 if path and isinstance(path[0], int) else 1
    return None


def _in_json(text: str) -> Finder:
    top, breaks = Span.at(text), [match.start() for match in re.finditer("\n", text)]
    return lambda path: bisect_left(breaks, top.nearest(path)[0].head) + 1


def _in_yaml(text: str) -> Finder:
    import yaml

    top = yaml.compose(text, yaml.SafeLoader)

    def line(path: Steps) -> int:
        node: Any = top
        for step in path:
            if isinstance(node, yaml.MappingNode):
                node = next((value for name, value in node.value if name.value == step), node)
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
        return int(node.start_mark.line) + 1

    return line
