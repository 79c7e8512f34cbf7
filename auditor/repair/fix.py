"""From an audit to a patch: propose, verify, give a model one more try, and check the repairs together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from auditor.benchmark import Finding, Weight
from auditor.benchmark.values import count, listing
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
from auditor.repair.originals import Originals
from auditor.repair.patch import changes
from auditor.repair.result import Fix, Unmended
from auditor.repair.rewrite import Broken, Proposal, propose
from auditor.repair.rewrite_opinion import SERVES
from auditor.repair.verify import APPLIES, Means, position_of, verify
from auditor.repair.verify_effects import OTHERS
from auditor.repair.votes import Vote, left_out, reviewed
from auditor.report.model import Report
from auditor.report.risk import risk
from auditor.report.scope import scope_lines
from auditor.runs.model import Run

_NEEDS_MODEL = "No repair follows from the findings alone. Have a model write one with --judge."
_WAITS = "The audit's own requests must be answered first."
_NOT_ACCEPTED = "Its repair is not among the accepted ones."
MOST_PREVIEWED = 200
"""The tasks whose repairs an audit verifies for its page. Each costs two more audits of that task."""


def fix(
    audited: Examination,
    means: Means,
    asker: tuple[Client, str] | None = None,
    decisions: Sequence[Decision] = (),
    runs: Sequence[Run] = (),
    votes: Sequence[Vote] | None = None,
) -> Fix:
    """`asker` is the model that writes repairs, and `runs` are those that the audit heard.

    With `votes`, even none, the patch has only the repairs that people accepted.
    """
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
    if votes is not None:
        # Only here, so that the model is asked just what it was asked for the page, and its answers are in the cache.
        unmendable = {task.case for task, left in _left(flagged, tried) if _is_flagged(left)}
        reasons = {case: why if case in unmendable else _NOT_ACCEPTED for case, why in reasons.items()}
        tried = reviewed(tried, votes)
    tried = combined(context, tried, means)
    incomplete += _unanswered_opinions(tried) if means.opinion else ()
    unmended = [
        Unmended(task.case.task.id, left, reasons[task.case])
        for task, left in _left(flagged, tried)
        if _is_flagged(left)
    ]
    unmended += _only_confirmed(audited, decisions, tried)
    order = {case.task.id: position for position, case in enumerate(audited.cases)}
    tried.sort(key=lambda one: order[one.repair.task])
    edits = [edit for one in tried if one.accepted for edit in one.repair.edits]
    changed = changes(context.benchmark, edits)
    lacking = _lacking_options(audited, means)
    omitted = tuple(left_out(tried, votes, audited, set(dismissed), lacking)) if votes is not None else ()
    if owed := list(dict.fromkeys(one.task for one in omitted if one.is_owed)):
        incomplete.append(f"The patch lacks an accepted repair in {count(len(owed), 'task')}: {listing(owed)}.")
    return Fix(
        context.benchmark,
        tuple(tried),
        changed,
        tuple(unmended),
        dismissed.total(),
        (*incomplete, *_nothing_assessed(audited, tried)),
        audited.report.scope,
        omitted,
        tuple(_scope_lines(audited.report)),
    )


def preview(audited: Examination, means: Means, runs: Sequence[Run] = ()) -> tuple[list[Tried], frozenset[str]]:
    """The repairs that code makes for the riskiest tasks, and the fingerprints of the tasks that were not reached."""
    tasks = sorted(_to_mend(audited, ())[0], key=lambda task: -risk(task.findings))
    waiting = iter(tasks)
    mendable = filter(None, (_without_model(task, runs) for task in waiting))
    repairs = [repair for own in islice(mendable, MOST_PREVIEWED) for repair in own]
    tried = _Prover(audited.cases[0].context, means).tried(repairs)
    return tried, frozenset(task.case.task.fingerprint for task in waiting)


def _lacking_options(audited: Examination, means: Means) -> list[str]:
    """Those that could bring more repairs."""
    report = audited.report
    absent = {"--judge": not means.opinion, "--replay": bool(report.replay_hint), "--runs": not report.runs}
    return [option for option, is_absent in absent.items() if is_absent]


def _nothing_assessed(audited: Examination, tried: Sequence[Tried]) -> Iterator[str]:
    """An empty patch would otherwise read as a sound set."""
    tasks = audited.report.tasks
    if not tried and all(task.assessed is False for task in tasks):
        yield f"No outcome was assessed in {count(len(tasks), 'task')}, so none is known to be sound."


def _scope_lines(report: Report) -> Iterator[str]:
    yield from scope_lines(report)
    yield from (f"Not checked: {gap}" for gap in report.gaps)
    if report.scope and (unassessed := report.scope.unassessed):
        yield f"No outcome was assessed in {count(unassessed, 'task')}, which may need repairs too."


class _Prover:
    def __init__(self, context: Context, means: Means) -> None:
        self._context, self._means, self._copies = context, means, Copies(context.benchmark)
        self._originals = Originals()

    def tried(self, repairs: Sequence[Repair]) -> list[Tried]:
        whole = [self._copies.covering(self._identified(repair)) for repair in repairs]
        return list(map(Tried, whole, verify(self._context, whole, self._means))) if whole else []

    def _identified(self, repair: Repair) -> Repair:
        benchmark = self._context.benchmark
        task = benchmark.tasks[position_of(benchmark, repair)]
        replacements = self._originals.replacements(task, repair.edits)
        return replace(repair, replacements=replacements, task_fingerprint=task.fingerprint)


def _to_mend(audited: Examination, decisions: Sequence[Decision]) -> tuple[list[Broken], Counter[str]]:
    """The tasks with findings that stand, and by a task's fingerprint the number that a person dismissed."""
    decided = defaultdict(list)
    for decision in decisions:
        decided[decision.fingerprint].append(decision)
    tasks, dismissed = [], Counter[str]()
    for case, task in zip(audited.cases, audited.report.tasks, strict=True):
        found = [finding for finding in task.findings if finding.severity != "note"]
        left = tuple(finding for finding in found if not is_dismissed(finding, decided[task.fingerprint]))
        dismissed.update([task.fingerprint] * (len(found) - len(left)))
        tasks += [Broken(case, left)] if left else []
    return tasks, dismissed


def _only_confirmed(audited: Examination, decisions: Sequence[Decision], tried: Sequence[Tried]) -> list[Unmended]:
    """The tasks that a person found broken, which the audit does not flag and the patch does not touch."""
    confirmed = {decision.fingerprint for decision in decisions if decision.broken}
    patched = {one.repair.task for one in tried if one.accepted}
    return [
        Unmended(
            task.id, (), "A reviewer confirmed that it is broken, but the audit does not flag it. Mend it by hand."
        )
        for task in audited.report.tasks
        if task.fingerprint in confirmed and not task.flagged and task.id not in patched
    ]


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
