"""Which tasks teach the guidelines, and which test them."""

from collections.abc import Sequence

from auditor.checks.case import Case
from auditor.errors import AuditError


def divide(
    cases: Sequence[Case], train: Sequence[Case] | None, test: Sequence[Case] | None, share: float | None
) -> tuple[list[Case], list[Case]]:
    """The training and the held-out tasks. A side that is not given is the rest; `share` is taken from training."""
    if share is not None:
        # A fingerprint is a hash, so its order is a shuffle that renumbering the tasks does not change.
        shuffled = sorted({case.task.fingerprint for case in train or cases})
        aside = set(shuffled[: max(1, round(share * len(shuffled)))])
        test = [case for case in train or cases if case.task.fingerprint in aside]
        train = _without(train or cases, test)
    elif train is None:
        train = _without(cases, test or ())
    held_out = _without(test or cases, train)
    if not held_out:
        raise AuditError(
            "No task is held out, so a gain could not be measured. Set some aside with --hold-out 0.3, "
            "or name two splits with --split and --test-split."
        )
    if not train:
        raise AuditError("Every task is held out, so none is left to learn from. Hold out fewer.")
    return list(train), held_out


def _without(cases: Sequence[Case], others: Sequence[Case]) -> list[Case]:
    """By content, so that a copy of a training task is not held out."""
    taken = {case.task.fingerprint for case in others}
    return [case for case in cases if case.task.fingerprint not in taken]
