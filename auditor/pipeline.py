"""One audit from end to end: open the source, hear each witness, build the report."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from auditor.benchmark import Benchmark
from auditor.checks.case import Case, Context
from auditor.errors import AuditError
from auditor.judges.plugged import chosen_judges
from auditor.judges.verdict import Judge
from auditor.llm.client import Client
from auditor.llm.options import ModelOptions
from auditor.play.options import PlayOptions
from auditor.plugins.guard import noting_faults
from auditor.replay.options import REPLAY_SECONDS
from auditor.report.build import build_report
from auditor.report.expected_grade import expected_grades
from auditor.report.model import Report, no_such_task
from auditor.report.scope import with_scope
from auditor.rules.select import select_rules
from auditor.runs.options import RunOptions
from auditor.sources import load
from auditor.witnesses.levels import Levels
from auditor.witnesses.plugins import account
from auditor.witnesses.registry import WITNESSES, built_in_ids, chosen_levels
from auditor.witnesses.witness import Options, Testimony, gathered, readable, standing

if TYPE_CHECKING:
    from auditor.judges.model import Rubric
    from auditor.play.results import Results

Source = str | Path | Benchmark


@dataclass(frozen=True)
class Examination:
    """A report, with the cases that it is about in the same order."""

    report: Report
    cases: list[Case]
    played: "Results | None" = None


Examiner = Callable[[Sequence[Case], Sequence[Judge]], Examination]
"""`examine` with the user's options bound, for a study that audits many times."""


def audit(
    source: Source,
    *,
    rules: str | Path | None = None,
    tasks: Iterable[str | int] = (),
    split: str | None = None,
    coverage_k: int = 3,
    judges: Sequence[str | Judge] = (),
    models: ModelOptions | None = None,
    rubric: "Rubric" = "evidence",
    rebuttal: bool = True,
    verdicts: Sequence[str | Path] = (),
    runs: Sequence[str | Path] | RunOptions = (),
    replay: str | Path | None = None,
    replay_timeout: float = REPLAY_SECONDS,
    ignore: Iterable[str] = (),
    checks: Mapping[str, str] | None = None,
    play: PlayOptions | None = None,
) -> Report:
    """Audit a catalog name, a folder, a tasks file or a loaded benchmark, as `audit run` does."""
    levels = chosen_levels(checks or {}, ignore)
    cases = select_cases(open_context(source, rules), tasks, split)
    named = [judges] if isinstance(judges, str) else judges
    plugged, others = chosen_judges([judge for judge in named if isinstance(judge, str)])
    own = [*plugged, *(judge for judge in named if not isinstance(judge, str))]
    with Client(models) as client:
        names = client.models(others)
        panel = model_judges(names, client, rubric, rebuttal, verdicts) + own
        heard = (
            runs if isinstance(runs, RunOptions) else RunOptions(runs=[runs] if isinstance(runs, str | Path) else runs)
        )
        asker = (client, names[0]) if names else None
        return examine(
            cases,
            panel,
            coverage_k=coverage_k,
            runs=heard,
            asker=asker,
            replay=replay,
            replay_timeout=replay_timeout,
            levels=levels,
            play=(client, play) if play else None,
            whole_set=not tasks,
        ).report


def model_judges(
    names: Sequence[str], client: Client, rubric: "Rubric", rebuttal: bool, verdicts: Sequence[str | Path] = ()
) -> list[Judge]:
    if not (names or verdicts):
        return []
    from auditor.judges.model import ModelJudge
    from auditor.judges.recorded import read_verdicts

    recorded = read_verdicts(verdicts)
    # A model whose verdicts are given is not asked for them again, though it may be asked other things.
    live = [name for name in names if name not in {judge.name for judge in recorded}]
    return [*(ModelJudge(name, client, rubric, rebuttal) for name in live), *recorded]


def open_context(source: Source, rules: str | Path | None = None) -> Context:
    benchmark = source if isinstance(source, Benchmark) else load(source)
    return Context(benchmark, select_rules(benchmark, Path(rules) if rules else None))


def select_cases(context: Context, tasks: Iterable[str | int] = (), split: str | None = None) -> list[Case]:
    """The cases to report on. The others still count wherever a check compares tasks."""
    cases, name = context.cases, context.benchmark.name
    if split is not None:
        known = dict.fromkeys(known for case in cases for known in case.task.splits)
        if split not in known and split in context.benchmark.unmatched_ids:
            raise AuditError(f"The split '{split}' of {name} lists only ids that no task has.")
        if split not in known:
            raise AuditError(f"{name} has no split '{split}'. Its splits: {', '.join(known) or 'none'}.")
        cases, name = [case for case in cases if split in case.task.splits], f"The {split} split of {name}"
    wanted = {tasks} if isinstance(tasks, str) else set(map(str, tasks))
    ids = {case.task.id for case in cases}
    if missing := wanted - ids:
        raise no_such_task(min(missing), name, sorted(ids))
    return [case for case in cases if not wanted or case.task.id in wanted]


def examine(
    cases: Sequence[Case],
    judges: Sequence[Judge] = (),
    *,
    coverage_k: int = 3,
    runs: RunOptions | None = None,
    asker: tuple[Client, str] | None = None,
    replay: str | Path | None = None,
    replay_timeout: float = REPLAY_SECONDS,
    levels: Levels | None = None,
    play: tuple[Client, PlayOptions] | None = None,
    whole_set: bool = False,
) -> Examination:
    """Hear every witness on cases of one benchmark. `asker` is the model that explains failed runs."""
    # Options that name no run are false, and still hold for the run that is played.
    runs = RunOptions() if runs is None else runs
    options = Options(judges=judges, runs=runs, asker=asker, levels=levels or {}, whole_set=whole_set)
    testimonies: list[Testimony] = []
    with (
        noting_faults() as faults,
        _on_tools(cases, replay, replay_timeout) as cases,
        _with_play(options, readable(cases), play) as (options, played),
    ):
        for witness in WITNESSES:
            # A warning that the user made an error is no better proven, so later witnesses hear a warning.
            earlier = gathered([testimony.at(options.levels, raising=False) for testimony in testimonies])
            testimonies.append(witness.hear(cases, standing(earlier), options))
        testimonies.append(expected_grades(cases, testimonies))
    testimonies += [Testimony(incomplete=played.incomplete)] if played else []
    testimonies.append(account(cases[0].context.benchmark, faults, options.levels, built_in_ids))
    report = build_report(cases, testimonies, coverage_k, options.levels)
    return Examination(with_scope(report, cases[0].context.benchmark), list(cases), played)


@contextmanager
def _with_play(
    options: Options, cases: Sequence[Case], play: tuple[Client, PlayOptions] | None
) -> Iterator[tuple[Options, "Results | None"]]:
    """The options with one more run, played now, and its results."""
    if not (play and cases):
        yield options, None
        return
    from auditor.play import trials

    context = cases[0].context
    results = trials.play(context.benchmark, [case.task for case in cases], context.toolbox, *play)
    # The witness reads conversations from a run's file, and names the run after its folder.
    with TemporaryDirectory() as scratch:
        files = [results.write(Path(scratch, "play"))] if results.run("play").trials else []
        yield replace(options, runs=replace(options.runs, runs=[*options.runs.runs, *files])), results


def _on_tools(
    cases: Sequence[Case], python: str | Path | None, seconds: float
) -> AbstractContextManager[Sequence[Case]]:
    """The cases that the witnesses hear: with `python`, new ones whose context has the benchmark's tools open."""
    if not (python and readable(cases)):
        return nullcontext(cases)
    from auditor.replay.hearing import on_tools

    return on_tools(cases, python, seconds)
