"""The benchmark's own tools, which speak if the audit has opened them."""

from collections import Counter
from collections.abc import Sequence

from auditor.benchmark.values import count
from auditor.checks.case import Case, Check
from auditor.witnesses.witness import Findings, Options, Testimony, Witness, readable


def _hear(cases: Sequence[Case], earlier: Findings, options: Options) -> Testimony:
    if cases[0].context.toolbox is None:
        return Testimony()
    from auditor.replay.hearing import replay_cases

    replayed = replay_cases(readable(cases))
    reasons = Counter(replayed.lost.values()).most_common()
    return Testimony(
        findings=replayed.findings,
        not_assessed={case: {"replay": reason} for case, reason in replayed.lost.items()},
        incomplete=[f"replay, {count(tasks, 'task')}: {reason}" for reason, tasks in reasons],
        task_sections={case: {"changes": case.changes} for case in cases},
    )


def _checks() -> Sequence[Check]:
    from auditor.replay.hearing import CHECKS

    return CHECKS


WITNESS = Witness(_hear, _checks)
