"""What people decided on the review page. `report/page/entries.js` and `sheet.js` read and merge in the same way."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditor.files import check_version
from auditor.report.decisions_format import COLUMNS, CONFIRMING, DISMISSING, REQUIRED
from auditor.report.model import DECISIONS_VERSION
from auditor.sources.sheet import Row, read_sheet, unguarded

_VERDICTS = {True: "yes", False: "no", None: "open"}


@dataclass(frozen=True)
class Entry:
    """One version of all that one person says about one task."""

    task_id: str
    fingerprint: str
    broken: bool | None
    """None if the person only judged repairs, or withdrew a decision."""
    findings: frozenset[str]
    """The findings that the person saw. With none listed, a dismissal covers all of the task's."""
    rater: str = ""
    reason: str = ""
    repairs_accepted: frozenset[str] = frozenset()
    repairs_rejected: frozenset[str] = frozenset()
    decided_at: str = ""
    replaces: frozenset[str] = frozenset()
    """The `version` of each entry of the same person that they had before them when they made this one."""
    extra: dict[str, str] = field(default_factory=dict, compare=False)
    """The cells of columns that somebody added."""

    @property
    def version(self) -> str:
        return f"{_VERDICTS[self.broken]}_{self.decided_at or 'undated'}"

    @property
    def replaces_confirmation(self) -> bool:
        return any(version.startswith(f"{_VERDICTS[True]}_") for version in self.replaces)


@dataclass(frozen=True)
class Decision(Entry):
    """An entry that confirms its task as broken or dismisses its findings."""

    broken: bool


def bare_fingerprint(fingerprint: str) -> str:
    """The page writes `fp_` before each, so that no spreadsheet takes one for a number."""
    return fingerprint.lower().removeprefix("fp_")


def read_entries(files: Sequence[str | Path]) -> list[Entry]:
    """Every row of the files, also those that another replaces: see `standing`."""
    return [entry for file in files for entry in _entries(Path(file))]


def standing(entries: Sequence[Entry]) -> list[Entry]:
    """Without those that their own author replaced. Being newer is not enough: an entry names what it replaces."""
    replaced = {
        (entry.fingerprint, entry.rater.lower(), version)
        for entry in entries
        if entry.decided_at
        for version in entry.replaces - {entry.version}
    }
    return [entry for entry in entries if (entry.fingerprint, entry.rater.lower(), entry.version) not in replaced]


def read_decisions(files: Sequence[str | Path]) -> list[Decision]:
    """The confirmations and dismissals that stand."""
    return [entry for entry in standing(read_entries(files)) if isinstance(entry, Decision)]


def _entries(file: Path) -> Iterator[Entry]:
    for row in read_sheet(file, COLUMNS, REQUIRED):
        check_version(int(row.number("version") or DECISIONS_VERSION), DECISIONS_VERSION, file)
        broken = row.truth("broken", yes=CONFIRMING, no=DISMISSING)
        accepted, rejected = _fingerprints(row, "repairs_accepted"), _fingerprints(row, "repairs_rejected")
        if not row.text("fingerprint"):
            if broken is None and not (accepted or rejected):
                continue
            raise row.error("no task_fingerprint, so the decision could not lapse when its task changes")
        entry = Entry(
            task_id=row.text("task_id"),
            fingerprint=bare_fingerprint(row.text("fingerprint")),
            broken=broken,
            findings=_fingerprints(row, "findings"),
            rater=row.text("rater"),
            reason=row.text("reason"),
            repairs_accepted=accepted,
            repairs_rejected=rejected,
            decided_at=row.text("decided_at"),
            replaces=frozenset(row.text("replaces").split()),
            extra=_extra(row),
        )
        yield entry if broken is None else Decision(**vars(entry))


def _fingerprints(row: Row, column: str) -> frozenset[str]:
    return frozenset(map(bare_fingerprint, row.text(column).split()))


def _extra(row: Row) -> dict[str, str]:
    known = {steps[0] for steps in row.keys.values()}
    cells = {name: unguarded(cell) for name, cell in row.entry.items() if name and name not in known}
    return {str(unguarded(name)): str(cell) for name, cell in cells.items() if cell not in (None, "")}


def for_page(decisions: Sequence[Entry]) -> dict[str, Any]:
    """By task fingerprint, the decision that counts, with everybody's under `entries`. A confirmation wins."""
    by_task = defaultdict(list)
    for entry in decisions:
        by_task[entry.fingerprint].append(entry)
    page = {}
    for fingerprint, entries in by_task.items():
        gravest = max(reversed(entries), key=lambda entry: (entry.broken is not None, entry.broken))
        counts = {key: _plain(gravest)[key] for key in ("broken", "reason", "rater", "findings")}
        page[fingerprint] = counts | {"entries": [_plain(entry) for entry in entries]}
    return page


def _plain(entry: Entry) -> dict[str, Any]:
    plain = {key: sorted(value) if isinstance(value, frozenset) else value for key, value in vars(entry).items()}
    return plain | {"findings": sorted(entry.findings) or None}
