"""Give the tasks another domain's policy. Whatever depends on the policy should fall, and fit should not."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from auditor.checks.case import Case, Context
from auditor.errors import AuditError
from auditor.judges.verdict import Judge
from auditor.pipeline import Examiner, examine
from auditor.report.console import figure
from auditor.report.figures import is_local, study_notes
from auditor.report.study import Study
from auditor.report.terms import metric_terms
from perturbations.levels import RATES, SIGNIFICANT, Levels, judge_of, readable, verdict_headline
from perturbations.sufficiency import no_verdict, too_few_compared

_FIT_TOLERANCE = 1.0
_ABOUT = (
    "The tasks were given another domain's policy. The judge passes if policy, complexity and coverage fall, "
    f"and fit, which does not depend on the policy, moves by at most {_FIT_TOLERANCE:g}."
)


def policy_study(
    cases: Sequence[Case],
    other: Context,
    judges: Sequence[Judge] = (),
    *,
    rates: Sequence[float] = RATES,
    seed: int = 0,
    examine: Examiner = examine,
) -> Study:
    cases = readable(cases)
    context = cases[0].context
    if not context.benchmark.policy.items:
        raise AuditError(
            f"{context.benchmark.name} has no policy, so this study does not apply. "
            "Give one with --policy FILE, or use --kind swap or --kind mutate."
        )
    if not other.benchmark.policy.items:
        raise AuditError(f"{other.benchmark.name} has no policy. Give --with a source that has one.")
    if other.benchmark.policy.flat == context.benchmark.policy.flat:
        raise AuditError(f"{other.benchmark.name} has the same policy. Give --with another domain.")
    # The other domain's rules come with its policy, and the original's stay behind.
    benchmark = replace(context.benchmark, policy=other.benchmark.policy, folder=None)
    twins = dict(zip(context.cases, Context(benchmark, other.rules, context.gather.index).cases, strict=True))
    intact, damaged = examine(cases, judges).report, examine([twins[case] for case in cases], judges).report

    order = random.Random(seed).sample(range(len(cases)), len(cases))
    members = {rate: set(order[: round(rate * len(cases))]) for rate in sorted({0.0, *rates, 1.0})}
    levels = Levels(intact, dict(enumerate(damaged.tasks)), dict(members), seed)
    for level in levels.levels[1:]:  # with two policies in play there is no one policy to cover
        for metric in level["metrics"].keys() & {"coverage", "challenge_coverage"}:
            level["metrics"][metric] = damaged.metrics[metric] if level["rate"] == 1 else None

    trends = {metric: levels.trend_p(metric) for metric in ("policy", "complexity")}
    outcomes: dict[str, bool | None] = {}
    conclusions = study_notes(intact.judges)
    for metric in ("policy", "complexity", "coverage", "fit"):
        before, after = intact.metrics.get(metric), damaged.metrics.get(metric)
        if before is None or after is None:
            outcomes[metric] = None
            conclusions.append(
                f"{metric.capitalize()} was not assessed under {'its own' if before is None else 'the other'} policy."
            )
            continue
        p = trends.get(metric)
        if metric == "fit":
            outcomes[metric] = abs(before - after) <= _FIT_TOLERANCE
            verb = "stays" if outcomes[metric] else "does not stay"
        else:
            outcomes[metric] = after < before and (metric not in trends or (p is not None and p < SIGNIFICANT))
            verb = "falls" if outcomes[metric] else "does not clearly fall"
        test = f" (p = {figure(p, '.2g')})" if metric in trends else ""
        conclusions.append(f"{metric.capitalize()} {verb}: {before:.2f} to {after:.2f}{test}.")
    if is_local(intact.judges) and outcomes["policy"] is None:
        conclusions.append(
            "The local judge scores only the writes that a rule governs. A model judge reads any policy."
        )
    incomplete = intact.incomplete + damaged.incomplete
    undecided = no_verdict(incomplete, _lacking(levels, outcomes))
    passed = None if undecided else all(outcomes.values())
    verdicts = {
        True: "The judge passes: it reads the policy that it is given.",
        False: "The judge fails: its scores do not follow the policy as they should.",
    }
    data = {
        "source": intact.source,
        "kind": "policy",
        "with": other.benchmark.name,
        "judges": intact.judges,
        "estimates": intact.estimates,
        "seed": seed,
        "levels": levels.levels,
        "trend_p": trends,
        "as_expected": outcomes,
        "passed": passed,
    }
    title = f"The policy of {other.benchmark.name} on {intact.source}, judge {judge_of(intact)}"
    tables = [levels.table(), levels.task_table(["fit", "policy", "complexity"])]
    plot = levels.plot("tasks under the foreign policy (%)")
    verdict = undecided or verdicts[bool(passed)]
    return Study(
        "policy",
        title,
        data,
        [*conclusions, verdict],
        tables,
        plot,
        incomplete,
        headline=verdict_headline(passed, verdict),
        about=_ABOUT,
        terms=["judge", "damaged", *metric_terms(intact.judges, *outcomes), "p"],
    )


def _lacking(levels: Levels, outcomes: Mapping[str, bool | None]) -> str | None:
    """One metric that goes wrong on enough tasks fails the judge. A pass takes enough evidence on all of them."""
    gaps: dict[str, str | None] = {}
    for metric, outcome in outcomes.items():
        pairs = levels.pairs("complexity" if metric == "coverage" else metric)
        gaps[metric] = "it was not assessed" if outcome is None else too_few_compared(pairs)
    if any(not gap and not outcomes[metric] for metric, gap in gaps.items()):
        return None
    return next((f"for {metric}, {gap}" for metric, gap in gaps.items() if gap), None)
