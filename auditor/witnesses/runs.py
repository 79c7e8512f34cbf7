"""Agents' recorded runs, and the guidelines that were learned from them."""

from collections.abc import Sequence

from auditor.checks.case import Case, Check
from auditor.runs.summary import RunsReport, leaderboard
from auditor.witnesses.witness import Findings, Options, Section, Testimony, Witness, readable


def _hear(cases: Sequence[Case], earlier: Findings, options: Options) -> Testimony:
    if not (options.runs and readable(cases)):
        return Testimony()
    from auditor.guidelines.testimony import hear_runs

    heard = hear_runs(readable(cases), options.runs, options.asker)

    def sorted_as(kind: str) -> list[str]:
        return [case.task.id for case, runs in heard.tasks.items() if runs.sorted_as == kind]

    def section(flagged: Sequence[str]) -> Section:
        standings = leaderboard(heard.runs, [case.task.id for case in cases], flagged)
        hard, suspect = sorted_as("hard"), sorted_as("suspect")
        return {"runs": RunsReport(leaderboard=standings, hard=hard, suspect=suspect, held_out=heard.held_out)}

    return Testimony(
        findings=heard.findings,
        incomplete=heard.incomplete,
        failure_rates={case: 1 - runs.passes / runs.trials for case, runs in heard.tasks.items() if runs.trials},
        task_sections={case: {"runs": runs} for case, runs in heard.tasks.items()},
        section=section,
    )


def _checks() -> Sequence[Check]:
    from auditor.guidelines.testimony import CHECKS

    return CHECKS


WITNESS = Witness(_hear, _checks)
