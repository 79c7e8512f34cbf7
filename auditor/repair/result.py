"""What `audit fix` comes to, as data, as JSON and on the terminal."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.console import Console

from auditor.benchmark import Benchmark, Edit, Finding
from auditor.benchmark.values import count, listing
from auditor.repair.model import Tried
from auditor.repair.patch import Change, as_patch, needs_a_person
from auditor.repair.votes import LeftOut
from auditor.report.console import indented, styled, table
from auditor.report.model import Scope

_STYLES = {
    "mended": "bold green",
    "to choose": "cyan",
    "by hand": "cyan",
    "not verified": "yellow",
    "failed": "bold red",
}
_MOST_SHOWN = 20


@dataclass(frozen=True)
class Unmended:
    """A task that the patch leaves flagged, or leaves alone though a person confirmed that it is broken."""

    task: str
    findings: tuple[Finding, ...]
    reason: str


@dataclass(frozen=True)
class Fix:
    benchmark: Benchmark
    tried: tuple[Tried, ...]
    changes: tuple[Change, ...]
    """The files after all the accepted repairs."""
    unmended: tuple[Unmended, ...] = ()
    dismissed: int = 0
    incomplete: tuple[str, ...] = ()
    scope: Scope | None = None
    """What the audit behind it looked at. A task that it did not assess gets no repair, however broken."""
    left_out: tuple[LeftOut, ...] = ()
    """With decisions, each repair that was proposed or decided on and is not in the patch."""
    scope_lines: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        """Where the patch applies."""
        files = (task.file for task in self.benchmark.tasks if task.file)
        return self.benchmark.folder or next(files, Path()).parent

    @property
    def patch(self) -> bytes:
        return as_patch(self.changes, self.folder)


def status(tried: Tried) -> str:
    if tried.verification.verified:
        return "mended" if tried.accepted else "to choose"
    if needs_a_person(tried.repair.edits):
        return "by hand"
    return "failed" if tried.verification.failed else "not verified"


def as_json(fix: Fix) -> dict[str, Any]:
    return {
        "format_version": 1,
        "source": fix.benchmark.name,
        "repairs": [_repair_json(tried, fix.folder) for tried in fix.tried],
        "not_mended": [
            {"task": left.task, "checks": _checks(left.findings), "reason": left.reason} for left in fix.unmended
        ],
        "left_out": [
            {"task": one.task, "fingerprint": one.repair, "why": one.why, "reason": one.reason} for one in fix.left_out
        ],
        "dismissed": fix.dismissed,
        "files": [_name(change.file, fix.folder) for change in fix.changes],
        "incomplete": list(fix.incomplete),
        "scope": fix.scope and fix.scope.model_dump(mode="json"),
    }


def _repair_json(tried: Tried, folder: Path) -> dict[str, Any]:
    repair, verification = tried.repair, tried.verification
    return {
        "task": repair.task,
        "check": repair.check,
        "fingerprint": repair.fingerprint,
        "review": tried.review,
        "verified": verification.verified,
        "edits": [_edit_json(edit, folder) for edit in repair.edits],
        "in_patch": tried.accepted,
        "alternative": repair.alternative,
        "summary": repair.summary,
        "proposer": repair.proposer,
        "findings": [finding.model_dump(mode="json") for finding in repair.findings],
        "steps": [asdict(step) for step in verification.steps],
        "moved": [asdict(trial) for trial in verification.moved],
        "comparable": verification.comparable,
    }


def _edit_json(edit: Edit, folder: Path) -> dict[str, Any]:
    where = {"kind": edit.kind, "file": _name(edit.place.file, folder), "path": list(edit.place.path)}
    return where if edit.kind == "remove" else where | {"value": edit.value}


def _name(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file, folder)).as_posix()


def _checks(findings: tuple[Finding, ...]) -> list[str]:
    return list(dict.fromkeys(finding.check for finding in findings))


def print_fix(fix: Fix, out: Console) -> None:
    accepted = [tried for tried in fix.tried if tried.accepted]
    tasks = count(len({tried.repair.task for tried in accepted}), "task")
    out.print(styled((fix.benchmark.name, "bold"), f"  {count(len(accepted), 'verified repair')} in {tasks}"))
    for reason in fix.incomplete:
        out.print(styled(("Incomplete: ", "bold red"), reason))
    for label in _STYLES:
        group = [tried for tried in fix.tried if status(tried) == label and (tried.accepted or not tried.review)]
        for tried in group[:_MOST_SHOWN]:
            _print_repair(tried, out)
        if rest := [tried.repair.task for tried in group[_MOST_SHOWN:]]:
            out.print(styled("\n", (label, _STYLES[label]), f"  {len(rest)} more, in tasks {listing(rest)}"))
    _print_skipped_steps(accepted, out)
    _print_left_out(fix.left_out, out)
    _print_unmended(fix, out)
    if fix.scope_lines:
        out.print(styled("\n", "\n".join(fix.scope_lines)))


def _print_repair(tried: Tried, out: Console) -> None:
    repair, verification, label = tried.repair, tried.verification, status(tried)
    out.print(styled("\n", (label, _STYLES[label]), f"  {', '.join(_checks(repair.findings))}  task {repair.task}"))
    out.print(indented(styled(repair.summary)))
    lacking = [step for step in verification.steps if step.needed and step.passed is None]
    for step in verification.failed or lacking:
        out.print(indented(styled((f"{'Failed' if step.passed is False else 'Not done'}: ", "red"), step.detail)))
    if moved := verification.moved:
        passing = sum(trial.passes for trial in moved)
        out.print(indented(styled(f"Recorded trials: {passing} now pass, and {len(moved) - passing} now fail.")))


def _print_skipped_steps(accepted: list[Tried], out: Console) -> None:
    steps = (step for tried in accepted for step in tried.verification.steps)
    if skipped := Counter((step.name, step.detail) for step in steps if step.passed is None):
        out.print(styled(("\nSteps of verification that were not done", "bold")))
        rows = [(name, times, detail) for (name, detail), times in skipped.items()]
        out.print(indented(table(("step", "repairs", "why"), rows)))


def _print_left_out(left_out: Sequence[LeftOut], out: Console) -> None:
    tasks = defaultdict(list)
    for one in left_out:
        tasks[one.why.replace("-", " "), one.reason].append(one.task)
    if left_out:
        out.print(styled((f"\nLeft out of the patch: {count(len(left_out), 'repair')}", "bold")))
    for (why, reason), ids in tasks.items():
        out.print(indented(styled((why, "yellow"), f"  {listing(ids, _MOST_SHOWN)}: {reason}")))


def _print_unmended(fix: Fix, out: Console) -> None:
    if fix.unmended:
        out.print(styled((f"\nNot mended: {count(len(fix.unmended), 'task')}", "bold")))
    for reason in dict.fromkeys(left.reason for left in fix.unmended):
        tasks = [left.task for left in fix.unmended if left.reason == reason]
        out.print(indented(styled(f"{listing(tasks, _MOST_SHOWN)}: {reason}")))
    repaired = {tried.repair.task for tried in fix.tried if tried.accepted}
    if partly := [left.task for left in fix.unmended if left.task in repaired]:
        out.print(indented(styled(f"Still flagged after a repair of another finding: {listing(partly, _MOST_SHOWN)}.")))
    if fix.dismissed:
        out.print(styled(f"\nLeft alone: {count(fix.dismissed, 'dismissed finding')}."))
