"""Metrics at rising rates of damage. A damaged task is judged once, and serves every level that holds it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from auditor import stats
from auditor.checks.case import Case
from auditor.errors import AuditError
from auditor.judges.verdict import TASK_METRICS, Verdict
from auditor.report.build import set_metrics
from auditor.report.figures import is_local
from auditor.report.model import Report, TaskReport
from auditor.report.study import Headline, Plot, Series, Table, interval_cells
from auditor.report.terms import metric_terms

RATES = (0.2, 0.4, 0.6, 0.8)
SIGNIFICANT = 0.05


def parse_rates(text: str) -> list[float]:
    """`0.2,0.4`, `20,40` or `20%,40%`."""
    parts = text.replace(",", " ").split()
    try:
        numbers = [float(part.removesuffix("%")) for part in parts]
    except ValueError:
        numbers = []
    rates = [number / 100 for number in numbers] if "%" in text or any(n > 1 for n in numbers) else numbers
    if not any(rates) or not all(0 <= rate <= 1 for rate in rates):
        raise AuditError(f"--rates takes shares between 0 and 100%, such as 0.2,0.4 or 20,40; not '{text}'.")
    return sorted(set(rates) - {0})


def readable(cases: Sequence[Case]) -> list[Case]:
    """The cases that can be damaged, in an order that does not depend on ids or on the file."""
    found = sorted((case for case in cases if case.task.has_outcome), key=lambda case: case.task.fingerprint)
    if not found:
        raise AuditError("No task can be read, so none can be damaged.")
    return found


def judge_of(report: Report) -> str:
    return ", ".join([name for name in report.judges if name != "local"] or report.judges)


def verdict_headline(passed: bool | None, verdict: str, *details: str) -> Headline:
    return Headline(verdict, details, "undecided" if passed is None else "pass" if passed else "fail")


def lowest_score(task: TaskReport) -> float | None:
    """What the judge itself thinks of a task. Findings and risk include the checks, whoever judges."""
    return min((score for m in ("fit", "policy", "clarity") if (score := task.scores.get(m)) is not None), default=None)


def why_unscored(intact: Report) -> list[str]:
    """For a study with no verdict, a line if that is because the judge cannot score such tasks at all."""
    reasons = Counter(task.not_assessed["fit"] for task in intact.tasks if "fit" in task.not_assessed)
    if intact.incomplete or 2 * reasons.total() <= len(intact.tasks):
        return []
    [(reason, _)] = reasons.most_common(1)
    advice = " Test a model with --judge PROVIDER/MODEL." if is_local(intact.judges) else ""
    return [f"The judge gives no fit to {reasons.total()} of the {len(intact.tasks)} intact tasks: {reason}.{advice}"]


def scores_of(tasks: Sequence[TaskReport], metric: str) -> list[float]:
    return [score for task in tasks if (score := task.scores.get(metric)) is not None]


@dataclass
class Levels:
    intact: Report
    damaged: dict[int, TaskReport]
    """By position in the intact report."""
    members: dict[float, Collection[int]]
    """The damaged positions at each rate, starting with none at rate 0."""
    seed: int

    def __post_init__(self) -> None:
        self.levels = [self._level(rate) for rate in self.members]

    def tasks(self, rate: float) -> list[TaskReport]:
        members = set(self.members[rate])
        return [self.damaged[n] if n in members else task for n, task in enumerate(self.intact.tasks)]

    def _level(self, rate: float) -> dict[str, Any]:
        tasks, policy = self.tasks(rate), self.intact.policy
        verdicts = [
            Verdict({m: s for m, s in t.scores.items() if s is not None}, t.not_assessed, (*t.items,), (*t.challenged,))
            for t in tasks
        ]
        return {
            "rate": rate,
            "damaged": len(self.members[rate]),
            "flagged": sum(task.flagged for task in tasks),
            "metrics": set_metrics(verdicts, len(policy.items), policy.coverage_k),
            "intervals": {metric: stats.mean_interval(scores_of(tasks, metric), self.seed) for metric in TASK_METRICS},
            "assessed": {metric: len(scores_of(tasks, metric)) for metric in TASK_METRICS},
        }

    def falls_at_every_step(self, metric: str) -> bool:
        """On a small set two rates can damage the same tasks, and that is no step."""
        means = list({level["damaged"]: level["metrics"].get(metric) for level in self.levels}.values())
        return None not in means and all(after < before for before, after in pairwise(means))

    def pairs(self, metric: str) -> list[tuple[float | None, float | None]]:
        """Each damaged task's score, before and after."""
        return [(self.intact.tasks[n].scores.get(metric), task.scores.get(metric)) for n, task in self.damaged.items()]

    def trend_p(self, metric: str) -> float | None:
        by_task = zip(*(self.tasks(rate) for rate in self.members), strict=True)
        rows = [scores for tasks in by_task if len(scores := scores_of(tasks, metric)) == len(self.members)]
        return stats.falling_trend(list(self.members), rows)

    def table(self) -> Table:
        rows = []
        for level in self.levels:
            row = {"rate": level["rate"], "damaged": level["damaged"]}
            for metric in TASK_METRICS:
                row |= interval_cells(metric, level["metrics"].get(metric), level["intervals"][metric])
            rows.append(row | {"coverage": level["metrics"].get("coverage")})
        terms = ["rate of damage", "interval", *metric_terms(self.intact.judges, *TASK_METRICS, "coverage"), "n/a"]
        return Table("levels", "Means by rate of damage, with 95% bootstrap intervals", rows, terms=terms)

    def task_table(self, metrics: Sequence[str]) -> Table:
        rows = []
        for n, after in sorted(self.damaged.items()):
            before = self.intact.tasks[n]
            row: dict[str, Any] = {"task_id": before.id, "from_rate": min(r for r, m in self.members.items() if n in m)}
            for metric in metrics:
                row |= {f"{metric}_intact": before.scores.get(metric), f"{metric}_damaged": after.scores.get(metric)}
            rows.append(row | {"risk_intact": before.risk, "risk_damaged": after.risk, "flagged": after.flagged})
        return Table("tasks", "Damaged tasks", rows, shown=0, terms=["rate of damage", "risk", "flagged"])

    def plot(self, x_label: str) -> Plot:
        series = [
            Series(
                metric,
                [100 * level["rate"] for level in self.levels],
                [level["metrics"].get(metric) for level in self.levels],
                [level["intervals"][metric] for level in self.levels],
            )
            for metric in TASK_METRICS
        ]
        return Plot("lines", x_label, "mean", series, "Mean scores as more tasks are damaged")
