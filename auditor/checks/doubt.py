"""An inference that flags most of a set is more likely wrong than the set is."""

from collections.abc import Mapping, Sequence

from auditor.benchmark import Finding, Weight
from auditor.checks.case import Case, Check, Context
from auditor.checks.registry import CHECKS
from auditor.evidence.ids import is_distinctive

Findings = Mapping[Case | None, Sequence[Finding]]

# The checks that rest on who the user is, who owns a record, or what a scenario's words mean.
_INFERRED = ("foreign-record", "ungrounded-value", "scenario-contradicts-db", "open-choice")
_LEAST_TASKS = 10
_SAMPLE = 40
_DOUBTED = "doubted"


def is_doubt(finding: Finding) -> bool:
    """Whether it stands on the set for the flags that were withheld."""
    return finding.subject == _DOUBTED and finding.check in _INFERRED and finding.severity != "note"


def doubted(context: Context, findings: Findings) -> dict[Case | None, list[Finding]]:
    """The same findings, with one warning on the set in place of the flags of each such inference."""
    result = {case: list(found) for case, found in findings.items()}
    for check in (check for check in CHECKS if check.id in _INFERRED):
        flagged = [case for case, found in findings.items() if case and any(_flags(check, one) for one in found)]
        if flagged and _is_doubtful(check, context, findings):
            for case in flagged:
                result[case] = [_weakened(one) if _flags(check, one) else one for one in result[case]]
            result.setdefault(None, []).append(_on_the_set(check, flagged))
    return result


def _flags(check: Check, finding: Finding) -> bool:
    is_guess = finding.severity == "warning" and finding.counterexample is None
    return finding.check == check.id and is_guess and finding.weight >= Weight.FLAG


def _is_doubtful(check: Check, context: Context, findings: Findings) -> bool:
    """Decided on a sample of the whole set, so that a task fares the same when it is audited alone."""
    cases = [case for case in context.cases if not case.task.malformed]
    if len(cases) < _LEAST_TASKS or check.on_task is None:
        return False
    sample = cases[:: max(len(cases) // _SAMPLE, 1)]
    unsupported = 0
    for case in sample:
        flags = [one for one in (findings[case] if case in findings else check.on_task(case)) if _flags(check, one)]
        unsupported += bool(flags) and not _is_borne_out(case, flags)
    return 2 * unsupported > len(sample)


def _is_borne_out(case: Case, flags: Sequence[Finding]) -> bool:
    """Whether the outcome itself looks up the disputed value, and no table has it. That needs no inference."""
    looked_up = (str(argument.value) for argument in case.evidence.arguments if not argument.call.writes)
    absent = [value for value in looked_up if is_distinctive(value) and not case.evidence.index.holds(value)]
    return any(value in finding.message for value in absent for finding in flags)


def _weakened(finding: Finding) -> Finding:
    return finding.model_copy(update={"weight": Weight.WEAK})


def _on_the_set(check: Check, flagged: Sequence[Case]) -> Finding:
    return check.finding(
        Weight.WEAK,
        "none",
        f"{check.id} would flag most of this set. It rests on an inference, which is then more likely wrong "
        "than the tasks are, so it flags none of them.",
        advice="Read two or three of its warnings. If they are right, the fault runs through the whole set.",
        subject=_DOUBTED,
        tasks=[case.task.id for case in flagged],
    )
