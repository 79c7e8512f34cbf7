"""The user's word on each check: off, or a severity of their own. It holds for every witness."""

from collections.abc import Iterable, Mapping
from typing import Literal, get_args

from auditor.benchmark import Finding, Severity, Weight
from auditor.benchmark.finding import SEVERITIES

Level = Literal["off", "note", "warning", "error"]
LEVELS: tuple[Level, ...] = get_args(Level)

Levels = Mapping[str, Level]
"""By check id. A check that is not named keeps its own severities."""


def at_levels(findings: Iterable[Finding], levels: Levels, raising: bool = True) -> list[Finding]:
    """The findings as the user wants them. Without `raising`, none is graver than its check could show."""
    kept = []
    for finding in findings:
        level = levels.get(finding.check, finding.severity)
        if level == "off":
            continue
        raised = SEVERITIES.index(level) < SEVERITIES.index(finding.severity)
        # No setting brings back a claim that was thrown out.
        thrown_out = finding.refuted or finding.rebutted or not finding.verified
        unchanged = level == finding.severity or (raised and (thrown_out or not raising))
        kept.append(finding if unchanged else _with_severity(finding, level, raised))
    return kept


def _with_severity(finding: Finding, severity: Severity, raised: bool) -> Finding:
    # An error that becomes a warning still has firm evidence, and a note that becomes one has gained none.
    weights = {"error": Weight.ERROR, "warning": Weight.MINOR if raised else Weight.FIRM, "note": 0.0}
    return finding.model_copy(update={"severity": severity, "weight": weights[severity]})
