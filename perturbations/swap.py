"""Exchange expected outcomes between tasks. A judge that reads both sides should see fit fall."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice

from auditor import stats
from auditor.benchmark import Part, Task
from auditor.checks.case import Case, Context
from auditor.errors import AuditError
from auditor.judges.verdict import Judge
from auditor.pipeline import Examiner, examine
from auditor.report.console import figure
from auditor.report.figures import study_notes
from auditor.report.study import Study
from auditor.report.terms import metric_terms
from perturbations.levels import (
    RATES,
    SIGNIFICANT,
    Levels,
    judge_of,
    readable,
    scores_of,
    verdict_headline,
    why_unscored,
)
from perturbations.mutation import with_criteria
from perturbations.sufficiency import no_verdict, too_few_compared

_PASSING_AUROC = 0.7
_CANDIDATES = 25
_RAREST = 5
_ABOUT = (
    "Pairs of tasks exchanged their expected outcomes, so each is broken. The judge passes if fit falls at every "
    f"step, with p below {SIGNIFICANT}, and its AUROC is at least {_PASSING_AUROC}. It can pass and still miss tasks."
)


def graded_outcome(case: Case) -> Hashable:
    """Equal for two tasks that the same conversation would pass, whatever lookups they list."""
    criteria, usage = case.task.criteria, case.context.usage
    return (
        tuple(sorted(action.key for action in criteria.actions if criteria.grades(Part.CALLS) or usage.writes(action))),
        frozenset(criteria.must_say if criteria.grades(Part.WORDS) else ()),
        frozenset(criteria.statements if criteria.grades(Part.STATEMENTS) else ()),
        frozenset(assertion.key for assertion in criteria.assertions if criteria.grades(Part.ASSERTIONS)),
        frozenset(criteria.answer.targets if criteria.answer else ()),
        criteria.rule,
    )


def _with_outcome(task: Task, donor: Task) -> Task:
    """The authors' own solution goes with the outcome, so that only the request is at odds with it."""
    task = with_criteria(task, donor.criteria)
    return replace(task, reference=donor.reference, needed_tools=donor.needed_tools) if donor.reference else task


class _Likeness:
    """Finds similar tasks through their customer and their rarest words, without comparing all pairs."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._words, self._user = dict[Case, frozenset[str]](), dict[Case, str | None]()
        for case in cases:
            evidence = case.evidence
            self._words[case], self._user[case] = evidence.scenario.stems, evidence.user.id if evidence.user else None
            case.release()
        spread = Counter(word for words in self._words.values() for word in words)
        self._keys: dict[Case, list[Hashable]] = {}
        self._buckets: dict[Hashable, dict[Case, None]] = defaultdict(dict)
        for case, words in self._words.items():
            rare = sorted((word for word in words if spread[word] > 1), key=lambda word: (spread[word], word))
            self._keys[case] = [("user", self._user[case]), *rare[:_RAREST]]
            for key in self._keys[case]:
                self._buckets[key][case] = None

    def same_customer(self, case: Case, other: Case) -> bool:
        return self._user[case] is not None and self._user[case] == self._user[other]

    def nearest(self, case: Case) -> list[Case]:
        found = dict.fromkeys(other for key in self._keys[case] for other in islice(self._buckets[key], _CANDIDATES))
        words = self._words[case]

        def closeness(other: Case) -> tuple[bool, float]:
            return self.same_customer(case, other), len(words & self._words[other]) / (
                len(words | self._words[other]) or 1
            )

        return sorted(found, key=closeness, reverse=True)

    def remove(self, case: Case) -> None:
        for key in self._keys[case]:
            self._buckets[key].pop(case, None)


def pair_up(cases: Sequence[Case], seed: int, hard: bool = False) -> list[tuple[Case, Case]]:
    """Disjoint pairs whose outcomes differ, in the order in which the levels take them."""
    chance = random.Random(seed)
    shuffled = chance.sample(list(cases), len(cases))
    outcomes = {case: graded_outcome(case) for case in shuffled}
    free: dict[Hashable, dict[Case, None]] = defaultdict(dict)
    for case in shuffled:
        free[outcomes[case]][case] = None
    sizes = {outcome: len(group) for outcome, group in free.items()}
    likeness = _Likeness(shuffled) if hard else None
    pairs = []
    # The commonest outcome chooses first, or its tasks would be left with only each other.
    queue = sorted(shuffled, key=lambda case: -sizes[outcomes[case]])
    for kin_only in (True, False) if likeness else (False,):
        for case in queue:
            own = outcomes[case]
            if case not in free.get(own, ()):
                continue
            near = [other for other in likeness.nearest(case) if outcomes[other] != own] if likeness else []
            if kin_only and not (likeness and near and likeness.same_customer(case, near[0])):
                continue
            strangers = (next(iter(group)) for outcome, group in free.items() if outcome != own)
            if partner := next(iter(near), None) or next(strangers, None):
                pairs.append((case, partner))
                for taken in (case, partner):
                    del free[outcomes[taken]][taken]
                    if not free[outcomes[taken]]:
                        del free[outcomes[taken]]
                    if likeness:
                        likeness.remove(taken)
    return chance.sample(pairs, len(pairs))


def swap_study(
    cases: Sequence[Case],
    judges: Sequence[Judge] = (),
    *,
    rates: Sequence[float] = RATES,
    seed: int = 0,
    hard: bool = False,
    examine: Examiner = examine,
) -> Study:
    cases = readable(cases)
    context, place = cases[0].context, {case: n for n, case in enumerate(cases)}
    pairs = pair_up(cases, seed, hard)
    wanted = {rate: round(rate * len(cases) / 2) for rate in sorted({0.0, *rates})}
    if not pairs:
        raise AuditError("Nothing can be swapped: it takes at least two tasks whose graded outcomes differ.")
    if not (pairs := pairs[: max(wanted.values())]):
        raise AuditError(f"The rates are too low to swap one pair among {len(cases)} tasks.")
    donors = {taker: giver for a, b in pairs for taker, giver in ((a, b), (b, a))}
    tasks = [_with_outcome(c.task, donors[c].task) if c in donors else c.task for c in context.cases]
    swapped = Context(replace(context.benchmark, tasks=tuple(tasks)), context.rules, context.gather.index)
    twins = {case: twin for case, twin in zip(context.cases, swapped.cases, strict=True) if case in donors}

    intact, damaged = examine(cases, judges).report, examine(list(twins.values()), judges).report
    members = {rate: {place[case] for pair in pairs[:number] for case in pair} for rate, number in wanted.items()}
    levels = Levels(intact, dict(zip(map(place.__getitem__, twins), damaged.tasks, strict=True)), dict(members), seed)

    def writes(case: Case) -> bool:
        return any(map(context.usage.writes, case.task.criteria.actions))

    given_write = [task for task, twin in zip(damaged.tasks, twins.values(), strict=True) if writes(twin)]
    had_write = [task for task, case in zip(intact.tasks, cases, strict=True) if writes(case)]
    auroc = stats.auroc(scores_of(intact.tasks, "fit"), scores_of(damaged.tasks, "fit"))
    auroc_writes = stats.auroc(scores_of(had_write, "fit"), scores_of(given_write, "fit"))
    falls, trend_p = levels.falls_at_every_step("fit"), levels.trend_p("fit")
    incomplete = intact.incomplete + damaged.incomplete
    noticed = falls and trend_p is not None and trend_p < SIGNIFICANT and (auroc or 0) >= _PASSING_AUROC
    undecided = no_verdict(incomplete, too_few_compared(levels.pairs("fit")))
    unassessed = len(damaged.tasks) - len(scores_of(damaged.tasks, "fit"))
    unscored = why_unscored(intact) if undecided else []
    figures = [
        f"Fit {'falls' if falls else 'does not fall'} at every step; trend over tasks p = {figure(trend_p, '.2g')}.",
        f"AUROC of fit, damaged against intact: {figure(auroc)}; among tasks given a write: {figure(auroc_writes)}.",
    ]
    unflagged = [task.id for task in damaged.tasks if not task.flagged]
    stay = "stays" if len(unflagged) == 1 else "stay"
    missed = f"{len(unflagged):,} of the {len(donors):,} swapped tasks {stay} unflagged{' so far' * bool(incomplete)}."
    conclusions = [
        *study_notes(intact.judges),
        # Figures on the few tasks that happen to have a score would mislead.
        *(unscored or figures),
        *([f"Fit was not assessed on {unassessed} of the {len(damaged.tasks)} damaged tasks."] if unassessed else []),
        *(
            [f"Only {len(donors)} tasks could be given a different outcome."]
            if len(pairs) < max(wanted.values())
            else []
        ),
        missed,
        undecided
        or f"The judge {'passes: it notices' if noticed else 'fails: it does not reliably notice'} swapped outcomes.",
    ]
    data = {
        "source": intact.source,
        "kind": "swap",
        "judges": intact.judges,
        "estimates": intact.estimates,
        "seed": seed,
        "hard": hard,
        "levels": levels.levels,
        "falls_at_every_step": falls,
        "trend_p": trend_p,
        "auroc": auroc,
        "auroc_given_write": auroc_writes,
        "passed": None if undecided else noticed,
        "unflagged": unflagged,
        "swaps": [[a.task.id, b.task.id] for a, b in pairs],
    }
    title = f"Swapped outcomes{' between similar tasks' * hard}: {intact.source}, judge {judge_of(intact)}"
    tables = [levels.table(), levels.task_table(["fit"])]
    return Study(
        "swap",
        title,
        data,
        conclusions,
        tables,
        levels.plot("tasks with another's outcome (%)"),
        incomplete,
        headline=verdict_headline(None if undecided else noticed, f"{conclusions[-1]} {missed}"),
        about=_ABOUT,
        terms=["judge", "damaged", "flagged", *metric_terms(intact.judges, "fit"), "AUROC", "p"],
        lists={"Swapped tasks that stay unflagged": unflagged},
    )
