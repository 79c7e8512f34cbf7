"""The tasks and the trials of a τ results file, parsed one trial at a time where the file allows."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import ijson

from auditor.files import read_json, reading, shallow
from auditor.runs.reader import NotARun

REPEATS = "repeats"
"""The key under which `audit play` keeps the trials that it played only because the first one failed."""
_REPEATS_KEY = re.compile(f'"{REPEATS}"'.encode())
# The streaming parser would join half of an emoji with whichever escaped letter follows it.
_HALF_EMOJI = re.compile(rb"\\u[dD][89abAB]\w\w\\u(?![dD][c-fC-F])\w\w")
_BLOCK_BYTES = 1024**2
_OVERLAP_BYTES = 16

Result = TypeVar("Result")


class Results(NamedTuple):
    tasks: list[Any]
    simulations: Iterable[Any]


class _NotStreamable(Exception):
    pass


def with_results(file: Path, use: Callable[[Results], Result]) -> Result:
    """`use` may be called twice, and must go through all the trials before it does anything that shows.

    The streaming parser takes only strict JSON in UTF-8. Any other file is read whole, which accepts other encodings
    and NaN, and gives the line and the cause of any damage.
    """
    with suppress(_NotStreamable):
        if streamed := _streamed(file):
            return use(streamed)
    return use(results_in(read_json(file), file))


def results_in(data: Any, file: Path) -> Results:
    """From the parsed content of a file."""
    if isinstance(data, list) and data and _is_first_form(data[0]):
        return Results([], data)
    folder = file.parent / "simulations"
    if isinstance(data, dict) and (isinstance(data.get("simulations"), list) or ("tasks" in data and folder.is_dir())):
        tasks = data["tasks"] if isinstance(data.get("tasks"), list) else []
        if isinstance(data.get(REPEATS), list) and isinstance(data.get("simulations"), list):
            return Results(tasks, chain(data["simulations"], map(_as_repeat, data[REPEATS])))
        return Results(tasks, data.get("simulations") or map(read_json, sorted(folder.glob("*.json"))))
    raise NotARun(f"{file}: not τ results. It has no 'simulations', and is no list of task_id and reward.")


def _is_first_form(entry: Any) -> bool:
    return isinstance(entry, dict) and {"task_id", "reward"} <= entry.keys()


def _as_repeat(simulation: Any) -> Any:
    return simulation | {REPEATS: True} if isinstance(simulation, dict) else simulation


def _streamed(file: Path) -> Results | None:
    """None for a file that is to be read whole, as is one that holds no trials itself."""
    if holds(file, _HALF_EMOJI):
        return None
    if _is_list(file):
        return Results([], _values(file, "item")) if _is_first_form(next(_values(file, "item"), None)) else None
    simulations = _values(file, "simulations.item")
    if (first := next(simulations, None)) is None:
        return None
    tasks = next(_values(file, "tasks"), None)
    repeats = map(_as_repeat, _values(file, f"{REPEATS}.item")) if holds(file, _REPEATS_KEY) else ()
    return Results(tasks if isinstance(tasks, list) else [], chain([first], simulations, repeats))


def _values(file: Path, prefix: str) -> Iterator[Any]:
    with reading(file), file.open("rb") as stream:
        try:
            yield from map(shallow, ijson.items(stream, prefix, use_float=True))
        except (ijson.JSONError, UnicodeDecodeError) as error:
            raise _NotStreamable from error


def _is_list(file: Path) -> bool:
    with reading(file), file.open("rb") as stream:
        return stream.read(_BLOCK_BYTES).lstrip().startswith(b"[")


def holds(file: Path, pattern: re.Pattern[bytes]) -> bool:
    """A search of the bytes, which is far quicker than parsing them."""
    with reading(file), file.open("rb") as stream:
        before = b""
        for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
            if pattern.search(before + block):
                return True
            before = block[-_OVERLAP_BYTES:]
    return False
