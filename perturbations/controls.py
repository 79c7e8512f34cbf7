"""What changed in a task's findings, and whether a harmless edit did it or the judge's own noise."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from auditor import stats
from auditor.benchmark import Finding
from auditor.benchmark.values import count
from auditor.report.console import figure
from auditor.report.model import TaskReport
from auditor.report.study import Table, with_interval
from perturbations.levels import SIGNIFICANT
from perturbations.operators import CONTROLS

REORDERED, REPEATED = "reordered", "asked-again"


@dataclass(frozen=True)
class Trial:
    operator: str
    change: str
    before: TaskReport
    after: TaskReport

    @property
    def differs(self) -> bool:
        return bool(new_findings(self.before, self.after) or new_findings(self.after, self.before))


def _about_outcome(task: TaskReport) -> list[Finding]:
    """Notes are hidden, and a flaw with no effect, such as a bad lookup or a copy, is not about the outcome."""
    # Older files of verdicts hold a rebutted claim as a warning.
    return [f for f in task.findings if f.severity != "note" and f.effect != "none" and not f.rebutted]


def new_findings(before: TaskReport, after: TaskReport) -> list[str]:
    """The checks that say more, or something graver, than they did. The same complaint about a new value is not new."""
    old, new = _about_outcome(before), _about_outcome(after)
    more = Counter(f.check for f in new) - Counter(f.check for f in old)
    graver = {f.check for f in new if f.weight > max((o.weight for o in old if o.check == f.check), default=0)}
    return sorted(more.keys() | graver)


def _changed(name: str, trials: Sequence[Trial]) -> dict[str, Any]:
    changed = [trial.before.id for trial in trials if trial.differs]
    return {"name": name, "made": len(trials), "changed": len(changed), "tasks": changed}


def noise_of(repeats: Sequence[Trial]) -> dict[str, Any] | None:
    """How often the judge disagrees with itself on an unchanged task."""
    if not repeats:
        return None
    row = _changed(REPEATED, repeats)
    rate, interval = stats.share(row["changed"], row["made"])
    flips = sum(trial.before.flagged != trial.after.flagged for trial in repeats)
    return row | {"rate": rate, "interval": interval, "flag_changed": flips}


def controls_of(trials: Sequence[Trial], repeats: Sequence[Trial]) -> list[dict[str, Any]]:
    """Each control, tested against the repeats.

    If the edit means nothing to the judge, then the edited task and the repeat are two draws alike, and each is as
    likely as the other to be the one that differs from the first answer.
    """
    by_chance = {trial.before.fingerprint: trial.differs for trial in repeats}
    made = {control.name: [trial for trial in trials if trial.operator == control.name] for control in CONTROLS}
    tests = sum(map(bool, made.values()))
    rows = []
    for name, own in made.items():
        pairs = [(trial.differs, by_chance[trial.before.fingerprint]) for trial in own] if repeats else []
        p = stats.more_often_p(pairs)
        rows.append(_changed(name, own) | {"p": p, "beyond_noise": None if p is None else p < SIGNIFICANT / tests})
    # A reordered task is the same request, so a model is not asked again.
    reordered = _changed(REORDERED, [trial for trial in trials if trial.operator == REORDERED])
    return [*rows, reordered | {"p": None, "beyond_noise": None}]


def chance_of_a_change(controls: Sequence[Mapping[str, Any]], noise: Mapping[str, Any] | None) -> float:
    """How often findings change with no defect behind it: under the lookup controls or the repeats, whichever more."""
    rejudged = [control for control in controls if control["name"] != REORDERED]
    share: float = sum(control["changed"] for control in rejudged) / (sum(c["made"] for c in rejudged) or 1)
    return max(share, noise["rate"] if noise else 0.0)


def controls_table(controls: Sequence[Mapping[str, Any]], noise: Mapping[str, Any] | None) -> Table:
    rows = [
        {"control": row["name"], "made": row["made"], "changed": row["changed"], "p": row.get("p")}
        for row in [*controls, *([noise] if noise else [])]
    ]
    title = "Controls, which should change no more findings than asking again does"
    meanings = {"made, changed": "The tasks that got the control, and those whose findings then differed."}
    return Table("controls", title, rows, terms=["control", "noise", "p"], meanings=meanings)


def control_lines(controls: Sequence[Mapping[str, Any]], noise: Mapping[str, Any] | None) -> list[str]:
    if noise:
        rate = with_interval(noise["rate"], noise["interval"], ".0%")
        lines = [
            f"Asked again about {count(noise['made'], 'unchanged task')}, the judge changed its findings on "
            f"{noise['changed']}: {rate}. The flag changed on {noise['flag_changed']}."
        ]
    else:
        lines = ["The judge's noise was not measured: there are no second answers."]
    readings = {True: "more than noise", False: "not shown to be more than noise", None: "not compared with noise"}
    for row in controls:
        if row["changed"]:
            test = "" if row["p"] is None else f" (p = {figure(row['p'], '.2g')})"
            lines.append(
                f"The harmless change {row['name']} altered the findings on {row['changed']} of {row['made']}: "
                f"{readings[row['beyond_noise']]}{test}."
            )
    return lines
