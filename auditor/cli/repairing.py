"""The repairs of an audit, for `fix` and for the review page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from auditor.cli.auditing import AuditFlags
from auditor.cli.models import Models
from auditor.cli.options import tell
from auditor.errors import AuditError

if TYPE_CHECKING:
    from auditor.benchmark import Benchmark
    from auditor.pipeline import Examination
    from auditor.release.decisions import Decision
    from auditor.repair.result import Fix
    from auditor.repair.verify import Means
    from auditor.repair.votes import Vote
    from auditor.report.page.review_page import Repairs
    from auditor.runs.model import Run


def all_repairs(
    audited: "Examination",
    how: AuditFlags,
    asked: Models,
    decided: Sequence["Decision"],
    votes: Sequence["Vote"] | None,
) -> "Fix":
    from auditor.repair import fix as flow
    from auditor.repair.rewrite_opinion import second_opinions

    names = asked.names
    means = replace(
        _means(how),
        runs=_with_conversations(how.runs or (), audited.cases[0].context.benchmark),
        # Of several models, the one that writes the repairs does not judge them.
        opinion=partial(second_opinions, client=asked.client, model=names[-1]) if names else None,
    )
    return flow.fix(audited, means, (asked.client, names[0]) if names else None, decided, _heard(audited, how), votes)


def repairs_by_code(audited: "Examination", how: AuditFlags) -> "Repairs":
    """Those for the page of an audit, which asks no model for them and does not fail for want of them."""
    from auditor.repair.fix import preview
    from auditor.repair.page_view import repairs_for_page
    from auditor.report.page.review_page import Repairs

    means = replace(_means(how), no_runs="Only audit fix does that.") if how.runs else _means(how)
    try:
        tried, untried = preview(audited, means, _heard(audited, how))
    except AuditError as error:
        tell(f"The page shows no repairs. {error}")
        return Repairs(absent=f"No repair was worked out. {error}")
    return Repairs(repairs_for_page(tried), untried)


def _means(how: AuditFlags) -> "Means":
    from auditor.repair.verify import Means
    from auditor.witnesses.registry import chosen_levels

    levels = chosen_levels(how.checks, how.ignore or ())
    return Means(replay=how.replay, replay_timeout=how.replay_timeout, levels=levels, columns=how.columns())


def _heard(audited: "Examination", how: AuditFlags) -> Sequence["Run"]:
    """The runs again, if their agents agree on an end state that could be a repair."""
    from auditor.repair.mechanical_agreed import is_agreement
    from auditor.runs.notice import quietly
    from auditor.runs.read import read_runs

    if not (how.runs and any(is_agreement(finding) for _, finding in audited.report.all_findings())):
        return ()
    benchmark = audited.cases[0].context.benchmark
    if any(task.turns for task in benchmark.tasks):  # those agents agree on a fault, and not on writes
        return ()
    with quietly():
        return read_runs(how.runs, benchmark, keep_calls=True)


def _with_conversations(paths: Sequence[Path], source: "Benchmark") -> list["Run"]:
    """The runs that can be graded again. The audit has read them all, so any other is a table of rewards."""
    from auditor.runs.read import read_runs

    try:
        return read_runs(paths, source, keep_calls=True, keep_records=True, any_version=True)
    except AuditError as error:
        tell(f"No recorded trial is graded again. {error}")
        return []
