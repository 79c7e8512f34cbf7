"""Every witness, in the order in which they speak. Each sees the findings of those before it."""

from collections.abc import Iterable, Mapping

from auditor.checks.case import Check
from auditor.checks.registry import RETIRED
from auditor.errors import AuditError, suggestion
from auditor.witnesses import checks, judges, policy, replay, runs
from auditor.witnesses.levels import LEVELS, Level, Levels
from auditor.witnesses.witness import Witness

WITNESSES: list[Witness] = [
    replay.WITNESS,
    checks.WITNESS,
    runs.WITNESS,
    judges.WITNESS,
    policy.WITNESS,
]


def every_check() -> list[Check]:
    """Every id that a user may name: first the checks that need no option, last the retired ones."""
    in_order = sorted(WITNESSES, key=lambda witness: witness is not checks.WITNESS)
    return [*(check for witness in in_order for check in witness.checks()), *RETIRED]


def chosen_levels(table: Mapping[str, str], ignore: Iterable[str] = ()) -> Levels:
    """A `[checks]` table with the checks to `ignore` switched off. A wrong id or level is refused."""
    chosen = [*table.items(), *((check, "off") for check in ([ignore] if isinstance(ignore, str) else ignore))]
    known = [check.id for check in every_check()] if chosen else []
    levels: dict[str, Level] = {}
    for typed, word in chosen:
        check = typed.strip().lower().replace("_", "-")
        if check not in known:
            raise AuditError(f"'{typed}' is no check.{suggestion(check, known)} `audit list` shows the checks.")
        level = next((level for level in LEVELS if level == str(word).strip().lower()), None)
        if level is None:
            raise AuditError(f"{check} can be {', '.join(LEVELS)}; not '{word}'.{suggestion(str(word), LEVELS)}")
        levels[check] = level
    return dict(sorted(levels.items()))
