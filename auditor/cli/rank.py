from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from auditor.cli.auditing import PLAIN_CHECKS, CheckFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, Out, Seed
from auditor.cli.studies import deliver


@with_flag_groups
def rank(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="Two or more task sets.")],
    expected: Annotated[str | None, Option(metavar="A,B,...", help="The order to test, best generator first.")] = None,
    domain: Annotated[str | None, Option(metavar="SOURCE", help="Use its policy and database for every set.")] = None,
    seed: Seed = 0,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: CheckFlags = PLAIN_CHECKS,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Set task sets side by side."""
    from auditor.pipeline import open_context
    from perturbations.rank import rank_study

    # One file for all the sets, or their figures would not be comparable.
    how = how.under(how.settings(domain, *sources))
    examine = how.examiner()
    with asking(models, format) as asked:
        shared = how.load(domain) if domain else None
        benchmarks = [
            replace(shared, name=own.name, tasks=own.tasks) if shared else own for own in map(how.load, sources)
        ]
        order = [_as_given(name.strip(), sources) for name in expected.split(",")] if expected else []
        sets = [open_context(benchmark, how.rules).cases for benchmark in benchmarks]
        study = rank_study(sets, asked.judges, expected=order, seed=seed, examine=examine)
    deliver(study, out, format, asked)


def _as_given(name: str, sources: list[str]) -> str:
    """A shell completes `good` to `good/`, and both mean one folder."""
    return name if name in sources else next((source for source in sources if Path(source) == Path(name)), name)
