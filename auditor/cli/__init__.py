"""The `audit` command. Each module imports its work only when it runs, so that `--help` is quick."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from auditor.cli import (
    catalog,
    check,
    diff,
    fix,
    generate,
    learn,
    perturb,
    play,
    rank,
    regrade,
    rules,
    run,
    runs,
    show,
    validate,
)
from auditor.cli.options import tell
from auditor.cli.streams import standard_streams
from auditor.errors import AuditError
from auditor.version import __version__

app = typer.Typer(
    help="Find the broken tasks in an agent benchmark, and prove each finding.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("run")(run.run)
app.command("show")(show.show)
app.command("check")(check.check)
app.command("fix")(fix.fix)
app.command("diff")(diff.diff)
app.command("list")(catalog.catalog)
app.command("perturb")(perturb.perturb)
app.command("validate")(validate.validate)
app.command("generate")(generate.generate)
app.command("rank")(rank.rank)
app.command("runs")(runs.runs)
app.command("regrade")(regrade.regrade)
app.command("play")(play.play)
app.command("learn")(learn.learn)
app.add_typer(rules.app, name="rules")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"audit {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Typer takes the options of `audit` itself from this function."""


def main() -> None:
    # An audit builds many long-lived objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)  # spares the last collection
    with standard_streams() as check_delivered:
        try:
            try:
                app(prog_name="audit")
            except SystemExit:
                check_delivered()
                raise
        except AuditError as error:
            tell(f"Error: {error}")
            sys.exit(2)
