"""What a repair does beyond its task: to other tasks' outcomes, and to recorded trials."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from auditor.benchmark import Benchmark
from auditor.benchmark.environment import State, differences
from auditor.benchmark.values import count, listing
from auditor.checks.case import Case
from auditor.regrade.grader import Grader
from auditor.regrade.match import match_runs
from auditor.regrade.model import Regraded
from auditor.repair.model import MovedTrial, Step
from auditor.repair.verify_change import Change
from auditor.repair.verify_copy import edits_record
from auditor.repair.verify_findings import new_findings
from auditor.report.model import TaskReport
from auditor.runs.model import Run, is_pass

OTHERS = "no other task has moved"
TRIALS = "recorded trials are graded again"

Audited = tuple[Case, TaskReport]


def others(change: Change, rest: Iterable[tuple[Audited, Audited]]) -> Step:
    """`rest` has each task that no repair is for, before and after."""
    if not change.edits_record:
        return Step(OTHERS, True, "No record was edited.")
    moved, unknown = [], []
    for (old, before), (new, after) in rest:
        was, now = old.trials.toolbox, new.trials.toolbox
        if new_findings(old.task, new.task, before, after) or (was and not now):
            moved.append(old.task.id)
        elif was and now:
            if any(differences(*(_own_changes(case) for case in (old, new)))):
                moved.append(old.task.id)
        elif _reaches_edit(change, old):
            unknown.append(old.task.id)
    if moved:
        return Step(OTHERS, False, f"The edited record changes the outcome or the findings of {listing(moved)}.")
    if unknown:
        detail = f"The tools were not run on {listing(unknown)}, which can reach the edited record. Give --replay."
        return Step(OTHERS, None, detail, needed=True)
    return Step(OTHERS, True, "Each other task makes the changes that it made, or cannot reach the edited record.")


def _own_changes(case: Case) -> State:
    """Without the hash of the whole database, which any edited record changes."""
    assert case.trials.toolbox is not None
    return State(case.trials.toolbox.rehearsal(case.task).target.changes)


def _reaches_edit(change: Change, case: Case) -> bool:
    paths = [edit.place.path for edit in change.repair.edits if edits_record(edit)]
    rows = [] if case.task.malformed else case.evidence.reach
    return any(path[: len(row.path)] == row.path[: len(path)] for row in rows for path in paths)


class Recorded:
    """The trials that were played on the tasks as they are before any repair."""

    def __init__(self, benchmark: Benchmark, runs: Sequence[Run], no_runs: str) -> None:
        self._unplayed = "No run has played this task." if runs else no_runs
        self._by_task: dict[str, list[Regraded]] = defaultdict(list)
        for one in match_runs(benchmark, runs, None, count_reworded=False)[0]:
            if not one.reworded:
                self._by_task[one.task.id].append(one)

    def regraded(self, change: Change) -> tuple[Step, tuple[MovedTrial, ...]]:
        trials = self._by_task.get(change.old.task.id)
        if not trials:
            return Step(TRIALS, None, self._unplayed), ()
        graders = [(Grader(case.trials.toolbox), case.task) for case in (change.old, change.new)]
        moved, graded = [], 0
        for one in trials:
            if not ((record := one.trial.record) and record.messages):
                continue
            was, now = (grader.grade(task, record).reward for grader, task in graders)
            was = one.standing if was is None else was
            if was is None or now is None:
                continue
            graded += 1
            if is_pass(was) != is_pass(now):
                moved.append(MovedTrial(one.run, one.task.id, one.trial.number, is_pass(now)))
        of_all = f"{graded} of {count(len(trials), 'trial')} could be graded"
        if not graded:
            return Step(TRIALS, None, f"{of_all}: that needs their conversations, --replay, and no new statement."), ()
        passing = sum(trial.passes for trial in moved)
        wording = " They were played on the old scenario." if change.rewords else ""
        detail = f"{of_all}: {passing} now pass and {len(moved) - passing} now fail.{wording}"
        return Step(TRIALS, True, detail), tuple(moved)
