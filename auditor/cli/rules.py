from pathlib import Path
from typing import Annotated

import typer

from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, Rules, SourceOrSetting, print_document, print_json, tell, writable
from auditor.cli.reading import PLAIN_READING, ReadingFlags
from auditor.errors import AuditError

app = typer.Typer(help="Start, draft and test rule packs.", no_args_is_help=True, rich_markup_mode=None)

PackOut = Annotated[
    Path | None, typer.Option("--out", metavar="PATH", help="A .toml file, or a folder for rules.toml. Default: print.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace a pack that is already there.")]
_NO_RULES = (
    "Nothing was tested: the pack has no rules, so it checks no task against the policy. "
    "Add a rule, or fill in and uncomment one that `audit rules init` wrote."
)


def _target(out: Path | None, force: bool) -> Path | None:
    file = out if out is None or out.suffix == ".toml" else out / "rules.toml"
    if file and file.is_file() and not force:
        raise AuditError(f"{file} exists. Choose another place, or replace it with --force.")
    if file and file.is_dir():
        raise AuditError(f"Cannot write {file}: it is a folder.")
    writable(file and file.parent)
    return file


def _deliver(toml: str | None, file: Path | None, format: Format, details: dict[str, object]) -> None:
    from auditor.files import write_file

    if file and toml:
        write_file(file, toml)
        tell(f"Wrote {file}")
    if format is Format.JSON:
        print_json({"toml": toml} | details)
    elif toml and not file:
        print_document(toml)


@app.command()
@with_flag_groups
def init(
    source: SourceOrSetting = None,
    out: PackOut = None,
    force: Force = False,
    format: FormatOption = Format.TEXT,
    how: ReadingFlags = PLAIN_READING,
) -> None:
    """Start a rule pack from the policy's items, with no model."""
    from auditor.authoring.pack_skeleton import skeleton
    from auditor.checks.case import Context

    source, how, _ = how.settled(source)
    _deliver(skeleton(Context(how.load(source), None)), _target(out, force), format, {})


@app.command()
@with_flag_groups
def draft(
    source: SourceOrSetting = None,
    out: PackOut = None,
    force: Force = False,
    format: FormatOption = Format.TEXT,
    how: ReadingFlags = PLAIN_READING,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Have a model write a rule pack. Code tests it and sends failures back for repair."""
    from auditor.authoring.pack_draft import draft_pack
    from auditor.checks.case import Context

    source, how, _ = how.settled(source)
    file = _target(out, force)
    with asking(models, format, models_only=True) as asked:
        result = draft_pack(Context(how.load(source), None), asked.client, asked.only("write the pack"))
    _deliver(result.toml, file, format, vars(result))
    for rule, problem in result.dropped.items():
        tell(f"Left out {rule}: {problem}")
    tell(
        f"No pack yet: {result.failure}"
        if result.failure
        else f"{result.rules} rules pass their tests. Read them once."
    )
    raise typer.Exit(INCOMPLETE if result.failure or result.dropped else 0)


@app.command()
@with_flag_groups
def test(
    source: SourceOrSetting = None,
    rules: Rules = None,
    format: FormatOption = Format.TEXT,
    how: ReadingFlags = PLAIN_READING,
) -> None:
    """Run each rule's examples, and try the rule on the tasks. Exits 1 if a rule fails."""
    from auditor.benchmark.values import count
    from auditor.checks.rule_trial import try_rules
    from auditor.pipeline import open_context
    from auditor.report.console import console, styled, table

    source, how, settings = how.settled(source)
    trials = try_rules(open_context(how.load(source), rules or settings.rules))
    failed = [trial for trial in trials if trial.problems]
    if format is Format.JSON:
        print_json({"passed": not failed, "rules": [vars(trial) for trial in trials]})
        if not trials:
            tell(_NO_RULES)
    elif not trials:
        console().print(_NO_RULES)
    else:
        out = console()
        rows = ((t.id, "FAILS" if t.problems else "ok", t.applies, len(t.rejects)) for t in trials)
        out.print(table(["Rule", "Test", "Applies to", "Rejects"], rows))
        for trial in failed:
            out.print(styled((f"{trial.id}: ", "bold red"), "; ".join(trial.problems)))
        out.print(f"{count(len(trials), 'rule')}, {len(failed)} failing.")
    raise typer.Exit(1 if failed else 0)
