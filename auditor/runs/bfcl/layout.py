"""Where BFCL keeps its files: `result/MODEL/GROUP/BFCL_v4_SET_result.json`, and the same under `score/`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from auditor.benchmark import Benchmark

_NAME = re.compile(r"BFCL_v\d+_(?P<set>.+)_(?P<kind>result|score)\.json")
_FIRST_RESULT = re.compile(rb'\W*"id": *"[^"]+_\d[^"]*", *"result":')
_FIRST_SCORE = re.compile(rb'\W*"accuracy": *[\d.e-]+, *"correct_count":')
_HEAD = 300
_GROUPS = {"non_live", "live", "multi_turn", "format_sensitivity", "agentic"}


def _kind(file: Path) -> str | None:
    if named := _NAME.fullmatch(file.name):
        return named["kind"]
    with file.open("rb") as stream:
        head = stream.read(_HEAD)
    return "result" if _FIRST_RESULT.match(head) else "score" if _FIRST_SCORE.match(head) else None


def recognises(file: Path) -> bool:
    return _kind(file) is not None


def is_score(file: Path) -> bool:
    return _kind(file) == "score"


def project_files(folder: Path) -> list[Path]:
    """The result files, if this is BFCL's project folder. Its tasks, scores and settings are no runs."""
    files = (file for results in folder.glob("result*") for file in results.rglob("BFCL_v*_result.json"))
    return sorted(files) if any(folder.glob("result/*/**/BFCL_v*_result.json")) else []


def model_of(file: Path) -> str:
    """The folder above the set's group. Before version 4 there were no groups."""
    folder = _absolute(file).parent
    groups = (above for above in (folder, *folder.parents[:2]) if above.name in _GROUPS)
    return next((group.parent for group in groups), folder).name


def run_name(file: Path) -> str:
    named = _NAME.fullmatch(file.name)
    return f"{model_of(file)}/{named['set']}" if named else file.stem


def may_be_of(file: Path, source: Benchmark) -> bool:
    """By its name alone, so that other sets' files are never opened. A set's ids are its name and a number."""
    named = _NAME.fullmatch(file.name)
    return not named or any(task.id.rpartition("_")[0] == named["set"] for task in source.tasks)


def score_file(file: Path) -> Path | None:
    return next((place for place in _score_places(_absolute(file)) if place.is_file()), None)


def _score_places(file: Path) -> Iterator[Path]:
    """BFCL lets both folders be renamed, and `result-old` then tends to go with `score-old`."""
    before, word, after = file.name.rpartition("result")
    if not word:
        return
    beside = file.with_name(f"{before}score{after}")
    yield beside
    for folder in file.parents:
        if "result" in folder.name:
            yield folder.with_name(folder.name.replace("result", "score")) / beside.relative_to(folder)


def _absolute(file: Path) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100 (resolving a link would leave the folders that name the model)
