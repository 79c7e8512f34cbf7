"""The `audit` command. Each module imports its work only when it runs, so that `--help` is quick."""

import atexit
import gc
import sys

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
from auditor.errors import AuditError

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


def main() -> None:
    # An audit builds many long-lived objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)  # spares the last collection
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="audit")
    except AuditError as error:
        from auditor.report.console import safe

        print(f"Error: {safe(str(error))}", file=sys.stderr)
        sys.exit(2)
