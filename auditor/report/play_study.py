"""`audit play`: the scores of `audit runs`, why each trial failed, and what was not scored."""

from dataclasses import replace

from auditor.benchmark.values import count
from auditor.play.results import Results
from auditor.report.runs_study import runs_study
from auditor.report.study import Study, Table

_SHOWN_FAILURES = 10
_FAILURE_WORDS = {"ending": "How the conversation ended.", "part": "The part of the grade that the trial failed."}


def play_study(results: Results) -> Study:
    options = results.options
    run = results.run(options.agent)
    # `incomplete` and the caveats say why each trial has no score, which the study of runs could only guess.
    study = runs_study([replace(run, unscored=0)])
    failures = [
        {"task_id": trial.task.id, "trial": trial.number, "ending": trial.ending, "part": part, "why": why}
        for trial in results.trials
        if trial.reward == 0
        for part, why in trial.grade.reasons.items()
        if trial.grade.parts[part] is False
    ]
    unscored = [
        {
            "task_id": trial.task.id,
            "trial": trial.number,
            "why": trial.problem or "; ".join(trial.grade.reasons.values()),
        }
        for trial in results.trials
        if trial.reward is None
    ]
    runs = [summary | {"unscored": run.unscored} for summary in study.data["runs"]]
    tables = [
        Table("failures", "Why trials failed", failures, _SHOWN_FAILURES, meanings=_FAILURE_WORDS),
        Table("unscored", "Trials with no score", unscored, shown=0),
    ]
    players = f"{options.agent} with {results.user or 'the scripted user'}"
    return replace(
        study,
        name="play",
        title=f"{count(len(results.trials), 'trial')} on {results.benchmark.name}: {players}",
        data=study.data | {"runs": runs, "failures": failures, "unscored": unscored},
        conclusions=[*study.conclusions, *results.caveats],
        tables=[*study.tables, *tables] if run.trials else tables,
        incomplete=results.incomplete,
    )
