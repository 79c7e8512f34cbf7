"""Which of a task's trials are read, within a budget."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, zip_longest

from auditor.benchmark import Part, Task
from auditor.checks.case import Case
from auditor.runs.findings import Attempt, broken_rules, end_state, state_key


def is_graded_by_a_model(task: Task) -> bool:
    """Whether the whole reward is a model's opinion, so that another model can give it again."""
    criteria = task.criteria
    by_code = criteria.grades(Part.STATE, Part.CALLS, Part.ASSERTIONS) or (
        criteria.must_say and criteria.grades(Part.WORDS)
    )
    return bool(criteria.statements) and criteria.grades(Part.STATEMENTS) and not by_code


def by_end_state(case: Case, attempts: Sequence[Attempt]) -> list[list[Attempt]]:
    """The failed conversations that made the same writes, in the order of `attempts`."""
    groups: dict[Hashable, list[Attempt]] = defaultdict(list)
    for run, trial in attempts:
        if trial.turns and not trial.passed:
            calls = trial.calls or ()
            # Where the user is scripted, lookups count too, and so does each call's turn.
            key = tuple((c.turn, c.key) for c in calls) if case.task.turns else state_key(end_state(case, calls))
            groups[trial.crashed, key].append((run, trial))
    return list(groups.values())


def failures_to_read(groups: Sequence[Sequence[Attempt]], budget: int) -> list[Attempt]:
    """One of each end state before a second of any. The commonest is first, since findings rest on it.

    A conversation that was cut short shows little, and comes last.
    """
    commonest = max(groups, key=len, default=None)
    ordered = sorted(groups, key=lambda group: group is not commonest)
    in_turn = [attempt for attempt in chain.from_iterable(zip_longest(*ordered)) if attempt]
    return sorted(in_turn, key=lambda attempt: attempt[1].crashed)[:budget]


def passes_to_read(case: Case, attempts: Sequence[Attempt], budget: int) -> list[Attempt]:
    """Those that break a rule first, then in the order of `attempts`."""
    passed = [(run, trial) for run, trial in attempts if trial.turns and trial.passed]
    return sorted(passed, key=lambda attempt: not broken_rules(case, attempt[1].calls or ()))[:budget]
