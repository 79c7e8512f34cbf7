"""Every witness, in the order in which they speak. Each sees the findings of those before it."""

from collections.abc import Iterable, Mapping

from auditor.checks.case import Check
from auditor.checks.registry import RETIRED
from auditor.errors import AuditError, suggestion
from auditor.plugins.installed import installed
from auditor.witnesses import checks, judges, plugins, policy, replay, runs
from auditor.witnesses.levels import LEVELS, Level, Levels
from auditor.witnesses.witness import Witness


def built_in_ids() -> set[str]:
    own = (check for witness in WITNESSES if witness is not _PLUGINS for check in witness.checks())
    return {check.id for check in (*own, *RETIRED)}


_PLUGINS = plugins.witness(built_in_ids)

WITNESSES: list[Witness] = [
    replay.WITNESS,
    _PLUGINS,
    checks.WITNESS,
    runs.WITNESS,
    judges.WITNESS,
    policy.WITNESS,
]


def every_check() -> list[Check]:
    """Every id that a user may name: first the checks that need no option, last the retired ones."""
    in_order = sorted(WITNESSES, key=lambda witness: (witness is not checks.WITNESS, witness is not _PLUGINS))
    return [*(check for witness in in_order for check in witness.checks()), *RETIRED]


def chosen_levels(table: Mapping[str, str], ignore: Iterable[str] = ()) -> Levels:
    """A `[checks]` table with the checks to `ignore` switched off. A wrong id or level is refused."""
    chosen = [*table.items(), *((check, "off") for check in ([ignore] if isinstance(ignore, str) else ignore))]
    # Settings may name a plug-in's check that is broken or switched off.
    known = sorted(built_in_ids() | {plugin.name for plugin in installed("check")}) if chosen else []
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
