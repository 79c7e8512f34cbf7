from typing import Annotated

import typer

from auditor.cli.auditing import PLAIN_AUDIT, AuditFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, Source, print_json
from auditor.errors import AuditError


@with_flag_groups
def show(
    source: Source,
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="The task's id.")] = None,
    format: FormatOption = Format.TEXT,
    how: AuditFlags = PLAIN_AUDIT,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Show one task with its findings and evidence. TASK alone is a task of the source in audit.toml."""
    from auditor.report.console import console
    from auditor.report.figures import level_lines
    from auditor.report.task_view import print_task, task_details

    if task is None:
        settings, task = how.settings(), source
        if settings.source is None:
            raise AuditError("Give a SOURCE and a TASK, or set `source` in audit.toml.")
        source = settings.source
    else:
        settings = how.settings(source)
    # A task that is asked for by name is shown whatever the split in the settings.
    with asking(models.under(settings), format) as asked:
        result = how.under(settings).examine(source, asked, [task])
    pairs = list(zip(result.cases, result.report.tasks, strict=True))
    if format is Format.JSON:
        print_json(pairs[0][1].model_dump(mode="json") | task_details(pairs[0][0]))
    else:
        for case, report in pairs:
            print_task(case, report, console())
        for line in level_lines(result.report):
            console().print(line)
    raise typer.Exit(INCOMPLETE if result.report.incomplete else 0)
