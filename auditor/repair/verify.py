"""Prove repairs: audit the repaired benchmark, try attempts on its grader, and ask for a second opinion."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from auditor.benchmark import Benchmark
from auditor.benchmark.environment import CannotStart, Lost
from auditor.checks.case import Context
from auditor.errors import AuditError
from auditor.pipeline import Examination, examine
from auditor.release.rechecked import Recheck
from auditor.repair.model import Repair, Step, Verification
from auditor.repair.rewrite_opinion import SERVES, Repaired
from auditor.repair.verify_change import Change
from auditor.repair.verify_copy import edits_record, is_inside, repaired
from auditor.repair.verify_easier import no_answer, no_easier
from auditor.repair.verify_effects import Audited, Recorded, others
from auditor.repair.verify_findings import counterexamples, gone, nothing_new, scores, unsettled
from auditor.replay.hearing import on_tools
from auditor.replay.options import REPLAY_SECONDS
from auditor.report.model import no_such_task
from auditor.runs.model import Run
from auditor.witnesses.levels import Levels
from auditor.witnesses.witness import readable

APPLIES = "the edits apply"

SecondOpinion = Callable[[Sequence[Repaired]], Sequence[Step]]
"""A step for each repaired task, told nothing of the repair. Its `passed` is None where no answer came."""


@dataclass(frozen=True, kw_only=True)
class Means:
    """What the audit that made the findings had, and the verification has too."""

    replay: str | Path | None = None
    replay_timeout: float = REPLAY_SECONDS
    levels: Levels | None = None
    columns: Mapping[str, str] | None = None
    runs: Sequence[Run] = ()
    """Read with `keep_records`, and with no source."""
    no_runs: str = "No runs were given."
    """Why there are none."""
    opinion: SecondOpinion | None = None


def verify(
    context: Context, repairs: Sequence[Repair], means: Means | None = None, *, together: bool = False
) -> list[Verification]:
    """A verification for each repair, in order.

    Repairs of different tasks share an audit, but one that edits a record has its own. `together` applies them all
    at once, as a patch does.
    """
    means = means or Means()
    with ExitStack() as stack:
        verifier = _Verifier(context, repairs, means, stack)
        for numbers in verifier.rounds(together):
            verifier.try_round(numbers)
    _ask(verifier.results, verifier.changes, means.opinion)
    return [verifier.results[number] for number in range(len(repairs))]


def _refused(why: str) -> Verification:
    return Verification((Step(APPLIES, False, why),))


class _Verifier:
    """Repairs go by their numbers, and tasks by their positions, since two can have one id."""

    def __init__(self, context: Context, repairs: Sequence[Repair], means: Means, stack: ExitStack) -> None:
        self._context, self._repairs, self._means, self._stack = context, repairs, means, stack
        self._positions = [position_of(context.benchmark, repair) for repair in repairs]
        self._recorded = Recorded(context.benchmark, means.runs, means.no_runs)
        self._before: dict[tuple[int, ...], Examination] = {}
        self.results: dict[int, Verification] = {}
        self.changes: dict[int, tuple[Repaired, str | None]] = {}
        """For each repair that was audited, its task and what only a second opinion can tell."""

    def rounds(self, together: bool) -> list[list[int]]:
        shared: list[dict[int, int]] = []
        alone = []
        for number, (repair, position) in enumerate(zip(self._repairs, self._positions, strict=True)):
            if fault := _overreach(self._context.benchmark, position, repair):
                self.results[number] = _refused(fault)
            elif together or any(map(edits_record, repair.edits)):
                alone.append(number)
            elif (free := next((one for one in shared if position not in one), None)) is not None:
                free[position] = number
            else:
                shared.append({position: number})
        if together:
            return [alone] if alone else []
        return [*(list(one.values()) for one in shared), *([number] for number in alone)]

    def try_round(self, numbers: Sequence[int]) -> None:
        edits = [edit for number in numbers for edit in self._repairs[number].edits]
        try:
            benchmark = repaired(self._context.benchmark, edits, self._means.columns)
        except AuditError as error:
            self._narrow(numbers, str(error))
            return
        # Some probes borrow from the other tasks in an audit, so both audits are of the same ones.
        has_record = any(map(edits_record, edits))
        chosen = tuple(range(len(benchmark.tasks)) if has_record else sorted(set(self._positions)))
        if chosen not in self._before:
            self._before[chosen] = self._stack.enter_context(self._audit(self._context, chosen))
        index = None if has_record else self._context.gather.index
        with self._audit(Context(benchmark, self._context.rules, index), chosen) as after:
            before = self._before[chosen]
            sides = (zip(one.cases, one.report.tasks, strict=True) for one in (before, after))
            pairs = dict(zip(chosen, zip(*sides, strict=True), strict=True))
            own = {self._positions[number] for number in numbers}
            rest = [pair for position, pair in pairs.items() if position not in own]
            recheck = Recheck(before.report, after.report)
            for number in numbers:
                old, new = pairs[self._positions[number]]
                try:
                    self.results[number] = self._verified(number, old, new, rest, recheck)
                except (Lost, CannotStart) as error:
                    self.results[number] = Verification((Step("the tools run the task", None, str(error), True),))

    def _narrow(self, numbers: Sequence[int], error: str) -> None:
        """One edit that cannot be made does not cost the other repairs their verification."""
        sound = []
        for number in numbers:
            try:
                repaired(self._context.benchmark, self._repairs[number].edits, self._means.columns)
                sound.append(number)
            except AuditError as own:
                self.results[number] = _refused(str(own))
        if len(sound) == len(numbers):
            self.results |= dict.fromkeys(numbers, _refused(error))
        elif sound:
            self.try_round(sound)

    @contextmanager
    def _audit(self, context: Context, positions: Sequence[int]) -> Iterator[Examination]:
        """The tools stay open, for the attempts that are tried afterwards."""
        means, chosen = self._means, [context.cases[position] for position in positions]
        python = means.replay if readable(chosen) else None
        with on_tools(chosen, python, means.replay_timeout) if python else nullcontext(chosen) as cases:
            yield examine(cases, levels=means.levels)

    def _verified(
        self, number: int, old: Audited, new: Audited, rest: Sequence[tuple[Audited, Audited]], recheck: Recheck
    ) -> Verification:
        change, before, after = Change(self._repairs[number], old[0], new[0]), old[1], new[1]
        if change.new.task.malformed:
            return _refused(f"The task can no longer be read: {change.new.task.malformed}.")
        trials, moved = self._recorded.regraded(change)
        steps = (
            gone(change, before, after, recheck),
            nothing_new(change, before, after),
            scores(change.new),
            counterexamples(change),
            no_easier(change),
            no_answer(change),
            others(change, rest),
            trials,
        )
        self.changes[number] = Repaired(change.old.task, change.new, unsettled(change)), change.open_question
        return Verification(steps, moved, comparable=change.keeps_scores and not moved)


def position_of(benchmark: Benchmark, repair: Repair) -> int:
    tasks = benchmark.tasks
    named = [position for position, task in enumerate(tasks) if task.id == repair.task]
    if not named:
        raise no_such_task(repair.task, benchmark.name, (task.id for task in tasks))
    return next((at for at in named if any(is_inside(edit.place, tasks[at].place) for edit in repair.edits)), named[0])


def _overreach(benchmark: Benchmark, position: int, repair: Repair) -> str | None:
    if not repair.edits:
        return "It changes nothing."
    own = benchmark.tasks[position]
    for edit in repair.edits:
        if edit.place == own.place and edit.kind != "set":
            return "Deleting or adding a task is not a repair."
        if edits_record(edit) or is_inside(edit.place, own.place):
            continue
        if other := next((task for task in benchmark.tasks if is_inside(edit.place, task.place)), None):
            return f"It edits another task, {other.id}."
    return None


def _ask(
    results: dict[int, Verification], changes: Mapping[int, tuple[Repaired, str | None]], opinion: SecondOpinion | None
) -> None:
    """Add the last step. A judge is asked only about repairs that need it and that code has not rejected."""
    asked = [number for number, (_, question) in changes.items() if question and not results[number].failed]
    given = dict(zip(asked, opinion([changes[n][0] for n in asked]), strict=True)) if opinion and asked else {}
    for number, (_, question) in changes.items():
        if number in given:
            step = replace(given[number], name=SERVES, needed=True)
        elif question is None:
            step = Step(SERVES, None, "Not needed: the outcome that its author wrote stands.")
        elif results[number].failed:
            step = Step(SERVES, None, "Not asked, since another step failed.", needed=True)
        else:
            step = Step(
                SERVES, None, f"Only a judge can tell, since {question}. Give --judge to audit fix.", needed=True
            )
        results[number] = replace(results[number], steps=(*results[number].steps, step))
