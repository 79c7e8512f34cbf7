"""The decisions file's columns and words, which the gate and the review page share."""

from typing import Any

from auditor.words import words

COLUMNS = {
    "task_id": ("task_id", "task", "id"),
    "rater": ("rater",),
    "broken": ("broken",),
    "reason": ("reason",),
    "fingerprint": ("task_fingerprint", "fingerprint"),
    "findings": ("findings",),
    "version": ("format_version",),
    "repairs_accepted": ("repairs_accepted",),
    "repairs_rejected": ("repairs_rejected",),
    "decided_at": ("decided_at",),
    "replaces": ("replaces",),
}
"""In the export's order, each with the headings that it can have. The export writes the first."""
REQUIRED = ("task_id", "fingerprint", "broken")
CONFIRMING = ("broken", "confirmed")
DISMISSING = ("fine", "dismissed")


def decisions_format() -> dict[str, Any]:
    return {
        "columns": COLUMNS,
        "required": REQUIRED,
        "yes": sorted(words("sheets", "yes").union(CONFIRMING)),
        "no": sorted(words("sheets", "no").union(DISMISSING)),
        "blank": sorted(words("sheets", "blank")),
    }
