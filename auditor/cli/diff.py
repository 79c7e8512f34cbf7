from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from auditor.cli.auditing import PLAIN_AUDIT, AuditFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, Models, asking
from auditor.cli.options import Format, FormatOption, Out, Split, print_json, tell
from auditor.errors import AuditError

if TYPE_CHECKING:
    from auditor.release.diff import Version


@with_flag_groups
def diff(
    old: Annotated[str, Argument(metavar="OLD", help="A benchmark or a saved report.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its later version.")],
    split: Split = None,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: AuditFlags = PLAIN_AUDIT,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Show what changed between two versions, and which findings came or went."""
    from auditor.release.diff import compare
    from auditor.release.diff_view import diff_study, print_diff
    from auditor.report.console import console

    # One file for both sides, or a change of settings would read as findings fixed.
    settings = how.settings(new, old)
    earlier = how.under(settings.for_version(old, of=new))
    later = how.under(settings.for_version(new, of=old))
    with asking(models, format) as asked:
        changes = compare(
            _version(old, earlier, asked, split, settings.split), _version(new, later, asked, split, settings.split)
        )
    if out:
        from auditor.report.study_files import write_study

        write_study(diff_study(changes), out)
        asked.save_verdicts(out)
        tell(f"Wrote {out / 'diff'}.*")
    if format is Format.JSON:
        print_json(diff_study(changes).as_json())
    else:
        print_diff(changes, console())
    raise Exit(INCOMPLETE if changes.incomplete else 0)


def _version(source: str, how: AuditFlags, asked: Models, split: str | None, default_split: str | None) -> "Version":
    from auditor.release.diff import Version
    from auditor.report.model import saved_report

    if report := saved_report(source):
        if split:
            raise AuditError(f"--split cannot narrow the saved report {source}. Give the benchmark itself.")
        return Version(report)
    result = how.examine(source, asked, split=split or default_split)
    return Version(result.report, result.cases)
