from collections.abc import Iterator
from contextlib import suppress

from auditor.benchmark import Citation, Finding, Part, Weight
from auditor.benchmark.environment import Lost
from auditor.checks.case import Case, Check, Context
from auditor.checks.habit import told_once
from auditor.checks.inaction_passes import passes_by_inaction
from auditor.evidence.text import clip


def inspect(context: Context) -> Iterator[tuple[Case | None, Finding]]:
    found, expecting = {}, 0
    for case in context.cases:
        actions = case.task.criteria.actions
        handoffs = (n for n, one in enumerate(actions) if one.requestor == "assistant" and context.usage.hands_off(one))
        position = next(handoffs, None)
        if position is not None:
            expecting += 1
            if not _may_be_graded(case, position) and not passes_by_inaction(case.task, context.usage):
                found[case] = _finding(case, position)
    yield from ((case, finding) for case, finding in found.items() if finding.refuted)
    standing = {case: finding for case, finding in found.items() if not finding.refuted}
    yield from told_once(standing, expecting, "an agent that never makes the expected hand-off still passes")


def _may_be_graded(case: Case, position: int) -> bool:
    criteria = case.task.criteria
    if criteria.grades(Part.CALLS) or (criteria.grades(Part.STATEMENTS) and criteria.statements):
        return True
    return criteria.grades(Part.STATE, Part.ASSERTIONS) and case.context.usage.may_write(criteria.actions[position])


def _finding(case: Case, position: int) -> Finding:
    criteria = case.task.criteria
    action = criteria.actions[position]
    finding = CHECK.finding(
        Weight.MINOR,
        "passes-wrong",
        f"The outcome expects {action.name}, but no part of the reward sees it, so an agent that leaves it out passes.",
        advice=f"Add {Part.CALLS} to reward_basis, with an empty compare_args on the hand-off, or add a statement.",
        subject=action.name,
        evidence=[
            Citation(source="outcome", at=f"action {position + 1}", text=clip(str(action))),
            Citation(source="outcome", at="reward_basis", text=", ".join(sorted(criteria.basis))),
        ],
    )
    with suppress(Lost):
        if case.trials.toolbox and case.trials.positions is not None:
            tried = case.trials.changing({position: None})
            return tried.confirm(finding) if tried.passes else tried.refute(finding, f"without {action.name}")
    return finding


CHECK = Check("ungraded-handoff", "An expected hand-off that no part of the reward sees", on_set=inspect)
