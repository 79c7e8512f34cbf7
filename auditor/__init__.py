"""Find the broken tasks in an agent benchmark, and prove each finding."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from auditor.version import __version__ as __version__

if TYPE_CHECKING:
    from auditor.benchmark import (
        Action,
        Attempt,
        Benchmark,
        Citation,
        Criteria,
        Edit,
        Finding,
        Format,
        Grade,
        Part,
        Place,
        Scenario,
        Source,
        Task,
        Tool,
        Weight,
    )
    from auditor.benchmark.environment import Toolbox
    from auditor.checks.case import Case, Check, Context
    from auditor.errors import AuditError
    from auditor.judges.verdict import Judge, Verdict
    from auditor.llm.options import ModelOptions
    from auditor.pipeline import audit
    from auditor.play.options import PlayOptions
    from auditor.release.gate import gate
    from auditor.report.model import Report
    from auditor.sources import grade, load

__all__ = [
    "Action",
    "Attempt",
    "AuditError",
    "Benchmark",
    "Case",
    "Check",
    "Citation",
    "Context",
    "Criteria",
    "Edit",
    "Finding",
    "Format",
    "Grade",
    "Judge",
    "ModelOptions",
    "Part",
    "Place",
    "PlayOptions",
    "Report",
    "Scenario",
    "Source",
    "Task",
    "Tool",
    "Toolbox",
    "Verdict",
    "Weight",
    "audit",
    "gate",
    "grade",
    "load",
]

_HOMES = {
    "Action": "benchmark",
    "Attempt": "benchmark",
    "AuditError": "errors",
    "Benchmark": "benchmark",
    "Case": "checks.case",
    "Check": "checks.case",
    "Citation": "benchmark",
    "Context": "checks.case",
    "Criteria": "benchmark",
    "Edit": "benchmark",
    "Finding": "benchmark",
    "Format": "benchmark",
    "Grade": "benchmark",
    "Judge": "judges.verdict",
    "ModelOptions": "llm.options",
    "Part": "benchmark",
    "Place": "benchmark",
    "PlayOptions": "play.options",
    "Report": "report.model",
    "Scenario": "benchmark",
    "Source": "benchmark",
    "Task": "benchmark",
    "Tool": "benchmark",
    "Toolbox": "benchmark.environment",
    "Verdict": "judges.verdict",
    "Weight": "benchmark",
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
