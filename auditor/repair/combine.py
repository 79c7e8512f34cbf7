"""Repairs that hold one by one must also hold together, since the patch makes them all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from auditor.checks.case import Context
from auditor.repair.model import MECHANICAL, Step, Tried
from auditor.repair.patch import conflict
from auditor.repair.verify import Means, verify
from auditor.repair.verify_copy import edits_record

TOGETHER = "it holds together with the other repairs"


def combined(context: Context, tried: Sequence[Tried], means: Means) -> list[Tried]:
    """A model's repairs come first, since it saw all of a task's findings. A later one that does not fit is refused."""
    by_model = [one for one in tried if one.repair.proposer != MECHANICAL]
    covered = {(one.repair.task, finding) for one in by_model if one.accepted for finding in one.repair.findings}
    others = [
        one
        for one in tried
        if one.repair.proposer == MECHANICAL
        if one.review == "accepted" or not all((one.repair.task, finding) in covered for finding in one.repair.findings)
    ]
    results = _without_conflicts([*by_model, *others])
    while faults := _faults(context, results, means):
        results = [_refused(one, faults[n]) if n in faults else one for n, one in enumerate(results)]
    return results


def _refused(tried: Tried, why: str) -> Tried:
    steps = (*tried.verification.steps, Step(TOGETHER, False, why))
    return replace(tried, verification=replace(tried.verification, steps=steps))


def _has_record(tried: Tried) -> bool:
    return any(map(edits_record, tried.repair.edits))


def _without_conflicts(tried: Sequence[Tried]) -> list[Tried]:
    """Two repairs can meet only in one task, or in the database."""
    results, in_database = [], list[Tried]()
    by_task: dict[str, list[Tried]] = defaultdict(list)
    for one in tried:
        if not one.accepted:
            results.append(one)
            continue
        near = (*by_task[one.repair.task], *in_database)
        if rival := next((other.repair for other in near if conflict(one.repair.edits, other.repair.edits)), None):
            why = f"The repair of {rival.check} in task {rival.task} edits the same value. Apply that, and run again."
            results.append(_refused(one, why))
            continue
        results.append(one)
        by_task[one.repair.task].append(one)
        in_database += [one] if _has_record(one) else []
    return results


def _faults(context: Context, tried: Sequence[Tried], means: Means) -> dict[int, str]:
    """By its number, the last repair of each task that fails with all applied. Those before it may hold without it."""
    accepted = {number: one.repair for number, one in enumerate(tried) if one.accepted}
    if len(accepted) < 2:
        return {}
    # The second opinion and the recorded trials have been heard on each repair.
    verifications = verify(context, list(accepted.values()), replace(means, opinion=None, runs=()), together=True)
    last = {repair.task: number for number, repair in accepted.items()}
    return {
        last[repair.task]: f"With the other repairs applied: {verification.failed[0].detail}"
        for repair, verification in zip(accepted.values(), verifications, strict=True)
        if verification.failed
    }
