"""Every witness, in the order in which they speak. Each sees the findings of those before it."""

from auditor.checks.case import Check
from auditor.checks.registry import RETIRED
from auditor.witnesses import checks, judges, replay, runs
from auditor.witnesses.witness import Witness

WITNESSES: list[Witness] = [
    replay.WITNESS,
    checks.WITNESS,
    runs.WITNESS,
    judges.WITNESS,
]


def every_check() -> list[Check]:
    """Every id that a user may name: first the checks that need no option, last the retired ones."""
    in_order = sorted(WITNESSES, key=lambda witness: witness is not checks.WITNESS)
    return [*(check for witness in in_order for check in witness.checks()), *RETIRED]
