"""How the local judge's figures are shown, so that none suggests a check that was not made."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from rich.text import Text

from auditor.benchmark.values import count
from auditor.judges.local import NAME as LOCAL
from auditor.report.console import figure, styled
from auditor.report.model import Report

LOCAL_LEGEND = "Local fit only says that graded values have a source. ~ marks an estimate."
LOCAL_STUDY_NOTE = (
    "The local judge's fit only says that graded values can be traced to the scenario or the records. "
    "Its complexity and coverage are estimates wherever they rest on matched words."
)


def is_local(judges: Collection[str]) -> bool:
    """Whether the headline figures are the local judge's."""
    return set(judges) == {LOCAL}


def metric_name(metric: str, judges: Collection[str]) -> str:
    return "fit (traced only)" if metric == "fit" and is_local(judges) else metric


def marked(value: float | None, estimated: bool, form: str = ".2f") -> str:
    return "~" * (estimated and value is not None) + figure(value, form)


def figure_line(report: Report, forms: Mapping[str, str]) -> Text:
    """The headline figures for the terminal, each in its form."""
    estimates = report.estimates.get(LOCAL, []) if is_local(report.judges) else []
    figures = [
        styled(f"{metric_name(name, report.judges)} ", (marked(report.metrics[name], name in estimates, form), "bold"))
        for name, form in forms.items()
        if name in report.metrics
    ]
    return Text("  ").join([*figures, styled(("(~ est.)", "dim"))] if estimates else figures)


def policy_line(report: Report) -> str:
    """The counts behind the coverage, which takes in only the items that have enough tasks."""
    policy = report.policy
    total, ruled = len(policy.items), len(policy.items) - len(policy.without_rule)
    parts = []
    if report.metrics.get("coverage") is not None:
        mark = "~" * (is_local(report.judges) and "coverage" in report.estimates.get(LOCAL, []))
        covered = sum(item.tasks >= policy.coverage_k for item in policy.items)
        parts.append(f"{mark}{covered:,} covered (in {policy.coverage_k:,}+ tasks)")
        if thin := total - covered - len(policy.unexercised):
            parts.append(f"{mark}{thin:,} in fewer")
        parts.append(f"{mark}{len(policy.unexercised):,} in no task")
    counts = f": {', '.join(parts)}" if parts else ""
    return f"{count(total, 'policy item')}{counts}. Rules decide {ruled or 'none'}. --all lists everything."


def level_lines(report: Report) -> list[str]:
    """What the user switched off or changed, which no summary may keep quiet."""
    by_level = defaultdict(list)
    for check, level in report.check_levels.items():
        by_level[level].append(check)
    return [
        f"{'Switched off' if level == 'off' else f'Set to {level}'}: {', '.join(checks)}."
        for level, checks in sorted(by_level.items(), key=lambda pair: pair[0] != "off")
    ]


def study_notes(judges: Collection[str]) -> list[str]:
    return [LOCAL_STUDY_NOTE] if is_local(judges) else []
