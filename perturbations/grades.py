"""How far a regrade, and the recorded grader, agree with people's grades of the same trials."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from auditor import stats
from auditor.benchmark.values import count
from auditor.errors import AuditError
from auditor.files import read_json
from auditor.report.console import figure
from auditor.report.study import Headline, Study, Table, interval_cells
from auditor.runs.model import is_pass
from auditor.sources.sheet import Row, heading, read_sheet
from auditor.words import words
from perturbations.labels import task_id_in

PASS, FAIL, VOID = "pass", "fail", "void"
_COLUMNS = {
    "run": ("run",),
    "task_id": ("task_id", "task", "id"),
    "trial": ("trial",),
    "rater": ("rater", "annotator", "reviewer"),
    "passed": ("passed", "pass", "success", "grade"),
}


class SavedTrial(BaseModel):
    run: str
    task: str
    trial: int
    recorded: float
    corrected: float | None
    reward: float | None
    void: bool
    read_by: str | None
    cause: str | None


class SavedGrades(BaseModel):
    trials: list[SavedTrial]
    reworded: list[SavedTrial] = []


@dataclass(frozen=True)
class _Labelled:
    trial: SavedTrial
    rater: str
    label: str
    knows_void: bool = True
    """False among labels that only pass and fail, with which a void grade could never agree."""

    @property
    def recorded(self) -> str:
        return PASS if is_pass(self.trial.recorded) else FAIL

    @property
    def corrected(self) -> str | None:
        if self.trial.void:
            return VOID if self.knows_void else self.recorded
        if self.trial.corrected is None:
            return None
        return PASS if is_pass(self.trial.corrected) else FAIL


def saved_grades(file: Path) -> SavedGrades | None:
    """The trials in a report of `audit regrade`, if the file holds one or is the folder that it wrote."""
    file = file / "regrade.json" if file.is_dir() else file
    data = read_json(file) if file.suffix.lower() == ".json" and file.is_file() else None
    if not (isinstance(data, dict) and {"format_version", "trials", "runs"} <= data.keys()):
        return None
    if data["format_version"] != 1:
        raise AuditError(f"{file} is from a newer version of `audit`. Upgrade to read it.")
    try:
        return SavedGrades.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise AuditError(f"{file} is not as `audit regrade` wrote it, at {place}: {first['msg']}.") from None


def _read_labels(file: Path, saved: SavedGrades) -> list[_Labelled]:
    by_task = defaultdict(list)
    for trial in (*saved.trials, *saved.reworded):
        by_task[trial.task].append(trial)
    labels: dict[tuple[int, str], _Labelled] = {}
    for row in read_sheet(file, _COLUMNS, ["task_id", "passed"]):
        task = task_id_in(row, by_task)
        is_footer = task not in by_task and heading(task) in words("sheets", "summaries")
        if is_footer or (label := _label(row)) is None:
            continue
        one = _Labelled(_meant(row, by_task.get(task, [])), row.word("rater"), label)
        if labels.setdefault((id(one.trial), one.rater), one) != one:
            raise row.error("this trial has another, different grade from the same rater; fill in 'rater'")
    if not labels:
        raise AuditError(f"{file}: no grades. Fill in 'passed' with yes, no or void.")
    return list(labels.values())


def _label(row: Row) -> str | None:
    if row.word("passed") == VOID:
        return VOID
    passed = row.truth("passed", yes=(PASS, "passed", "success"), no=(FAIL, "failed", "failure"))
    return None if passed is None else PASS if passed else FAIL


def _meant(row: Row, on_task: Sequence[SavedTrial]) -> SavedTrial:
    run, number = row.text("run"), row.number("trial")
    found = [trial for trial in on_task if run in ("", trial.run) and number in (None, trial.trial)]
    if not found:
        raise row.error(f"the report has no such trial of task '{row.text('task_id')}'; is it of other runs?")
    if len(found) > 1:
        raise row.error(f"{len(found)} trials of task '{row.text('task_id')}' fit; fill in 'run' and 'trial'")
    return found[0]


def grades_study(pairs: Sequence[tuple[SavedGrades, Path]]) -> Study:
    """Each report with its file of labels. Both graders are scored on the same labels."""
    labels = [one for saved, file in pairs for one in _read_labels(file, saved)]
    if not any(one.label == VOID for one in labels):
        labels = [replace(one, knows_void=False) for one in labels]
    scored = [one for one in labels if one.corrected]
    graders = {
        "corrected": _agreement(scored, [one.corrected for one in scored]),
        "recorded": _agreement(scored, [one.recorded for one in scored]),
    }
    # Raters of one trial are not independent, so the test has one difference for each trial.
    gains = defaultdict(list)
    for one in scored:
        gains[id(one.trial)].append((one.corrected == one.label) - (one.recorded == one.label))
    p_value = stats.paired_p([sum(found) / len(found) for found in gains.values()]) if gains else None
    apart = [
        {"run": one.trial.run, "task": one.trial.task, "trial": one.trial.trial}
        | {"label": one.label, "corrected": one.corrected, "recorded": one.recorded}
        for one in scored
        if not one.label == one.corrected == one.recorded
    ]
    copied = sum(one.trial.reward is None and not (one.trial.read_by or one.trial.cause) for one in scored)
    conclusions = [
        f"The regrade agrees with {graders['corrected']['agree']} of {count(len(scored), 'label')}, and the recorded "
        f"grader with {graders['recorded']['agree']} (paired p = {figure(p_value, '.2g')})."
    ]
    if copied:
        conclusions.append(f"For {copied} of them the regrade has only the recorded grade: it computed and read none.")
    if missing := len(labels) - len(scored):
        conclusions.append(f"Left out {count(missing, 'label')} on trials that the regrade could not grade.")
    rows = [
        {"grades": name, "agree": found["agree"]}
        | interval_cells("share", found["share"], found["interval"])
        | {key: found[key] for key in ("kappa", "wrong_passes", "wrong_fails")}
        for name, found in graders.items()
    ]
    data = {"labels": len(scored), "not_assessed": missing, **graders, "p_value": p_value, "disagreements": apart}
    meanings = {"wrong passes, wrong fails": "Trials that it passed, or failed, against the label."}
    tables = [
        Table("grades", "Agreement, with 95% intervals", rows, terms=["interval", "Cohen's κ"], meanings=meanings),
        Table("disagreements", "Disagreements", apart, terms=["void"]),
    ]
    return Study(
        "validate",
        "Grades against people's",
        data,
        conclusions,
        tables,
        headline=Headline(conclusions[0]),
        about=f"The labels are grades of single trials, from {', '.join(file.name for _, file in pairs)}.",
        terms=["trial", "recorded", "corrected", "p"],
    )


def _agreement(labels: Sequence[_Labelled], grades: Sequence[str | None]) -> dict[str, Any]:
    wrong = [grade for one, grade in zip(labels, grades, strict=True) if grade != one.label]
    share, interval = stats.share(len(labels) - len(wrong), len(labels))
    return {
        "agree": len(labels) - len(wrong),
        "share": share,
        "interval": interval,
        "kappa": stats.cohen_kappa([one.label for one in labels], grades),
        "wrong_passes": wrong.count(PASS),
        "wrong_fails": wrong.count(FAIL),
    }
