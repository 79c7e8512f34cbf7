"""Repairs as the review page shows them."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from auditor.errors import dotted
from auditor.repair.model import MECHANICAL, Replacement, Tried
from auditor.repair.patch import needs_a_person

_WORDS = re.compile(r"\w+|\W")


def repairs_for_page(tried: Sequence[Tried]) -> dict[str, list[dict[str, Any]]]:
    """By the fingerprint of their task. Tasks with the same content share one list, as they share decisions."""
    by_task: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for one in tried:
        by_task[one.repair.task_fingerprint].setdefault(one.repair.fingerprint, _repair(one))
    return {task: list(repairs.values()) for task, repairs in by_task.items()}


def _repair(tried: Tried) -> dict[str, Any]:
    repair, verification = tried.repair, tried.verification
    shown = {one.edit.place.file for one in repair.replacements}
    return {
        "fingerprint": repair.fingerprint,
        "summary": repair.summary,
        "checks": list(dict.fromkeys(finding.check for finding in repair.findings)),
        "model": None if repair.proposer == MECHANICAL else repair.proposer,
        "alternative": repair.alternative,
        "by_hand": needs_a_person(repair.edits),
        "edits": [_edit(one) for one in repair.replacements],
        "copies": sorted({edit.place.file.name for edit in repair.edits if edit.place.file not in shown}),
        "verified": verification.verified,
        "failed": bool(verification.failed),
        "obstacle": verification.obstacle,
        "steps": [[step.name, step.passed, step.detail] for step in verification.steps],
        "moved": [[trial.run, trial.trial, trial.passes] for trial in verification.moved],
        "comparable": verification.comparable,
    }


def _edit(one: Replacement) -> dict[str, Any]:
    kind, steps, before, after = one.edit.kind, one.steps, one.old, one.edit.value
    if kind == "insert" and isinstance(before, list) and _is_flat([*before, after]):
        # One more plain value means little without the list that it joins.
        kind, steps, position = "set", steps[:-1], int(steps[-1])
        after = [*before[:position], after, *before[position:]]
    old = [] if before is None or kind == "insert" else _WORDS.findall(_written(before))
    new = [] if kind == "remove" else _WORDS.findall(_written(after))
    return {
        "file": one.edit.place.file.name,
        "at": dotted(steps),
        "kind": kind,
        "old": list(_pieces(old, new)),
        "new": list(_pieces(new, old)),
    }


def _is_flat(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, dict | list) for value in values)


def _written(value: Any, margin: str = "") -> str:
    """As JSON, with a line for each key. Text keeps its line breaks and its quotation marks, so 1 and "1" differ."""
    if isinstance(value, str):
        return f'"{value}"'
    inner = f"{margin}  "
    if isinstance(value, dict) and value:
        lines = (f'{inner}"{key}": {_written(child, inner)}' for key, child in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list) and not _is_flat(value):
        return "[" + ", ".join(_written(child, margin) for child in value) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _pieces(own: list[str], other: list[str]) -> Iterator[tuple[str, bool]]:
    """One side of a diff: runs of text, and whether the other side lacks each."""
    for kind, start, end, _, _ in difflib.SequenceMatcher(None, own, other).get_opcodes():
        if end > start:
            yield "".join(own[start:end]), kind != "equal"
