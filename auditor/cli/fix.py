from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from auditor.cli.auditing import PLAIN_AUDIT, AuditFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, Models, asking
from auditor.cli.options import Format, FormatOption, Out, SourceOrSetting, Split, Tasks, print_json, tell
from auditor.cli.repairing import all_repairs

if TYPE_CHECKING:
    from auditor.pipeline import Examination
    from auditor.repair.result import Fix


@with_flag_groups
def fix(
    source: SourceOrSetting = None,
    task: Tasks = None,
    split: Split = None,
    decisions: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The review page's export: make only the accepted repairs. Repeatable."),
    ] = None,
    write: Annotated[bool, Option("--write", help="Apply the verified repairs to the source.")] = False,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: AuditFlags = PLAIN_AUDIT,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Propose repairs for the broken tasks, verify them, and hand over a patch."""
    from auditor.release.decisions import for_page, read_decisions, read_entries
    from auditor.repair import write as in_place
    from auditor.repair.result import as_json, print_fix
    from auditor.repair.votes import votes_in
    from auditor.report.console import console

    source, how, settings = how.settled(source)
    # Everything that can be refused is read before the audit, which may cost money.
    in_place.check_editable(source)
    if write:
        in_place.check_source(source)
    seen = in_place.snapshot(how.load(source)) if write else {}
    files = decisions or settings.decisions
    decided, entries = read_decisions(files), read_entries(files)
    votes = votes_in(entries) if files else None
    models = models.under(settings)
    with asking(models, format) as asked:
        judging = _saved_only(asked) if models.verdicts else asked
        audited = how.examine(source, judging, task or (), split or settings.split, for_page=bool(out))
        result = all_repairs(audited, how, asked, decided, votes)
    if out:
        _write_files(result, audited, for_page(entries), out)
        judging.save_verdicts(out)
    if write and not result.incomplete:
        in_place.write(result.benchmark, result.changes, seen)
    if format is Format.JSON:
        print_json(as_json(result))
    else:
        print_fix(result, console())
    if note := _next_step(result, write, out):
        tell(note)
    raise Exit(INCOMPLETE if result.incomplete else 0)


def _saved_only(asked: Models) -> Models:
    """Saved verdicts stand in for a judge's pass, so the named model only writes and reads repairs."""
    return replace(asked, judges=[judge for judge in asked.judges if judge.is_saved])


def _write_files(result: "Fix", audited: "Examination", recorded: dict[str, Any], out: Path) -> None:
    import json

    from auditor.files import write_files
    from auditor.repair.description import description
    from auditor.repair.page_view import repairs_for_page
    from auditor.repair.result import as_json
    from auditor.report.page.review_page import Repairs, review_page

    repairs = Repairs(repairs_for_page(result.tried), reasons={left.task: left.reason for left in result.unmended})
    contents: dict[Path, str | bytes] = {
        out / "fix.patch": result.patch,
        out / "fix.md": description(result.benchmark, result.tried, result.left_out, result.scope_lines),
        out / "fix.html": review_page(audited.report, audited.cases, recorded, repairs),
        out / "fix.json": json.dumps(as_json(result), indent=2) + "\n",
    }
    write_files(contents)
    tell(f"Wrote {out / 'fix.patch'}, {out / 'fix.md'}, {out / 'fix.html'} and {out / 'fix.json'}")


def _next_step(result: "Fix", write: bool, out: Path | None) -> str | None:
    import shlex

    if write and result.incomplete:
        # An edit now would change the requests that are still to be answered.
        return "The source is unchanged, since the work is incomplete."
    if not result.changes and any(one.why == "undecided" for one in result.left_out):
        page = str(out / "fix.html") if out else "the page that --out writes"
        return f"There is nothing to apply. Accept repairs in {page}, and export the decisions."
    if not result.changes:
        return "There is nothing to apply." if write or out else None
    if write:
        return f"Changed {', '.join(str(change.file) for change in result.changes)}"
    if out:
        return f"To apply it, run in the benchmark's folder: git apply {shlex.quote(str(out.absolute() / 'fix.patch'))}"
    return "Nothing was written. --out DIR gives a patch, and --write applies it."
