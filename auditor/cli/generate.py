import json
from pathlib import Path
from typing import Annotated

import typer

from auditor.cli.auditing import PLAIN_CHECKS, CheckFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import INCOMPLETE, NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, Out, Seed, Source, print_json, tell
from auditor.errors import AuditError

_DOMAIN_FILES = ("*policy.md", "*manual.md", "db.*", "user_db.*", "db/*.*", "user_db/*.*", "tools.json", "rules.toml")


@with_flag_groups
def generate(
    source: Source,
    number: Annotated[int, typer.Option("-n", "--number", min=1, metavar="N", help="How many tasks.")] = 10,
    item: Annotated[list[str] | None, typer.Option(metavar="ID", help="Aim at this policy item. Repeatable.")] = None,
    gaps: Annotated[bool, typer.Option("--gaps", help="Aim at the items that no task covers.")] = False,
    seed: Seed = 0,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: CheckFlags = PLAIN_CHECKS,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Have a model write tasks in the τ format. With --out, the folder is a benchmark to audit."""
    from auditor.authoring.generate import generate_tasks, policy_items
    from auditor.benchmark.values import count

    source, how, _ = how.settled(source)
    with asking(models, format, models_only=True) as asked:
        model, context = asked.only("write the tasks"), how.open(source)
        if out:
            _refuse_to_replace(out / "tasks.json")
        wanted = [*(item or ()), *(how.examiner()(context.cases).report.policy.unexercised if gaps else ())]
        if gaps and not wanted:
            raise AuditError("Every policy item already bears on a task. Choose items with --item.")
        result = generate_tasks(context, asked.client, model, number, policy_items(context, wanted), seed)
    if out and result.tasks:
        _write(out, result.tasks, context.benchmark.folder)
    if format is Format.JSON:
        print_json(vars(result))
    elif not out and result.tasks:
        print_json(result.tasks)
    for reason, tasks in result.failures.items():
        tell(f"{count(tasks, 'task')} not written: {reason}")
    raise typer.Exit(INCOMPLETE if result.failures else 0)


def _refuse_to_replace(file: Path) -> None:
    from auditor.sources import load

    if file.is_file() and not all(task.generated_by for task in load(file).tasks):
        raise AuditError(f"{file} holds tasks that were not generated. Choose another --out.")


def _write(out: Path, tasks: list[dict[str, object]], domain: Path | None) -> None:
    from auditor.files import write_file

    if domain:
        for file in [file for pattern in _DOMAIN_FILES for file in domain.glob(pattern) if file.is_file()]:
            write_file(out / file.relative_to(domain), file.read_bytes())
    write_file(out / "tasks.json", json.dumps(tasks, indent=2, ensure_ascii=False) + "\n")
    tell(f"Wrote {out / 'tasks.json'}. Next: audit run {out}")
