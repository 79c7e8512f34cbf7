"""Find the broken tasks in an agent benchmark, and prove each finding."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from auditor.benchmark import Attempt, Format, Grade
    from auditor.errors import AuditError
    from auditor.llm.options import ModelOptions
    from auditor.pipeline import audit
    from auditor.play.options import PlayOptions
    from auditor.release.gate import gate
    from auditor.report.model import Report
    from auditor.sources import grade, load

__all__ = [
    "Attempt",
    "AuditError",
    "Format",
    "Grade",
    "ModelOptions",
    "PlayOptions",
    "Report",
    "audit",
    "gate",
    "grade",
    "load",
]

_HOMES = {
    "Attempt": "benchmark",
    "AuditError": "errors",
    "Format": "benchmark",
    "Grade": "benchmark",
    "ModelOptions": "llm.options",
    "PlayOptions": "play.options",
    "Report": "report.model",
    "audit": "pipeline",
    "gate": "release.gate",
    "grade": "sources",
    "load": "sources",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `audit --help` does not pay for the whole pipeline.
    if name not in _HOMES:
        raise AttributeError(f"module 'auditor' has no attribute {name!r}")
    return getattr(import_module(f"auditor.{_HOMES[name]}"), name)
