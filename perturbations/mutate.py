"""One small change to each task, by each operator, and whether the audit notices it."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from auditor import stats
from auditor.checks.case import Case, Context
from auditor.judges.verdict import Judge, second_sample
from auditor.pipeline import Examiner, examine
from auditor.report.console import figure
from auditor.report.study import Plot, Series, Study, Table, interval_cells, with_interval
from perturbations.controls import (
    REORDERED,
    REPEATED,
    Trial,
    chance_of_a_change,
    control_lines,
    controls_of,
    controls_table,
    new_findings,
    noise_of,
)
from perturbations.levels import SIGNIFICANT, judge_of, lowest_score, readable, verdict_headline, why_unscored
from perturbations.mutation import Material, Mutant, Operator
from perturbations.operators import BREAK_A_RULE_OR_AN_ID, CONTROLS, OPERATORS
from perturbations.sufficiency import no_verdict, too_few_compared

_MOSTLY, _RELIABLY = 0.5, 0.9
_HARD_FACTS = "break a rule or an id"
_ABOUT = (
    "Small defects were planted in copies of the tasks. The judge passes if it catches at least half of them, "
    "well above the controls, and its own scores fall on them."
)
_NO_MUTANT = "no task grades anything that an operator can damage"


def _mutants(
    operator: Operator, cases: Sequence[Case], material: Material, seed: int, most: int | None
) -> dict[Case, Mutant]:
    found = {}
    for case in random.Random(f"{seed} {operator.name}").sample(list(cases), len(cases)):
        chance = random.Random(f"{seed} {operator.name} {case.task.fingerprint}")
        mutant = operator.apply(case, chance, material) if operator.suits(case) else None
        case.release()
        if mutant and mutant.task.fingerprint != case.task.fingerprint:
            found[case] = mutant
        if len(found) == most:
            break
    return found


def mutation_study(
    cases: Sequence[Case],
    judges: Sequence[Judge] = (),
    *,
    seed: int = 0,
    per_operator: int | None = None,
    examine: Examiner = examine,
) -> Study:
    cases = readable(cases)
    context = cases[0].context
    intact = examine(cases, judges).report
    before, material = dict(zip(cases, intact.tasks, strict=True)), Material(context)
    suited = [operator for operator in OPERATORS if any(map(operator.suits, cases))]
    plans = {op.name: _mutants(op, cases, material, seed, per_operator) for op in (*suited, *CONTROLS)}
    plans[REORDERED] = {case: Mutant(case.task, "tasks shuffled") for case in cases}

    trials: list[Trial] = []
    incomplete = list(intact.incomplete)
    for name, mutants in plans.items():
        order = random.Random(seed).sample(context.cases, len(context.cases)) if name == REORDERED else context.cases
        tasks = tuple(mutants[case].task if case in mutants else case.task for case in order)
        changed = Context(replace(context.benchmark, tasks=tasks), context.rules, context.gather.index)
        twins = {case: twin for case, twin in zip(order, changed.cases, strict=True) if case in mutants}
        if twins:
            report = examine(list(twins.values()), judges).report
            incomplete += (f"{name}: {reason}" for reason in report.incomplete)
            trials += (Trial(name, mutants[c].change, before[c], t) for c, t in zip(twins, report.tasks, strict=True))

    repeats: list[Trial] = []
    again = [second for judge in judges if (second := second_sample(judge)) is not None]
    if len(again) == len(judges) and (repeated := _to_repeat(cases, plans)):
        report = examine(repeated, again).report
        incomplete += (f"{REPEATED}: {reason}" for reason in report.incomplete)
        repeats += (Trial(REPEATED, "", before[c], t) for c, t in zip(repeated, report.tasks, strict=True))

    operators = [_caught(op.name, [t for t in trials if t.operator == op.name]) for op in suited]
    mutated = [trial for trial in trials if trial.operator in {op.name for op in OPERATORS}]
    overall = _caught("all", mutated)
    hard_facts = _caught(_HARD_FACTS, [t for t in mutated if t.operator in BREAK_A_RULE_OR_AN_ID])
    controls, noise = controls_of(trials, repeats), noise_of(repeats)
    # Findings that come and go at random would "catch" mutants too, so the controls set the bar.
    bar = 2 * chance_of_a_change(controls, noise)
    catches = bool(mutated) and overall["rate"] >= _MOSTLY and overall["interval"][0] > bar
    steady = not any(control["beyond_noise"] for control in controls)
    scores = _score_pairs(mutated)
    scores_p = stats.falling_trend([0, 1], [[old, new] for old, new in scores if old is not None and new is not None])
    undecided = no_verdict(incomplete, too_few_compared(scores) if mutated else _NO_MUTANT)
    passed = None if undecided else catches and steady and scores_p is not None and scores_p < SIGNIFICANT
    data = {
        "source": intact.source,
        "kind": "mutate",
        "judges": intact.judges,
        "seed": seed,
        "operators": operators,
        "overall": overall,
        "rule_or_id": hard_facts,
        "controls": controls,
        "noise": noise,
        "scores_p": scores_p,
        "passed": passed,
    }
    title = f"Mutants of {intact.source}, judge {judge_of(intact)}"
    plot = Plot(
        "bars",
        "",
        "share caught",
        [Series("caught", *([row[k] for row in operators] for k in ("name", "rate", "interval")))],
        "Share of mutants caught, by operator",
    )
    unscored = why_unscored(intact) if mutated and undecided else []
    conclusions = _conclusions(data, suited, unscored, undecided, is_complete=not incomplete)
    flagged = f"{overall['flagged']:,} of those caught are also flagged."
    return Study(
        "mutate",
        title,
        data,
        conclusions,
        _tables([*operators, hard_facts, overall], controls_table(controls, noise), trials),
        plot,
        incomplete,
        headline=verdict_headline(passed, conclusions[-1], conclusions[0], flagged),
        about=_ABOUT,
        terms=["judge", "mutant", "caught", "flagged", "control", "interval", "p"],
    )


def _to_repeat(cases: Sequence[Case], plans: Mapping[str, Mapping[Case, Mutant]]) -> list[Case]:
    """The tasks of the controls. Where the grading allows none, those of the operator with the most mutants."""
    controlled = {case for control in CONTROLS for case in plans[control.name]}
    widest = max((plans.get(operator.name, {}) for operator in OPERATORS), key=len)
    return [case for case in cases if case in (controlled or widest)]


def _caught(name: str, trials: Sequence[Trial]) -> dict[str, Any]:
    caught = [trial for trial in trials if new_findings(trial.before, trial.after)]
    rate, interval = stats.share(len(caught), len(trials))
    flagged = sum(trial.after.flagged for trial in caught)
    return {
        "name": name,
        "made": len(trials),
        "caught": len(caught),
        "flagged": flagged,
        "rate": rate,
        "interval": interval,
    }


def _score_pairs(trials: Sequence[Trial]) -> list[tuple[float | None, float | None]]:
    """The checks catch mutants under any judge, even a random one, so the judge's own scores are tested too."""
    after: dict[tuple[str, float | None], list[float]] = defaultdict(list)
    for trial in trials:
        new = lowest_score(trial.after)
        after[trial.before.fingerprint, lowest_score(trial.before)] += [] if new is None else [new]
    # One task's mutants share its intact score, so they count as one observation.
    return [(old, fmean(scores) if scores else None) for (_, old), scores in after.items()]


def _tables(operators: list[dict[str, Any]], controls: Table, trials: list[Trial]) -> list[Table]:
    rates = [
        {"operator": row["name"], "made": row["made"], "caught": row["caught"], "flagged": row["flagged"]}
        | interval_cells("rate", row["rate"], row["interval"])
        for row in operators
    ]
    each = [
        {
            "operator": trial.operator,
            "task_id": trial.before.id,
            "change": trial.change,
            "new_findings": " ".join(new_findings(trial.before, trial.after)),
            "flagged": trial.after.flagged,
        }
        for trial in trials
        if trial.operator != REORDERED
    ]
    made = {row["name"] for row in operators}
    meanings = {"made, rate": "The number of mutants, and the share of them that was caught, from 0 to 1."}
    meanings |= {operator.name: f"Plants {operator.defect}." for operator in OPERATORS if operator.name in made}
    meanings[_HARD_FACTS] = f"The mutants of {' and '.join(BREAK_A_RULE_OR_AN_ID)} together."
    return [
        Table("operators", "Mutants caught, with 95% Wilson intervals", rates, terms=["operator"], meanings=meanings),
        controls,
        Table("mutants", "Each mutant", each, shown=0),
    ]


def _failure(data: Mapping[str, Any]) -> str:
    if (data["overall"]["rate"] or 0) < _MOSTLY:
        return "it misses most mutants"
    if any(control["beyond_noise"] for control in data["controls"]):
        return "it reacts to harmless changes"
    if data["scores_p"] is None or data["scores_p"] >= SIGNIFICANT:
        return "its own scores are not shown to fall on the mutants"
    return "its catches are not well above what the controls and its noise give"


def _conclusions(
    data: Mapping[str, Any],
    suited: Sequence[Operator],
    unscored: Sequence[str],
    undecided: str | None,
    is_complete: bool,
) -> list[str]:
    operators, overall, controls = data["operators"], data["overall"], data["controls"]
    rate = with_interval(overall["rate"], overall["interval"], ".0%")
    caught = f"{overall['caught']} of {overall['made']} mutants"
    if undecided and not is_complete:  # a mutant that the judge has not read is not one that it missed
        return [f"Caught {caught} so far.", *unscored, undecided]
    lines = [f"Caught {caught}: {rate}."]
    for operator, row in zip(suited, operators, strict=True):
        if not row["made"]:
            lines.append(f"Not tested, since no task allows it: {operator.defect}.")
        elif row["rate"] < _RELIABLY:
            how = "usually" if row["rate"] < _MOSTLY else "sometimes"
            missed = f"{row['made'] - row['caught']} of {row['made']} missed"
            lines.append(f"This judge would {how} miss {operator.defect} ({missed}).")
    lines += control_lines(controls, data["noise"])
    lines.append(f"Test that the judge's own scores fall on the mutants: p = {figure(data['scores_p'], '.2g')}.")
    verdicts = {
        True: "The judge passes: it catches most mutants, well above the controls.",
        False: f"The judge fails: {_failure(data)}.",
    }
    return [*lines, *unscored, undecided or verdicts[data["passed"]]]
