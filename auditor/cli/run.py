from typing import Annotated

import typer

from auditor.cli.auditing import PLAIN_AUDIT, AuditFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Out, SourceOrSetting, Split, Tasks, tell
from auditor.cli.playing import NO_PLAY, PlayFlags, RepeatFailures
from auditor.cli.reporting import ReportFormat, ReportFormatOption, deliver_report
from auditor.errors import AuditError


@with_flag_groups
def run(
    source: SourceOrSetting = None,
    task: Tasks = None,
    split: Split = None,
    everything: Annotated[bool, typer.Option("--all", help="Also list every finding and policy gap.")] = False,
    out: Out = None,
    format: ReportFormatOption = ReportFormat.TEXT,
    play: Annotated[bool, typer.Option("--play", help="Play the tasks first, and hear the trials as a run.")] = False,
    repeat_failures: RepeatFailures = False,
    players: PlayFlags = NO_PLAY,
    how: AuditFlags = PLAIN_AUDIT,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Audit a benchmark and report its broken tasks."""
    from auditor.report.console import console
    from auditor.report.runs_view import print_runs
    from auditor.report.terminal import print_details, print_summary

    source, how, settings = how.settled(source)
    if not play and (repeat_failures or players != NO_PLAY):
        raise AuditError("--agent, --user, --trials and the other options for playing need --play.")
    opened = how.open(source) if play else None
    players = players.on(opened.benchmark) if opened else players
    with asking((players.among(models) if play else models).under(settings), format) as asked:
        options = players.options(asked, repeat_failures=repeat_failures) if play else None
        result = how.examine(opened or source, asked, task or (), split or settings.split, options, for_page=bool(out))
    if result.played and result.played.has_ended_trials:
        tell("\n".join(result.played.caveats))
        if out:
            tell(f"Wrote {result.played.write(out)}")
    deliver_report(result, how, asked, out, format)
    report = result.report
    if format is ReportFormat.TEXT:
        # A live judge's options can hold secrets, and without them a command could reach another server.
        saved = asked.verdicts_in(out)
        files = [saved] if saved else models.verdicts or []
        options_for_show = [*how.repeating_options(), *(word for file in files for word in ("--verdicts", str(file)))]
        lacks_judge = not saved and not all(judge.is_saved for judge in asked.judges)
        print_summary(report, console(), options_for_show, lacks_judge)
        if report.runs:
            print_runs(report.runs, console())
        if everything:
            print_details(report, console())
    raise typer.Exit(INCOMPLETE if report.incomplete else 0)
