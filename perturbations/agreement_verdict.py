"""Whether a judge agrees with the labels and, if not, which measure it fails."""

from collections.abc import Mapping
from typing import Any

from auditor.report.console import figure
from auditor.report.study import with_interval
from perturbations.levels import SIGNIFICANT

Figures = Mapping[str, Any]


def shortfall_on_broken(by_flag: Figures, own_scores: Figures | None) -> str | None:
    """The first test that the judge fails against labels of broken and fine."""
    # Risk can rank the broken tasks first and still flag none of them.
    if by_flag["recall"] == 0:
        return "it flags none of the broken tasks"
    if (kappa := by_flag["cohen_kappa"] or 0) <= 0:
        return f"it flags no larger share of the broken tasks than of the fine ones (Cohen's κ {figure(kappa)})"
    for measure, found in (("risk is", by_flag), ("the model's own scores are", own_scores)):
        if found is not None and not _beyond_chance(found, SIGNIFICANT):
            return f"{measure} not shown to rank the broken tasks first ({_tau(found)}; {_needed(SIGNIFICANT)})"
    return None


def shortfall_on_scores(by_metric: Mapping[str, Figures]) -> str | None:
    """One metric is enough, so the level is divided among those that are tested."""
    level = SIGNIFICANT / max(len(by_metric), 1)
    if any(_beyond_chance(found, level) for found in by_metric.values()):
        return None
    tested = "; ".join(f"{metric}: {_tau(found)}" for metric, found in by_metric.items())
    return f"none of its scores is shown to follow the labelled ones ({tested}; {_needed(level)})"


def _beyond_chance(found: Figures, level: float) -> bool:
    return found["kendall_p"] is not None and found["kendall_tau"] > 0 and found["kendall_p"] < level


def _tau(found: Figures) -> str:
    if found["kendall_p"] is None:
        return "the values do not vary, so there is no Kendall τ-b"
    return f"Kendall τ-b {figure(found['kendall_tau'])}, p = {figure(found['kendall_p'], '.2g')}"


def _needed(level: float) -> str:
    return f"a pass takes τ-b > 0 at p < {level:.2g}"


def verdict(shortfall: str | None) -> str:
    if shortfall:
        return f"The judge fails: {shortfall}."
    return "The judge passes: it agrees with the labels beyond chance."


def figures_in_words(data: Figures) -> list[str]:
    """What stands above the verdict."""
    lines = []
    if data["auroc"] is not None:
        tau, rho = (
            f"{figure(data[value])} (p = {figure(data[p], '.2g')})"
            for value, p in (("kendall_tau", "kendall_p"), ("spearman", "spearman_p"))
        )
        precision, recall = (with_interval(data[name], data[f"{name}_interval"]) for name in ("precision", "recall"))
        blind = data["flag_everything"]
        lines += [
            f"Risk: AUROC {data['auroc']:.2f}, Kendall τ-b {tau}, Spearman {rho}.",
            f"Flags: precision {precision}, recall {recall}, F1 {figure(data['f1'])}, "
            f"Cohen's κ {figure(data['cohen_kappa'])}.",
            f"Flagging everything would give precision {blind['precision']:.2f} and F1 {blind['f1']:.2f}.",
        ]
        lines += [
            f"{name} alone: AUROC {figure(own['auroc'])}, "
            f"Kendall τ-b {figure(own['kendall_tau'])} (p = {figure(own['kendall_p'], '.2g')})."
            for key, name in (("own_scores", "The model's scores"), ("failure_rate", "The failure rate"))
            if (own := data[key])
        ]
    elif data["classes"]:
        lines.append("The 'broken' labels are all the same, so only the scores are compared.")
    if data["raters"]["count"] > 1:
        figures = [f"{name.replace('_', ' ')} {value:.2f}" for name, value in data["raters"].items() if name != "count"]
        lines.append(
            f"Among the {data['raters']['count']} raters: {', '.join(figures) or 'too few shared tasks to compare'}."
        )
    if data["ties"]:
        lines.append(f"Tasks left out because their raters split evenly: {data['ties']}.")
    if data["lapsed"]:
        lines.append(f"Labels left out because their tasks have changed or are gone: {data['lapsed']}.")
    return lines
