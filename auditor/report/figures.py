"""How the local judge's figures are shown, so that none suggests a check that was not made."""

from collections.abc import Collection

from auditor.judges.local import NAME as LOCAL
from auditor.report.console import figure
from auditor.report.model import Report

LOCAL_LEGEND = "Fit only says that graded values have a source. ~ marks an estimate from words."
LOCAL_STUDY_NOTE = (
    "The local judge's fit only says that graded values can be traced to the scenario or the records. "
    "Its complexity and coverage are estimates wherever they rest on matched words."
)


def is_local(judges: Collection[str]) -> bool:
    """Whether the headline figures are the local judge's."""
    return set(judges) == {LOCAL}


def metric_name(metric: str, judges: Collection[str]) -> str:
    return "fit (values traced)" if metric == "fit" and is_local(judges) else metric


def marked(value: float | None, estimated: bool, form: str = ".2f") -> str:
    return "~" * (estimated and value is not None) + figure(value, form)


def headline_estimates(report: Report) -> list[str]:
    return report.estimates.get(LOCAL, []) if is_local(report.judges) else []


def study_notes(judges: Collection[str]) -> list[str]:
    return [LOCAL_STUDY_NOTE] if is_local(judges) else []
