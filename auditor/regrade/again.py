"""Grade recorded trials against the source as it is now. No model is asked."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from auditor.benchmark.environment import Lost, Toolbox
from auditor.benchmark.values import count
from auditor.checks.case import Context
from auditor.errors import AuditError
from auditor.regrade.grader import Grader, reason_for
from auditor.regrade.hung_up import hung_up
from auditor.regrade.match import match_runs
from auditor.regrade.misgraded import misgraded
from auditor.regrade.model import Regrade, Regraded
from auditor.regrade.order_only import order_only
from auditor.runs.model import Run


def regrade(
    context: Context,
    runs: Sequence[Run],
    toolbox: Toolbox | None = None,
    tasks: Collection[str] | None = None,
    count_reworded: bool = False,
) -> Regrade:
    """`runs` are read with `keep_records`, and `any_version`. `tasks` keeps only the trials on those ids."""
    source = context.benchmark
    matched, notes = match_runs(source, runs, toolbox, count_reworded)
    chosen = [one for one in matched if tasks is None or one.task.id in tasks]
    if not chosen:
        which = "the chosen tasks of " if matched else ""
        raise AuditError("\n".join([f"No trial can be graded on {which}{source.name}.", *notes]))
    grader, lost = Grader(toolbox), 0
    graded = []
    for one in chosen:
        try:
            graded.append(_graded(one, grader, context))
        except Lost as error:
            lost += 1
            graded.append(replace(one, reason=f"the tools gave no result: {error}"))
    return Regrade(
        source.name,
        tuple(dict.fromkeys(one.run for one in chosen)),
        trials=tuple(one for one in graded if count_reworded or not one.reworded),
        reworded=tuple(one for one in graded if one.reworded and not count_reworded),
        tools=toolbox.name if toolbox else None,
        notes=tuple(notes),
        incomplete=(f"the tools hung or crashed on {count(lost, 'trial')}",) if lost else (),
    )


def _graded(one: Regraded, grader: Grader, context: Context) -> Regraded:
    record = one.trial.record
    if record is None or not (record.messages or one.trial.crashed):
        return replace(one, reason="the run holds no conversation")
    graded = grader.grade(one.task, record)
    if replace(one, grade=graded).moved:
        graded = grader.grade(one.task, record, thorough=True)
    one = replace(one, grade=graded, reason=reason_for(graded))
    blame = (
        hung_up(one, record, grader, context.usage.writes)
        or order_only(one, record, grader, context.benchmark.database)
        or misgraded(one, record, grader)
    )
    return replace(one, blame=blame)
