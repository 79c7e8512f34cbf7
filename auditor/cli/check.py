import math
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from auditor.cli.auditing import PLAIN_AUDIT, AuditFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Out, SourceOrSetting, Split, Tasks, tell
from auditor.cli.reporting import ReportFormat, ReportFormatOption, deliver_report
from auditor.errors import AuditError


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    FLAGGED = "flagged"


@with_flag_groups
def check(
    source: SourceOrSetting = None,
    fail_on: Annotated[
        Level | None, Option(help="The least severity that fails, or flagged and confirmed tasks. Default: error.")
    ] = None,
    accept: Annotated[
        list[str] | None,
        Option(metavar="GAP", help="Pass without: database, policy, stale-rule, undecided-rule or split. Repeatable."),
    ] = None,
    baseline: Annotated[Path | None, Option(metavar="REPORT", help="Only findings that it lacks fail.")] = None,
    decisions: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The review page's export. Repeatable.")
    ] = None,
    minimum: Annotated[list[str] | None, Option("--min", metavar="METRIC=VALUE", help="Repeatable.")] = None,
    task: Tasks = None,
    split: Split = None,
    out: Out = None,
    format: ReportFormatOption = ReportFormat.TEXT,
    how: AuditFlags = PLAIN_AUDIT,
    models: ModelFlags = NO_MODELS,
) -> None:
    """The same audit as a release gate. Exits 1 if it finds what must not ship."""
    from auditor.benchmark.values import count
    from auditor.release.decisions import for_page, read_entries
    from auditor.release.gate import check_accepted, check_minimums, gate
    from auditor.report.console import console
    from auditor.report.gate_view import print_gate
    from auditor.report.model import Report

    source, how, settings = how.settled(source, for_any_source=True)
    # Everything that can be refused is read before the audit, which may cost money.
    minimums = settings.min | dict(map(_minimum, minimum or ()))
    check_minimums(minimums)
    accepted = accept or settings.accept
    check_accepted(accepted)
    baseline, decisions = baseline or settings.baseline, decisions or settings.decisions
    if baseline and out and baseline.resolve() == (out / "report.json").resolve():
        raise AuditError(f"--out would overwrite the baseline {baseline}, and so accept every new finding.")
    earlier = Report.load(baseline) if baseline else None
    recorded = for_page(read_entries(decisions))
    # A dry run prints its estimate and would end here with status 0, which reads as a pass.
    with suppress(*[Exit] * models.dry_run), asking(models.under(settings), format) as asked:
        result = how.examine(source, asked, task or (), split or settings.split, for_page=bool(out))
    report = result.report
    report.gate = verdict = gate(
        report,
        fail_on=fail_on.value if fail_on else settings.fail_on or "error",
        baseline=earlier,
        decisions=decisions,
        minimums=minimums,
        accept=accepted,
    )
    if models.dry_run:
        tell(f"Not passed: a dry run gives no verdict. So far, {count(len(verdict.failing), 'finding')} would fail.")
        raise Exit(1 if verdict.failing else INCOMPLETE)
    deliver_report(result, how, asked, out, format, recorded)
    if format is ReportFormat.TEXT:
        print_gate(report, console())
    # A minimum that an unfinished audit misses may yet be met.
    if verdict.failing or (verdict.unmet and not report.incomplete):
        raise Exit(1)
    raise Exit(0 if verdict.passed else INCOMPLETE)


def _minimum(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        least = float(value.removesuffix("%")) / (100 if value.endswith("%") else 1)
    except ValueError:
        least = math.nan
    if math.isnan(least):
        raise AuditError(f"--min takes METRIC=VALUE, such as coverage=0.7; not '{text}'.")
    return name.strip(), least
