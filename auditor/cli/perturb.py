from enum import StrEnum
from typing import Annotated

from typer import Option

from auditor.cli.auditing import PLAIN_CHECKS, CheckFlags
from auditor.cli.groups import with_flag_groups
from auditor.cli.models import NO_MODELS, ModelFlags, asking
from auditor.cli.options import Format, FormatOption, Out, Seed, SourceOrSetting, Split, Tasks
from auditor.cli.studies import deliver
from auditor.errors import AuditError


class Kind(StrEnum):
    SWAP = "swap"
    POLICY = "policy"
    MUTATE = "mutate"


@with_flag_groups
def perturb(
    kind: Annotated[Kind, Option(help="Swap outcomes, give a foreign policy, or make small changes.")],
    source: SourceOrSetting = None,
    rates: Annotated[list[str] | None, Option(metavar="LIST", help="Shares to damage. Default: 20,40,60,80.")] = None,
    other: Annotated[str | None, Option("--with", metavar="SOURCE", help="Whose policy to give.")] = None,
    hard: Annotated[bool, Option("--hard", help="Swap between the most similar tasks.")] = False,
    per_operator: Annotated[int | None, Option(min=1, metavar="N", help="At most N mutants of each kind.")] = None,
    seed: Seed = 0,
    task: Tasks = None,
    split: Split = None,
    out: Out = None,
    format: FormatOption = Format.TEXT,
    how: CheckFlags = PLAIN_CHECKS,
    models: ModelFlags = NO_MODELS,
) -> None:
    """Damage a benchmark on purpose, to see whether the judge notices."""
    from auditor.pipeline import open_context, select_cases
    from perturbations import foreign_policy, levels, mutate, swap

    for option, given, fits in (
        ("--with", other, kind is Kind.POLICY),
        ("--hard", hard, kind is Kind.SWAP),
        ("--per-operator", per_operator, kind is Kind.MUTATE),
        ("--rates", rates, kind is not Kind.MUTATE),
    ):
        if given and not fits:
            raise AuditError(f"{option} does not go with --kind {kind}.")
    shares = levels.parse_rates(",".join(rates)) if rates else levels.RATES
    source, how, settings = how.settled(source)
    examine = how.examiner()
    with asking(models, format) as asked:
        cases = select_cases(how.open(source), task or (), split or settings.split)
        if kind is Kind.SWAP:
            study = swap.swap_study(cases, asked.judges, rates=shares, seed=seed, hard=hard, examine=examine)
        elif kind is Kind.MUTATE:
            study = mutate.mutation_study(cases, asked.judges, seed=seed, per_operator=per_operator, examine=examine)
        elif other:
            study = foreign_policy.policy_study(
                cases, open_context(other), asked.judges, rates=shares, seed=seed, examine=examine
            )
        else:
            raise AuditError("--kind policy needs another domain's policy: --with SOURCE.")
    deliver(study, out, format, asked)
