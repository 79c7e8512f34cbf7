"""Grade recorded trials against the source as it is now. No model is asked."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from auditor.benchmark import Benchmark
from auditor.benchmark.environment import Lost, Toolbox
from auditor.benchmark.values import count, listing
from auditor.checks.case import Context
from auditor.errors import AuditError
from auditor.regrade.grader import Grader, reason_for
from auditor.regrade.hung_up import hung_up
from auditor.regrade.match import Matcher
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
    """`runs` are read with `keep_records`, and with no source. `tasks` keeps only the trials on those ids."""
    source = context.benchmark
    matched, notes = _matched(source, runs, count_reworded)
    chosen = [one for one in matched if tasks is None or one.task.id in tasks]
    if not chosen:
        raise AuditError(" ".join([f"No trial was run on the chosen tasks of {source.name}.", *notes[:1]]))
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


def _matched(source: Benchmark, runs: Sequence[Run], count_reworded: bool) -> tuple[list[Regraded], list[str]]:
    matcher = Matcher(source)
    matched: list[Regraded] = []
    notes = []
    for run in runs:
        found = [matcher.match(run.name, trial) for trial in run.trials]
        # Two benchmarks can number their tasks alike, so ids alone do not show that a run is of this one.
        if not count_reworded and any(found) and all(one.reworded for one in filter(None, found)):
            notes.append(
                f"{run.name}: left out, since it has none of {source.name}'s scenarios. If they were all reworded, "
                "give --count-reworded."
            )
            continue
        matched += filter(None, found)
        if others := [trial.task_id for trial, one in zip(run.trials, found, strict=True) if one is None]:
            notes.append(
                f"{run.name}: left out {count(len(others), 'trial')} on tasks that {source.name} lacks or starts "
                f"from another state: {listing(list(dict.fromkeys(others)))}."
            )
        if run.unscored:
            notes.append(
                f"{run.name}: left out {count(run.unscored, 'trial')} with an infrastructure error, no reward or "
                "no known task."
            )
    return matched, notes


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
