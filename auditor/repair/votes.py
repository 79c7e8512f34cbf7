"""Which repairs people accepted on the review page, and why the patch lacks the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from auditor.benchmark.values import listing
from auditor.pipeline import Examination
from auditor.release.decisions import Entry, standing
from auditor.repair.model import Review, Tried

Why = Literal[
    "rejected", "disputed", "undecided", "lapsed", "not-selected", "dismissed", "not-reproduced", "unverified"
]


@dataclass(frozen=True)
class Vote:
    task_id: str
    task: str
    """The task's fingerprint."""
    repair: str
    rater: str
    accepts: bool


@dataclass(frozen=True)
class LeftOut:
    task: str
    repair: str
    why: Why
    reason: str

    @property
    def is_owed(self) -> bool:
        """Whether a person asked for it, and another run may yet make it."""
        return self.why in ("not-reproduced", "unverified")


def votes_in(entries: Sequence[Entry]) -> list[Vote]:
    """Every entry that stands counts, so one person's two files can dispute a repair, as two people can."""
    votes = (
        Vote(entry.task_id, entry.fingerprint, repair, entry.rater, accepts)
        for entry in standing(entries)
        for accepts, repairs in ((True, entry.repairs_accepted), (False, entry.repairs_rejected))
        for repair in sorted(repairs)
    )
    return list(dict.fromkeys(votes))


def _by_repair(votes: Sequence[Vote]) -> dict[str, list[Vote]]:
    grouped = defaultdict(list)
    for vote in votes:
        grouped[vote.repair].append(vote)
    return grouped


def _review(votes: Sequence[Vote]) -> Review:
    if not votes:
        return "undecided"
    if all(vote.accepts for vote in votes):
        return "accepted"
    return "disputed" if any(vote.accepts for vote in votes) else "rejected"


def reviewed(tried: Sequence[Tried], votes: Sequence[Vote]) -> list[Tried]:
    given = _by_repair(votes)
    return [replace(one, review=_review(given.get(one.repair.fingerprint, ()))) for one in tried]


def left_out(
    tried: Sequence[Tried], votes: Sequence[Vote], audited: Examination, dismissed: set[str], lacking: Sequence[str]
) -> Iterator[LeftOut]:
    """`dismissed` are the fingerprints of tasks with a dismissed finding, and `lacking` the options not given."""
    given = _by_repair(votes)
    for one in tried:
        own = given.get(one.repair.fingerprint, [])
        if one.review == "accepted" and not one.accepted:
            reason = f"It was accepted, but is not verified. {one.verification.obstacle}"
            yield LeftOut(one.repair.task, one.repair.fingerprint, "unverified", reason)
        elif one.review and one.review != "accepted":
            yield LeftOut(one.repair.task, one.repair.fingerprint, one.review, _who(own))
    made = {one.repair.fingerprint for one in tried}
    ids = {task.fingerprint: task.id for task in audited.cases[0].context.benchmark.tasks}
    selected = {task.fingerprint for task in audited.report.tasks}
    for repair, own in given.items():
        review, task = _review(own), own[0].task
        if repair in made:
            continue
        why: tuple[Why, str]
        if task not in ids:
            why = "lapsed", "The task has changed or is gone since the decision, as it is once the repair is applied."
        elif review != "accepted":
            why = review, _who(own)
        elif task not in selected:
            why = "not-selected", "It was accepted, but --task or --split leaves its task out."
        elif task in dismissed:
            why = "dismissed", "It was accepted, but the task's findings were dismissed."
        else:
            why = "not-reproduced", _not_reproduced(repair, lacking)
        yield LeftOut(ids.get(task, own[0].task_id), repair, *why)


def _who(votes: Sequence[Vote]) -> str:
    sides = {
        verb: list(dict.fromkeys(vote.rater or "an unnamed reviewer" for vote in votes if vote.accepts is accepts))
        for verb, accepts in (("Accepted", True), ("Rejected", False))
    }
    told = [f"{verb} by {listing(names, len(names))}." for verb, names in sides.items() if names]
    return " ".join(told) or "Nobody has accepted or rejected it."


def _not_reproduced(repair: str, lacking: Sequence[str]) -> str:
    options = f"This run lacks {', '.join(lacking)}: give those that the page was made with. " if lacking else ""
    return (
        f"It was accepted, but this run does not propose it. {options}"
        f"If the proposal has changed, decide again and take fp_{repair} out of the decisions."
    )
