"""What runs add to a report, for the terminal and the page."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console

from auditor.benchmark.values import count, listing
from auditor.report.console import figure, styled, table
from auditor.report.model import TaskReport
from auditor.runs.summary import RunsReport, Standing

_Rows = list[dict[str, object]]


def _on_different_tasks(board: Sequence[Standing]) -> bool:
    return any(standing.shared and standing.tasks not in (0, standing.shared.tasks) for standing in board)


def _basis(board: Sequence[Standing]) -> list[str]:
    if not (_on_different_tasks(board) and (shared := board[0].shared)):
        return []
    if not shared.tasks:
        return ["The runs share no task, so they are not ranked."]
    return [f"The runs have different tasks, so they are ranked on the {count(shared.tasks, 'task')} that all share."]


def _standings(board: Sequence[Standing]) -> _Rows:
    rows: _Rows = []
    for standing in board:
        row: dict[str, object] = {"run": standing.name, "tasks": standing.tasks, "score": figure(standing.score, ".3f")}
        without_flagged = standing.score_without_flagged
        if _on_different_tasks(board) and standing.shared and standing.shared.tasks:
            row["on shared tasks"] = figure(standing.shared.score, ".3f")
            without_flagged = standing.shared.score_without_flagged
        ranks = dict.fromkeys(str(rank or "n/a") for rank in (standing.rank, standing.rank_without_flagged))
        rows.append(row | {"without flagged tasks": figure(without_flagged, ".3f"), "rank": " → ".join(ranks)})
    return rows


def _held_out(runs: RunsReport) -> _Rows:
    ks = max((row.pass_hat for row in runs.held_out), key=len, default=dict[str, float]())
    return [
        {"guidelines": row.guidelines, "tasks": row.tasks, "reward": figure(row.mean_reward, ".3f")}
        | {f"Pass^{k}": figure(row.pass_hat.get(k), ".3f") for k in ks}
        | {"cost": figure(row.cost, ".4f"), "turns": row.turns}
        for row in runs.held_out
    ]


def _answer(board: Sequence[Standing]) -> str:
    ranked = [standing for standing in board if standing.rank]
    if len(ranked) < 2:
        return f"{count(len(board), 'run')}, with no ranking."
    leaders = [standing.name for standing in ranked if standing.rank == 1]
    lead = f"{listing(leaders, len(leaders))} {'ranks' if len(leaders) == 1 else 'rank'} first of {len(ranked)} runs."
    if any(standing.rank_without_flagged is None for standing in ranked):
        return f"{lead} Every task behind the ranks is flagged."
    moved = sum(standing.rank != standing.rank_without_flagged for standing in ranked)
    return f"{lead} Leaving out the flagged tasks changes {count(moved, 'rank') if moved else 'no rank'}."


def runs_tab(runs: RunsReport, tasks: Sequence[TaskReport]) -> dict[str, Any]:
    failed = [task.id for task in tasks if task.runs and task.runs.trials and not task.runs.passes]
    tables = [
        ("Leaderboard", _standings(runs.leaderboard), ["run", "trial", "score", "flagged", "rank"]),
        ("Held-out tasks", _held_out(runs), ["held-out", "set", "reward", "Pass^k", "cost", "turns"]),
    ]
    lists = [
        ("Tasks that failed in every trial", failed, []),
        ("Suspect tasks", runs.suspect, ["suspect"]),
        ("Hard tasks", runs.hard, ["hard"]),
    ]
    return {
        "answer": _answer(runs.leaderboard),
        "details": [*_basis(runs.leaderboard), f"{count(len(failed), 'task')} failed in every trial."],
        "tables": [{"title": title, "rows": rows, "terms": terms} for title, rows, terms in tables if rows],
        "lists": [{"title": title, "ids": ids, "terms": terms} for title, ids, terms in lists if ids],
    }


def runs_tables(runs: RunsReport) -> dict[str, _Rows]:
    kinds: _Rows = [
        {"kind": kind, "tasks": ", ".join(ids)} for kind, ids in (("hard", runs.hard), ("suspect", runs.suspect)) if ids
    ]
    tables = {
        "Leaderboard": _standings(runs.leaderboard),
        "Tasks that fail consistently": kinds,
        "Held-out tasks": _held_out(runs),
    }
    return {title: rows for title, rows in tables.items() if rows}


def print_runs(runs: RunsReport, out: Console) -> None:
    for title, rows in runs_tables(runs).items():
        out.print(styled("\n", (title, "bold")))
        out.print(table(list(rows[0]), (list(row.values()) for row in rows)))
        for line in _basis(runs.leaderboard) if title == "Leaderboard" else ():
            out.print(styled(line))
