"""Labels to hold a judge against: from people, or from a later version's fixes."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from auditor.benchmark import Benchmark
from auditor.benchmark.values import count, listing
from auditor.benchmark.versions import change_between
from auditor.checks.case import Case
from auditor.errors import AuditError
from auditor.evidence.digest import record_lines
from auditor.judges.verdict import TASK_METRICS
from auditor.printable import safe
from auditor.release.decisions import bare_fingerprint
from auditor.sources.sheet import Row, as_csv, heading, read_sheet
from auditor.words import words

_COLUMNS = {
    "task_id": ("task_id", "task", "id"),
    "fingerprint": ("task_fingerprint", "fingerprint"),
    "rater": ("rater", "annotator", "reviewer", "labeller", "labeler"),
    "decided_at": ("decided_at",),
    "broken": ("broken", "is_broken", "label", "verdict"),
    **{metric: (metric, f"{metric}_score") for metric in TASK_METRICS},
}
_SUMMARIES = words("sheets", "summaries")


@dataclass(frozen=True)
class Label:
    task_id: str
    rater: str = ""
    broken: bool | None = None
    scores: dict[str, float] = field(default_factory=dict)
    group: str | None = None
    """The class that recall is reported for, where it is finer than broken or fine."""
    origin: str = field(default="", compare=False)
    """The file or the later version that it comes from."""


def origin_of(labels: Sequence[Label]) -> str:
    origins = ", ".join(dict.fromkeys(label.origin for label in labels if label.origin))
    if any(label.group for label in labels):
        return (
            f"Nobody labelled these tasks: the labels come from what changed in a later version ({origins}). "
            "A task that it left alone may still be broken, so precision is understated."
        )
    raters = ", ".join(sorted({label.rater for label in labels if label.rater})) or "not named"
    return f"The labels come from {origins or 'the caller'}. Raters: {raters}."


def read_labels(file: Path, known: Mapping[str, str]) -> tuple[list[Label], int]:
    """The labels, and the number of rows that have lapsed. `known` gives each task's fingerprint by its id."""
    by_fingerprint = {fingerprint: task_id for task_id, fingerprint in known.items()}
    lapsed = 0
    labels: dict[tuple[str, ...], Label] = {}
    unknown: list[Row] = []
    for row in read_sheet(file, _COLUMNS, ["task_id"]):
        task_id = task_id_in(row, known)
        if task_id not in known and heading(task_id) in _SUMMARIES:
            continue
        broken = row.truth("broken", yes=("broken", "bad", "confirmed"), no=("fine", "ok", "good", "dismissed"))
        scores = {metric: score for metric in TASK_METRICS if (score := row.number(metric)) is not None}
        if broken is None and not scores:
            continue
        for metric, score in scores.items():
            if score < 0 or (metric != "complexity" and not 1 <= score <= 10):
                raise row.error(f"{metric} is {score:g}; the scale is 1 to 10")
        # As in the gate, a decision belongs to the task's content, so it follows a renumbered task.
        if (fingerprint := bare_fingerprint(row.text("fingerprint"))) and fingerprint != known.get(task_id):
            if fingerprint not in by_fingerprint:
                lapsed += 1
                continue
            task_id = by_fingerprint[fingerprint]
        label = Label(task_id, row.word("rater"), broken, scores, origin=file.name)
        if label.task_id not in known:
            unknown.append(row)
        elif fingerprint and not scores:
            _add_decision(labels, label, row.text("decided_at"))
        elif labels.setdefault((label.task_id, label.rater), label) != label:
            raise row.error(f"task {label.task_id} has another, different label from the same rater; fill in 'rater'")
    if unknown:
        ids = list(dict.fromkeys(f"'{row.text('task_id')}'" for row in unknown))
        raise unknown[0].error(f"the benchmark has no task {listing(ids)}; are these labels for another version?")
    if lapsed and not labels:
        raise AuditError(f"{file}: every labelled task has changed or is gone; are these labels for another version?")
    if not labels:
        raise AuditError(f"{file}: no labels. Fill in 'broken', 'fit', 'policy' or 'complexity'.")
    return list(labels.values()), lapsed


def _add_decision(labels: dict[tuple[str, ...], Label], label: Label, decided_at: str) -> None:
    """As on the review page: each unnamed row is somebody's, and of one person's two rows a confirmation wins."""
    person = (label.rater,) if label.rater else ("", decided_at, str(label.broken))
    key = (label.task_id, *person)
    if key not in labels or label.broken:
        labels[key] = replace(labels.get(key, label), broken=label.broken)


def task_id_in(row: Row, known: Collection[str]) -> str:
    """A spreadsheet saves `007` as `7`, and our sheets mask control characters. Enough, if one task alone fits."""
    written, text = str(row.cells.get("task_id", "")), row.text("task_id")
    if written in known:
        return written
    if text in known:
        return text
    if text.isdecimal():
        meant = [name for name in known if name.isdecimal() and name.lstrip("0") == text.lstrip("0")]
    else:
        meant = [name for name in known if safe(name) == text]
    return meant[0] if len(meant) == 1 else text


def labels_from_fixes(cases: Sequence[Case], newer: Benchmark) -> list[Label]:
    """Broken if the maintainers changed its outcome or wording. Changed lookups and removed tasks say neither."""
    later = {task.id: task for task in newer.tasks}
    if not any(case.task.id in later for case in cases):
        raise AuditError(f"{newer.name} has none of these task ids, so it is no later version.")
    labels = []
    for case in cases:
        task = case.task
        change = change_between(task, later[task.id], case.context.usage.writes) if task.id in later else "removed"
        broken = {"outcome": True, "wording": True, "untouched": False}.get(change)
        labels.append(Label(task.id, broken=broken, group=change, origin=newer.name))
    return labels


def blind_sheet(cases: Sequence[Case], size: int, seed: int) -> str:
    """A CSV to label: random tasks in random order, with nothing of what the audit found."""
    if size > len(cases):
        raise AuditError(f"Cannot sample {size} of {count(len(cases), 'task')}.")
    rows = [
        {"task_id": case.task.id, "rater": "", "broken": ""}
        | dict.fromkeys(TASK_METRICS, "")
        | {
            "scenario": case.task.scenario.text,
            "expected_outcome": "\n".join(f"{label}: {text}" for label, text in case.task.criteria.lines()),
            "records": "\n".join(f"{at}: {text}" for at, text in record_lines(case.evidence)),
        }
        for case in random.Random(seed).sample(list(cases), size)
    ]
    return as_csv(rows)
