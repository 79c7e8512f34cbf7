"""The repairs as the description of a pull request."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark, Edit, Finding, Task
from auditor.benchmark.values import count, dig, listing
from auditor.errors import dotted
from auditor.evidence.text import clip
from auditor.repair.model import MECHANICAL, Tried, Verification
from auditor.repair.patch import needs_a_person
from auditor.repair.votes import LeftOut
from auditor.report.counterexample import trial_sentence
from auditor.report.findings_csv import citation_line
from auditor.report.markdown_text import inert

_LONGEST_QUOTE = 400
_MOST_CITATIONS = 3
_MOST_TRIALS = 12
_IN_PATCH = "In the patch"
_TO_CHOOSE = "Not in the patch: alternatives to choose from"
_BY_HAND = "Not in the patch: to make and check by hand, since the file cannot be edited"
_UNPROVEN = "Not in the patch: not verified"
_FAILED = "Not in the patch: failed verification"
_OUTCOMES = {True: "Passed", False: "**Failed**", None: "Not done"}
_COMPARABLE = {
    True: "Old scores stay comparable",
    False: "Old scores are not comparable",
    None: "It is not known whether old scores stay comparable",
}


def description(
    benchmark: Benchmark, tried: Sequence[Tried], left_out: Sequence[LeftOut] = (), scope: Sequence[str] = ()
) -> str:
    """Every repair with its evidence, its edits and its proof. Those that are not in the patch come last."""
    sections: dict[str, list[Tried]] = {title: [] for title in (_IN_PATCH, _TO_CHOOSE, _BY_HAND, _UNPROVEN, _FAILED)}
    for one in tried:
        if one.accepted or one.review in (None, "accepted"):
            sections[_section(one)].append(one)
    tasks = {task.id: task for task in benchmark.tasks}
    source = Path(benchmark.name)  # a pull request has no use for the folders of its author's machine
    name = source.name if source.is_absolute() else benchmark.name
    lines = [f"# Repairs for {inert(name)}", "", *_opening(sections[_IN_PATCH])]
    lines += ["## What was checked", "", *(f"- {inert(line)}" for line in scope), ""] if scope else []
    for title, section in sections.items():
        lines += [f"## {title}", ""] if section else []
        for one in section:
            lines += _repair(one, tasks.get(one.repair.task))
    lines += ["## Left out after review", ""] if left_out else []
    lines += [f"- Task {inert(one.task)}, {one.why.replace('-', ' ')}: {inert(one.reason)}" for one in left_out]
    return "\n".join(lines).rstrip() + "\n"


def _section(tried: Tried) -> str:
    if tried.accepted:
        return _IN_PATCH
    if needs_a_person(tried.repair.edits):
        return _BY_HAND
    if tried.verification.failed:
        return _FAILED
    return _TO_CHOOSE if tried.repair.alternative else _UNPROVEN


def _task_ids(tried: Sequence[Tried]) -> list[str]:
    return list(dict.fromkeys(one.repair.task for one in tried))


def _opening(accepted: Sequence[Tried]) -> Iterator[str]:
    if not accepted:
        yield from ("The patch is empty.", "")
        return
    yield from (f"The patch makes {count(len(accepted), 'repair')} in {count(len(_task_ids(accepted)), 'task')}.", "")
    left = _task_ids(accepted)
    # One repair that moves a task's scores decides for the task, whatever its other repairs do.
    for comparable in (False, None, True):
        ids = _task_ids([one for one in accepted if one.verification.comparable is comparable])
        if ids := [task for task in ids if task in left]:
            yield f"- {_COMPARABLE[comparable]}: {inert(listing(ids, len(ids)))}."
        left = [task for task in left if task not in ids]
    yield ""


def _repair(tried: Tried, task: Task | None) -> Iterator[str]:
    repair = tried.repair
    proposer = "without a model" if repair.proposer == MECHANICAL else f"by {inert(repair.proposer)}"
    yield from (f"### Task {inert(repair.task)}: {inert(repair.check)}", "")
    yield from (f"Proposed {proposer}: {inert(repair.summary)}", "")
    parts = {
        "Evidence": [line for finding in repair.findings for line in _evidence(finding)],
        "Edits": [_edit(edit, task) for edit in repair.edits],
        "Verification": list(_proof(tried.verification)),
    }
    for title, lines in parts.items():
        yield from (f"**{title}**", "", *lines, "") if lines else ()


def _evidence(finding: Finding) -> Iterator[str]:
    yield f"- Found by {inert(finding.check)}: {inert(finding.message)}"
    for citation in finding.evidence[:_MOST_CITATIONS]:
        yield f"  - From {inert(clip(citation_line(citation), _LONGEST_QUOTE))}"
    if trial := trial_sentence(finding):
        yield f"  - Tried on the grader: {inert(trial)}"


def _edit(edit: Edit, task: Task | None) -> str:
    """Whole enough to make by hand, since a repair that is not in the patch has no other form."""
    path, old = edit.place.path, None
    where = f"In {inert(edit.place.file.name)}"
    if task and task.place and edit.place == task.place.below(*path[len(task.place.path) :]):
        path = path[len(task.place.path) :]
        where, old = f"{where}, in the task", dig(task.raw, path)
    place = inert(dotted(path))
    if edit.kind == "insert":
        return f"- {where}, insert at {place}: {_value(edit.value)}"
    action = f"remove {place}" if edit.kind == "remove" else f"set {place} to {_value(edit.value)}"
    return f"- {where}, {action}" + ("" if old is None else f"\n  - It was {_value(old)}")


def _value(value: Any) -> str:
    return inert(json.dumps(value, ensure_ascii=False, default=str))


def _proof(verification: Verification) -> Iterator[str]:
    for step in verification.steps:
        yield f"- {_OUTCOMES[step.passed]}: {inert(step.name)}" + (f". {inert(step.detail)}" if step.detail else "")
    for passes, verb in ((True, "pass"), (False, "fail")):
        moved = [f"{t.run} (task {t.task}, trial {t.trial})" for t in verification.moved if t.passes is passes]
        if moved:
            yield f"- Recorded trials that now {verb}: {inert(listing(moved, _MOST_TRIALS))}"
    if verification.verified:
        yield f"- {_COMPARABLE[verification.comparable]}."
