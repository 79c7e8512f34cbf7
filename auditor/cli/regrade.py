from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from auditor.cli.groups import with_flag_groups
from auditor.cli.models import NO_MODELS, ModelFlags, asking
from auditor.cli.options import (
    Format,
    FormatOption,
    Out,
    Read,
    ReplayTimeout,
    Seed,
    SourceOrSetting,
    Split,
    Tasks,
    tell,
)
from auditor.cli.reading import PLAIN_READING, ReadingFlags
from auditor.cli.studies import deliver
from auditor.errors import AuditError
from auditor.replay.options import REPLAY_SECONDS
from auditor.runs.options import READ


@with_flag_groups
def regrade(
    source: SourceOrSetting = None,
    runs: Annotated[list[Path] | None, Option(metavar="PATH", help="Agent runs to grade again. Repeatable.")] = None,
    replay: Annotated[str | None, Option(metavar="PYTHON", help="Runs the benchmark's own tools.")] = None,
    replay_timeout: ReplayTimeout = REPLAY_SECONDS,
    count_reworded: Annotated[
        bool, Option("--count-reworded", help="Also count the trials that were played on another wording.")
    ] = False,
    read: Read = READ,
    task: Tasks = None,
    split: Split = None,
    sample: Annotated[int, Option(min=0, metavar="N", help="Trials in the sheet that --out writes.")] = 50,
    seed: Seed = 0,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: ReadingFlags = PLAIN_READING,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Grade recorded trials again, find the unfair grades, and correct the leaderboard."""
    from auditor.pipeline import open_context, select_cases
    from auditor.reading.read import Reader
    from auditor.regrade.again import regrade as grade_again
    from auditor.regrade.read import with_readings
    from auditor.regrade.sample import write_sample
    from auditor.replay.session import Session
    from auditor.report.regrade_study import regrade_study
    from auditor.runs.read import read_runs

    source, how, settings = how.settled(source)
    if not (paths := runs or settings.runs):
        raise AuditError("Give --runs PATH, or set `runs` in audit.toml.")
    context = open_context(how.load(source), settings.rules)
    tasks = {case.task.id for case in select_cases(context, task or (), split or settings.split)}
    with asking(models, format, models_only=True) as asked:
        with Session(replay, context.benchmark, replay_timeout) if replay else nullcontext() as toolbox:
            recorded = read_runs(
                paths, context.benchmark, keep_calls=True, keep_records=True, toolbox=toolbox, any_version=True
            )
            result = grade_again(context, recorded, toolbox, tasks, count_reworded)
        if asked.names:
            reader = Reader(asked.client, asked.only("read the conversations"), read)
            result = with_readings(result, context, recorded, reader)
    if out and sample:
        tell(write_sample(result, out, sample, seed))
    deliver(regrade_study(result, seed), out, format)
