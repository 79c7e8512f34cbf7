from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from auditor.cli.groups import with_flag_groups
from auditor.cli.options import Format, FormatOption, Out, Seed
from auditor.cli.reading import PLAIN_READING, ReadingFlags
from auditor.cli.studies import deliver
from auditor.errors import AuditError


@with_flag_groups
def runs(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Results files, reward tables, or folders of them.")],
    source: Annotated[str | None, Option("--source", metavar="SOURCE", help="Keep only trials on its tasks.")] = None,
    compare: Annotated[bool, Option("--compare", help="Test the second of two runs against the first.")] = False,
    seed: Seed = 0,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: ReadingFlags = PLAIN_READING,
) -> None:
    """Score agent runs: Pass^k, cost, turns and the tasks that always fail."""
    from auditor.report.runs_study import runs_study
    from auditor.runs.read import read_runs

    if not source and how != ReadingFlags(scorer=how.scorer):
        raise AuditError("--column, --policy and their kin say how to read a benchmark. Name it with --source.")
    benchmark = how.under(how.settings(source)).load(source) if source else None
    deliver(runs_study(read_runs(paths, benchmark, scorer=how.scorer), compare, seed), out, format)
