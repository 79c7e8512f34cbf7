from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from auditor.cli.auditing import PLAIN_AUDIT, AuditFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, Models, asking
from auditor.cli.options import Format, FormatOption, Out, SourceOrSetting, Split, Tasks, print_json, tell
from auditor.errors import AuditError

if TYPE_CHECKING:
    from auditor.benchmark import Benchmark
    from auditor.pipeline import Examination
    from auditor.release.decisions import Decision
    from auditor.repair.result import Fix
    from auditor.runs.model import Run


@with_flag_groups
def fix(
    source: SourceOrSetting = None,
    task: Tasks = None,
    split: Split = None,
    decisions: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Leave the dismissed findings alone. Repeatable.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Apply the verified repairs to the source.")] = False,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: AuditFlags = PLAIN_AUDIT,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Propose repairs for the broken tasks, verify them, and hand over a patch."""
    from auditor.release.decisions import read_decisions
    from auditor.repair import write as in_place
    from auditor.repair.result import as_json, print_fix
    from auditor.report.console import console

    source, how, settings = how.settled(source)
    # Everything that can be refused is read before the audit, which may cost money.
    in_place.check_editable(source)
    if write:
        in_place.check_source(source)
    seen = in_place.snapshot(how.load(source)) if write else {}
    decided = read_decisions(decisions or settings.decisions)
    models = models.under(settings)
    with asking(models, format) as asked:
        judging = _saved_only(asked) if models.verdicts else asked
        result = _repairs(how.examine(source, judging, task or (), split or settings.split), how, asked, decided)
    if out:
        _write_files(result, out)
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


def _repairs(audited: "Examination", how: AuditFlags, asked: Models, decided: list["Decision"]) -> "Fix":
    from functools import partial

    from auditor.repair import fix as flow
    from auditor.repair.mechanical_agreed import is_agreement
    from auditor.repair.rewrite_opinion import second_opinions
    from auditor.repair.verify import Means
    from auditor.runs.read import read_runs
    from auditor.witnesses.registry import chosen_levels

    names, paths = asked.names, how.runs or ()
    means = Means(
        replay=how.replay,
        replay_timeout=how.replay_timeout,
        levels=chosen_levels(how.checks, how.ignore or ()),
        columns=how.columns(),
        runs=_with_conversations(paths, audited.cases[0].context.benchmark),
        # Of several models, the one that writes the repairs does not judge them.
        opinion=partial(second_opinions, client=asked.client, model=names[-1]) if names else None,
    )
    is_agreed = any(is_agreement(finding) for _, finding in audited.report.all_findings())
    heard = read_runs(paths, audited.cases[0].context.benchmark, keep_calls=True) if is_agreed else ()
    return flow.fix(audited, means, (asked.client, names[0]) if names else None, decided, heard)


def _with_conversations(paths: Sequence[Path], source: "Benchmark") -> list["Run"]:
    """The runs that can be graded again. The audit has read them all, so any other is a table of rewards."""
    from auditor.runs.read import read_runs

    try:
        return read_runs(paths, source, keep_calls=True, keep_records=True, any_version=True)
    except AuditError as error:
        tell(f"No recorded trial is graded again. {error}")
        return []


def _write_files(result: "Fix", out: Path) -> None:
    import json

    from auditor.files import write_files
    from auditor.repair.description import description
    from auditor.repair.result import as_json

    contents: dict[Path, str | bytes] = {
        out / "fix.patch": result.patch,
        out / "fix.md": description(result.benchmark, result.tried),
        out / "fix.json": json.dumps(as_json(result), indent=2) + "\n",
    }
    write_files(contents)
    tell(f"Wrote {out / 'fix.patch'}, {out / 'fix.md'} and {out / 'fix.json'}")


def _next_step(result: "Fix", write: bool, out: Path | None) -> str | None:
    import shlex

    if write and result.incomplete:
        # An edit now would change the requests that are still to be answered.
        return "The source is unchanged, since the work is incomplete."
    if not result.changes:
        return "There is nothing to apply." if write or out else None
    if write:
        return f"Changed {', '.join(str(change.file) for change in result.changes)}"
    if out:
        return f"To apply it, run in the benchmark's folder: git apply {shlex.quote(str(out.absolute() / 'fix.patch'))}"
    return "Nothing was written. --out DIR gives a patch, and --write applies it."
