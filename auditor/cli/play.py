from pathlib import Path
from typing import Annotated

from typer import Option

from auditor.cli.groups import with_flag_groups
from auditor.cli.models import NO_MODELS, ModelFlags, asking
from auditor.cli.options import (
    Format,
    FormatOption,
    MinSupport,
    Out,
    ReplayTimeout,
    SourceOrSetting,
    Split,
    Tasks,
    tell,
)
from auditor.cli.playing import NO_PLAY, PlayFlags, RepeatFailures, interpreter, tools_to_play
from auditor.cli.reading import PLAIN_READING, ReadingFlags
from auditor.cli.studies import deliver
from auditor.replay.options import REPLAY_SECONDS


@with_flag_groups
def play(
    source: SourceOrSetting = None,
    replay: Annotated[str | None, Option(metavar="PYTHON", help="Runs the benchmark's own tools.")] = None,
    replay_timeout: ReplayTimeout = REPLAY_SECONDS,
    guidelines: Annotated[Path | None, Option(metavar="FILE", help="For the agent: guidelines.json or text.")] = None,
    min_support: MinSupport = 1,
    repeat_failures: RepeatFailures = False,
    task: Tasks = None,
    split: Split = None,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    players: PlayFlags = NO_PLAY,
    how: ReadingFlags = PLAIN_READING,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Have an agent and a simulated user play the tasks. The scores are not leaderboard scores."""
    from auditor.guidelines.text import read_guidelines
    from auditor.pipeline import open_context, select_cases
    from auditor.play.trials import play as play_tasks
    from auditor.report.play_study import play_study

    source, how, settings = how.settled(source)
    context = open_context(how.load(source), settings.rules)
    tasks = [case.task for case in select_cases(context, task or (), split or settings.split)]
    python, players = interpreter(replay, context.benchmark), players.on(context.benchmark)
    advice = read_guidelines(guidelines, min_support) if guidelines else ""
    with asking(players.among(models), format, models_only=True) as asked:
        if len(asked.names) > 1:
            asked.only("grade the statements")
        options = players.options(asked, advice, repeat_failures)
        with tools_to_play(python, context.benchmark, replay_timeout) as toolbox:
            results = play_tasks(context.benchmark, tasks, toolbox, asked.client, options)
    study = play_study(results)
    if out and results.has_ended_trials:
        from auditor.report.study_files import write_page

        tell(f"Wrote {results.write(out)} and {write_page(study, out)}")
    elif out:
        tell(f"Nothing is in {out} yet: no conversation has ended.")
    # Any other table in that folder would be taken for a second run.
    deliver(study, None, format)
