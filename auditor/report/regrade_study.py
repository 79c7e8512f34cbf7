"""`audit regrade` for a reader: what moved, the unfair grades, and the corrected leaderboard."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import count, listing
from auditor.regrade.leaderboard import LEVEL, Leaderboard, leaderboard
from auditor.regrade.model import Regrade, Regraded
from auditor.report.regrade_data import regrade_data
from auditor.report.study import Headline, Plot, Series, Study, Table, interval_cells
from auditor.sources import format_named

_SHOWN_TRIALS = 8
_COUNTING = (
    "Corrected: a trial counts by its reward now, and a wrong grade by what the conversation earned. A trial that "
    "the user or the task spoiled is void: it is left out of its run's score, and is not a pass."
)


def regrade_study(result: Regrade, seed: int = 0) -> Study:
    board = leaderboard(result, seed)
    data = regrade_data(result, board)
    runs = data["runs"]
    unfair = [_unfair(one) for one in result.trials if one.is_unfair]
    tables = [
        Table("moved", "Trials that the grader now decides otherwise, by task", _moved(result.trials), len(runs)),
        Table("reworded", "The same for trials played on another wording, not counted", _moved(result.reworded)),
        Table(
            "leaderboard",
            f"Pass^1 on {count(len(board.tasks), 'shared task')}, with 95% intervals",
            list(map(_standing, runs)) if board.tasks else [],
            len(runs),
            terms=["recorded", "regraded", "corrected"],
            meanings={"rank, was": "The place by the corrected score, and by the recorded one. 1 is best."},
        ),
        Table(
            "shares",
            "Unfair grades in each run",
            list(map(_share, runs)),
            len(runs),
            terms=["examined", "read", "void"],
            meanings={"share": "0 to 1: the unfair among the examined trials."},
        ),
        Table(
            "unfair",
            "Unfair grades",
            unfair,
            _SHOWN_TRIALS,
            paragraph="evidence",
            meanings={"cause": "Who or what made the grade unfair."},
        ),
        Table(
            "comparisons",
            "Each pair of runs, corrected",
            list(map(_pair, data["comparisons"])),
            shown=0,
            terms=["p", "adjusted p"],
            meanings={"supported": f"The adjusted p is below {LEVEL}: the lead is more than chance."},
        ),
    ]
    names = [run["name"] for run in runs]
    series = [
        Series(score, names, [run[score] for run in runs], [run[f"{score}_interval"] for run in runs])
        for score in ("recorded", "corrected")
    ]
    conclusions = [*_outcome(result), *_ranking(board), *_limits(result, board), *result.notes]
    plot = Plot("bars", "", "Pass^1", series, "Pass^1, recorded and corrected") if board.tasks else None
    reworded = (one.task.id for one in (*result.trials, *result.reworded) if one.reworded)
    lists = {
        "Reasons for no reward": list(dict.fromkeys(str(one.reason) for one in result.trials if one.reward is None)),
        "Tasks that cannot be graded": _in_order(board.ungraded),
        "Tasks played on another wording": _in_order(reworded),
    }
    return Study(
        "regrade",
        _title(result),
        data,
        conclusions,
        tables,
        plot,
        list(result.incomplete),
        headline=_headline(result, runs),
        about="Each recorded conversation was graded again, and looked at for a grade that the agent did not earn.",
        terms=["trial", "reward", "unfair", "Pass^k", "interval"],
        lists=lists,
    )


def _headline(result: Regrade, runs: Sequence[dict[str, Any]]) -> Headline:
    unfair, examined = (sum(run[key] for run in runs) for key in ("unfair", "examined"))
    if not examined:
        return Headline("No trial could be examined.", tone="undecided")
    text = f"Unfair grades: {unfair:,} of the {count(examined, 'trial')} examined."
    if len(ranked := [run for run in runs if run["corrected_rank"]]) > 1:
        moved = sum(run["corrected_rank"] != run["recorded_rank"] for run in ranked)
        text += f" The corrected scores change {count(moved, 'rank') if moved else 'no rank'}."
    is_partial = bool(result.incomplete) or examined < len(result.trials)
    return Headline(text, [next(_outcome(result))], "undecided" if is_partial else "plain")


def _title(result: Regrade) -> str:
    graded = sum(one.reward is not None for one in result.trials)
    some = f"{graded:,} of " if graded < len(result.trials) else ""
    trials, runs = count(len(result.trials), "trial"), count(len(result.runs), "run")
    return f"{some}{trials} of {runs}, graded again on {result.source}"


def _in_order(tasks: Iterable[str]) -> list[str]:
    """Runs record trials as they finish. 9 comes before 10."""
    return sorted(set(tasks), key=lambda task: (len(task) if task.isdecimal() else 0, task))


def _moved(trials: Sequence[Regraded]) -> list[dict[str, Any]]:
    by_run = defaultdict(list)
    for one in trials:
        if one.moved:
            by_run[one.run].append(one)

    def tasks(moved: Sequence[Regraded], passed: bool) -> str:
        times = Counter(one.task.id for one in moved if one.trial.passed is passed)
        cells = (task if times[task] == 1 else f"{task} ({times[task]} trials)" for task in _in_order(times))
        return ", ".join(cells) or "none"

    return [
        {"run": name, "now_pass": tasks(moved, passed=False), "now_fail": tasks(moved, passed=True)}
        for name, moved in by_run.items()
    ]


def _standing(run: dict[str, Any]) -> dict[str, Any]:
    return (
        {"run": run["name"], "rank": run["corrected_rank"], "was": run["recorded_rank"]}
        | interval_cells("recorded", run["recorded"], run["recorded_interval"])
        | {"regraded": run["regraded"]}
        | interval_cells("corrected", run["corrected"], run["corrected_interval"])
    )


def _share(run: dict[str, Any]) -> dict[str, Any]:
    counts = {key: run[key] for key in ("trials", "examined", "read", "unfair", "void")}
    return {"run": run["name"], **counts} | interval_cells("share", run["unfair_share"], run["unfair_share_interval"])


def _unfair(one: Regraded) -> dict[str, Any]:
    assert one.blame
    where = f"turn {one.blame.turn}" if one.blame.turn else one.blame.place
    evidence = " ".join(filter(None, [one.blame.explanation, where and f"At {where}:", one.blame.quote]))
    return {
        "run": one.run,
        "task": one.task.id,
        "trial": one.trial.number,
        "cause": one.cause,
        "evidence": squeezed(evidence),
    }


def _pair(pair: dict[str, Any]) -> dict[str, Any]:
    return (
        {key: pair[key] for key in ("ahead", "behind", "tasks")}
        | interval_cells("difference", pair["difference"], pair["interval"])
        | {key: pair[key] for key in ("p_value", "adjusted_p", "supported")}
    )


def _outcome(result: Regrade) -> Iterator[str]:
    moved = Counter(one.trial.passed for one in result.trials if one.moved)
    graded = sum(one.reward is not None for one in result.trials)
    yield f"Of {count(graded, 'trial')} with a reward now, {moved[False]:,} newly pass and {moved[True]:,} newly fail."
    if causes := Counter(one.cause for one in result.trials if one.is_unfair):
        yield f"Unfair grades, by cause: {', '.join(f'{cause} {n:,}' for cause, n in causes.most_common())}."
        yield _COUNTING


def _ranking(board: Leaderboard) -> Iterator[str]:
    if not board.tasks:
        yield "There is no leaderboard: the runs share no task that can be graded."
    if not board.comparisons:
        return
    supported = [pair for pair in board.comparisons if pair.supported]
    yield (
        f"The data supports {len(supported)} of {count(len(board.comparisons), 'difference')} between runs "
        f"(paired by task, Holm-adjusted p < {LEVEL}){':' if supported else '.'}"
    )
    for standing in board.standings:
        if behind := [pair.behind for pair in supported if pair.ahead == standing.name]:
            yield f"  {standing.name} is ahead of {listing(behind, len(behind))}."


def _limits(result: Regrade, board: Leaderboard) -> Iterator[str]:
    if result.tools is None and not all(format_named(one.task.format).not_replayable for one in result.trials):
        yield "No call was made again, so no end state was compared. For that, give --replay PYTHON."
    if not any(one.read_by for one in result.trials):
        yield "No model read the conversations. Code finds only the plain injustices, so there may be more."
    for reason, times in Counter(one.reason for one in result.trials if one.reward is None).most_common(3):
        yield f"No reward for {count(times, 'trial')}: {reason}."
    if any(one.reward is None and not one.changed for one in result.trials):
        yield "A trial with no reward keeps the recorded one in the scores, unless its criteria have changed."
    if board.ungraded:
        yield (
            f"The scores leave out {count(len(board.ungraded), 'task')} whose new criteria cannot all be computed: "
            f"{listing(_in_order(board.ungraded))}."
        )
    if reworded := [one for one in (*result.trials, *result.reworded) if one.reworded]:
        tasks = _in_order(one.task.id for one in reworded)
        counted = "They count only with --count-reworded" if result.reworded else "They are counted"
        yield (
            f"Played on another wording: {count(len(reworded), 'trial')}, on {listing(tasks)}. {counted}. "
            "The user was told something else, so their new rewards can be unfair either way."
        )
    if biased := sum(not one.trial.sampled for one in result.trials):
        yield f"The scores leave out {count(biased, 'trial')} that repeated a failure or could not have passed."
