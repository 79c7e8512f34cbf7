"""From an audit to a patch: propose, verify, give a model one more try, and check the repairs together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditor.benchmark import Finding, Weight
from auditor.checks.case import Context
from auditor.llm.client import Client
from auditor.pipeline import Examination
from auditor.release.decisions import Decision
from auditor.release.gate import is_dismissed
from auditor.repair.combine import combined
from auditor.repair.copies import Copies
from auditor.repair.mechanical import mechanical_repairs
from auditor.repair.mechanical_agreed import agreed_outcome
from auditor.repair.model import Repair, Step, Tried
from auditor.repair.patch import changes
from auditor.repair.result import Fix, Unmended
from auditor.repair.rewrite import Broken, Proposal, propose
from auditor.repair.rewrite_opinion import SERVES
from auditor.repair.verify import APPLIES, Means, verify
from auditor.repair.verify_effects import OTHERS
from auditor.report.risk import risk
from auditor.runs.model import Run

_NEEDS_MODEL = "No repair follows from the findings alone. Have a model write one with --judge."
_WAITS = "The audit's own requests must be answered first."


def fix(
    audited: Examination,
    means: Means,
    asker: tuple[Client, str] | None = None,
    decisions: Sequence[Decision] = (),
    runs: Sequence[Run] = (),
) -> Fix:
    """`asker` is the model that writes repairs, and `runs` are those that the audit heard."""
    context = audited.cases[0].context
    # The findings may change with the answers that are awaited, and the requests for repairs with them.
    is_waiting = bool(asker and asker[0].unanswered)
    prover = _Prover(context, means)
    tasks, dismissed = _to_mend(audited, decisions)
    tried = prover.tried([repair for task in tasks for repair in _without_model(task, runs)])
    flagged = [task for task in tasks if _is_flagged(task.findings)]
    reasons = {task.case: _WAITS if is_waiting else _NEEDS_MODEL for task in flagged}
    incomplete = list(audited.report.incomplete)
    if asker and not is_waiting:
        broken = [task for task, left in _left(flagged, tried) if _is_flagged(left) and not task.case.task.malformed]
        for proposal, own in _by_model(broken, prover, asker):
            tried += own
            reasons[proposal.broken.case] = proposal.why_none or _why_left(own)
            if proposal.failure:
                incomplete.append(f"No repair for task {proposal.broken.case.task.id}: {proposal.failure.reason}")
    tried = combined(context, tried, means)
    incomplete += _unanswered_opinions(tried) if means.opinion else ()
    unmended = [
        Unmended(task.case.task.id, left, reasons[task.case])
        for task, left in _left(flagged, tried)
        if _is_flagged(left)
    ]
    order = {case.task.id: position for position, case in enumerate(audited.cases)}
    tried.sort(key=lambda one: order[one.repair.task])
    edits = [edit for one in tried if one.accepted for edit in one.repair.edits]
    changed = changes(context.benchmark, edits)
    scope = audited.report.scope
    return Fix(context.benchmark, tuple(tried), changed, tuple(unmended), dismissed, tuple(incomplete), scope)


class _Prover:
    def __init__(self, context: Context, means: Means) -> None:
        self._context, self._means, self._copies = context, means, Copies(context.benchmark)

    def tried(self, repairs: Sequence[Repair]) -> list[Tried]:
        whole = [self._copies.covering(repair) for repair in repairs]
        return list(map(Tried, whole, verify(self._context, whole, self._means))) if whole else []


def _to_mend(audited: Examination, decisions: Sequence[Decision]) -> tuple[list[Broken], int]:
    """The tasks with findings that stand, and the number of findings that a person dismissed."""
    decided = defaultdict(list)
    for decision in decisions:
        decided[decision.fingerprint].append(decision)
    tasks, dismissed = [], 0
    for case, task in zip(audited.cases, audited.report.tasks, strict=True):
        found = [finding for finding in task.findings if finding.severity != "note"]
        left = tuple(finding for finding in found if not is_dismissed(finding, decided[task.fingerprint]))
        dismissed += len(found) - len(left)
        tasks += [Broken(case, left)] if left else []
    return tasks, dismissed


def _without_model(task: Broken, runs: Sequence[Run]) -> list[Repair]:
    repairs = [*mechanical_repairs(task.case, task.findings), *agreed_outcome(task.case, task.findings, runs)]
    task.case.release()
    return repairs


def _is_flagged(findings: Sequence[Finding]) -> bool:
    return risk(findings) >= Weight.FLAG


def _left(tasks: Sequence[Broken], tried: Sequence[Tried]) -> Iterator[tuple[Broken, tuple[Finding, ...]]]:
    """Each task with the findings that no accepted repair mends."""
    mended = {(one.repair.task, finding) for one in tried if one.accepted for finding in one.repair.findings}
    for task in tasks:
        yield task, tuple(finding for finding in task.findings if (task.case.task.id, finding) not in mended)


def _by_model(
    tasks: Sequence[Broken], prover: _Prover, asker: tuple[Client, str]
) -> Iterator[tuple[Proposal, list[Tried]]]:
    """For each task, the model's last proposal and what came of it."""
    again = {}
    for proposal, tried in _asked(tasks, prover, asker):
        if proposal.is_unusable or (tried and all(one.verification.failed for one in tried)):
            reasons = [_reason(step) for one in tried for step in one.verification.failed]
            again[proposal.broken.case] = proposal.again(reasons), tried
        else:
            yield proposal, tried
    for proposal, tried in _asked([task for task, _ in again.values()], prover, asker):
        # With no second repair, the first one's rejection is what there is to show.
        yield proposal, tried or again[proposal.broken.case][1]


def _reason(step: Step) -> str:
    """A request holds no path and no task id, which the details of two steps do."""
    return f"It fails this check: {step.name}." if step.name in (APPLIES, OTHERS) else step.detail


def _asked(
    tasks: Sequence[Broken], prover: _Prover, asker: tuple[Client, str]
) -> Iterator[tuple[Proposal, list[Tried]]]:
    proposals = propose(tasks, *asker)
    tried = iter(prover.tried([repair for proposal in proposals for repair in proposal.repairs]))
    for proposal in proposals:
        yield proposal, [next(tried) for _ in proposal.repairs]


def _why_left(tried: Sequence[Tried]) -> str:
    if all(one.verification.failed for one in tried):
        return "The model's repair was rejected twice."
    if any(one.repair.alternative for one in tried):
        return "The intent is unclear. Choose one of the alternatives."
    if any(one.accepted for one in tried):
        return "The model's repair does not settle all of the findings."
    return "The model's repair could not be verified."


def _unanswered_opinions(tried: Sequence[Tried]) -> Iterator[str]:
    for one in tried:
        steps = () if one.verification.failed else one.verification.steps
        for step in steps:
            if step.name == SERVES and step.needed and step.passed is None:
                yield f"No second opinion on task {one.repair.task}: {step.detail}"
