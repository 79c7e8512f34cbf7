"""Read runs one file at a time, keeping of each conversation only what is asked for."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark, Task
from auditor.benchmark.values import count, dig, is_number, listing, normal
from auditor.errors import AuditError
from auditor.files import read_json, reading
from auditor.runs.conversation import NORMAL_ENDINGS, count_turns, successful_calls, turns_of
from auditor.runs.model import INFRASTRUCTURE, Record, Run, Trial, Turn
from auditor.runs.notice import notice
from auditor.runs.refile import Graded, graded_on, real_tasks
from auditor.runs.table import SUFFIXES, read_table
from auditor.sources.tau_task import read_task

REPEATS = "repeats"
"""The key under which `audit play` keeps the trials that it played only because the first one failed."""
CANNOT_PASS = "cannot_pass"
"""In a trial's `info`: a graded part was left unknown, so its reward is 0 or absent."""
_OWN_TASKS = "the first τ-bench's"


class NotARun(AuditError):
    """A readable file of some other kind, or with nothing scored. In a folder it is skipped."""


def read_runs(
    paths: Sequence[str | Path], source: Benchmark | None = None, keep_calls: bool = False, keep_records: bool = False
) -> list[Run]:
    """The runs in these files and folders. With `source`, only the trials on its version of each task."""
    runs: dict[Path, Run] = {}
    for given in map(Path, paths):
        found = False
        for file in _files(given):
            try:
                run = runs.get(file.resolve()) or _read(file, keep_calls, keep_records)
            except NotARun as error:
                if file == given:
                    raise
                notice(f"Skipped {error}")
            else:
                runs[file.resolve()], found = run, True
        if not found:
            tables = "" if keep_records else ", or a table of rewards"
            raise AuditError(f"{given}: no run here. Expected τ results as JSON{tables}.")
    named = _told_apart(list(runs.values()))
    return _on_source(named, source) if source else named


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    # The folders beside a results.json are that run's own: its simulations and its logs.
    descend = not (path / "results.json").exists()
    with reading(path):
        children = sorted(child for child in path.iterdir() if not child.name.startswith((".", "~$")))
    for child in children:
        if not child.is_dir():
            yield from [child] if child.suffix.lower() in (".json", *SUFFIXES) else []
        elif descend and not child.is_symlink():
            yield from _files(child)


def _told_apart(runs: list[Run]) -> list[Run]:
    """Files with one name get their folder's too and, if that is not enough, their whole path."""
    names = Counter(run.name for run in runs)
    runs = [replace(r, name=f"{r.path.resolve().parent.name}/{r.name}") if names[r.name] > 1 else r for r in runs]
    names = Counter(run.name for run in runs)
    return [replace(run, name=str(run.path)) if names[run.name] > 1 else run for run in runs]


def _on_source(runs: list[Run], source: Benchmark) -> list[Run]:
    # Tasks are matched by content where the run embeds them, so renumbering loses no trial.
    ids, by_content = {task.id: task.fingerprint for task in source.tasks}, {t.fingerprint: t.id for t in source.tasks}

    def task_of(trial: Trial) -> str | None:
        if trial.task_id in ids and trial.fingerprint in (None, ids[trial.task_id]):
            return trial.task_id
        return by_content.get(trial.fingerprint or "")

    matched = []
    for run in runs:
        kept = tuple(replace(trial, task_id=task) for trial in run.trials if (task := task_of(trial)) is not None)
        others = tuple(dict.fromkeys(trial.task_id for trial in run.trials if task_of(trial) is None))
        if others:
            notice(
                f"{run.name}: left out {count(len(run.trials) - len(kept), 'trial')} on tasks that differ from "
                f"{source.name}'s or are not in it: {listing(others)}."
            )
        matched.append(replace(run, trials=kept, other_tasks=others))
    if not any(run.trials for run in matched):
        raise AuditError(f"No trial was run on a task of {source.name}. Are the runs of another version?")
    return matched


def _read(file: Path, keep_calls: bool, keep_records: bool) -> Run:
    name = file.resolve().parent.name if file.name == "results.json" else file.stem
    if file.suffix.lower() in SUFFIXES:
        if keep_records:
            raise NotARun(f"{file}: a table holds no conversation to grade again.")
        run = _run(name, file, list(read_table(file)))
    else:
        run = run_of(read_json(file), name, file, keep_calls, keep_records)
    if not run.trials:
        raise NotARun(f"{file}: no trial has a reward.")
    return run


def run_of(data: Any, name: str, file: Path, keep_calls: bool, keep_records: bool = False) -> Run:
    """The run in the content of a results file."""
    return _run(name, file, _from_results(data, file, keep_calls, keep_records))


def _run(name: str, file: Path, trials: Sequence[Trial | None]) -> Run:
    scored = tuple(trial for trial in trials if trial)
    return Run(name, file, scored, unscored=len(trials) - len(scored))


def _simulations(data: Any, file: Path) -> tuple[list[Any], Iterable[Any]]:
    """A results file's tasks and its trials."""
    if isinstance(data, list) and data and isinstance(data[0], dict) and {"task_id", "reward"} <= data[0].keys():
        return [], data
    folder = file.parent / "simulations"
    if isinstance(data, dict) and (isinstance(data.get("simulations"), list) or ("tasks" in data and folder.is_dir())):
        tasks = data["tasks"] if isinstance(data.get("tasks"), list) else []
        if isinstance(data.get(REPEATS), list) and isinstance(data.get("simulations"), list):
            repeats = (one | {REPEATS: True} if isinstance(one, dict) else one for one in data[REPEATS])
            return tasks, [*data["simulations"], *repeats]
        return tasks, data.get("simulations") or map(read_json, sorted(folder.glob("*.json")))
    raise NotARun(f"{file}: not τ results. It has no 'simulations', and is no list of task_id and reward.")


def _messages(simulation: dict[str, Any]) -> list[dict[str, Any]]:
    return list(simulation.get("messages") or simulation.get("traj") or ())


def _from_results(data: Any, file: Path, keep_calls: bool, keep_records: bool) -> list[Trial | None]:
    tasks, simulations = _simulations(data, file)
    embedded = {task.id: task for task in map(read_task, tasks)}
    entries = list(_trials(file, simulations, keep_calls, keep_records))
    scored = [entry for entry in entries if entry]
    if isinstance(simulations, list):
        # Where a trial may have passed for all that is known, the task's other trials are only its failures.
        undecided = {str(normal(one["task_id"])) for one in simulations if _is_undecided(one)}
        scored = [entry for entry in scored if entry[0].task_id not in undecided]
    real = real_tasks(tasks, [(trial.task_id, graded) for trial, graded in scored])
    if moved := sum(task not in (None, trial.task_id) for task, (trial, _) in zip(real, scored, strict=True)):
        notice(f"{file}: moved {count(moved, 'trial')} from the task_id given to the task that was graded.")
    if lost := real.count(None):
        notice(f"{file}: the task ids are unreliable, so left out {count(lost, 'trial')} whose task cannot be told.")
    trials: list[Trial | None] = [
        None if task is None else _filed(trial, task, embedded.get(task))
        for task, (trial, _) in zip(real, scored, strict=True)
    ]
    return trials + [None] * (len(entries) - len(scored))


def _filed(trial: Trial, task_id: str, task: Task | None) -> Trial:
    fingerprint = trial.fingerprint or (task.fingerprint if task else None)
    record = replace(trial.record, task=task) if trial.record else None
    return replace(trial, task_id=task_id, fingerprint=fingerprint, record=record)


def _record(simulation: dict[str, Any]) -> Record:
    checks = dig(simulation, ("reward_info", "nl_assertions")) or ()
    verdicts = {str(check.get("nl_assertion")): check["met"] for check in checks if isinstance(check.get("met"), bool)}
    return Record(_messages(simulation), simulation.get("termination_reason"), verdicts)


def _is_undecided(simulation: Any) -> bool:
    has_ended = simulation.get("termination_reason") != INFRASTRUCTURE
    return bool(has_ended and dig(simulation, ("info", CANNOT_PASS)) and not simulation.get("reward_info"))


def _trials(
    file: Path, simulations: Iterable[Any], keep_calls: bool, keep_records: bool
) -> Iterator[tuple[Trial, Graded | None] | None]:
    for position, simulation in enumerate(simulations):
        try:
            task, messages = str(normal(simulation["task_id"])), _messages(simulation)
            reward = simulation.get("reward", dig(simulation, ("reward_info", "reward")))
            ending, cost = simulation.get("termination_reason"), simulation.get("agent_cost")
            # The first τ-bench records an exception as a trial with no conversation.
            if reward is None or ending == INFRASTRUCTURE or (dig(simulation, ("info", "error")) and not messages):
                yield None
                continue
            if not 0 <= float(reward) <= 1 + 1e-6:
                raise ValueError(f"the reward is {reward}; it must be between 0 and 1")
            trial = Trial(
                task,
                int(simulation.get("trial") or 0),
                float(reward),
                cost if is_number(cost) and math.isfinite(cost) else None,
                count_turns(messages) if messages else None,
                _OWN_TASKS if "traj" in simulation else None,
                successful_calls(messages) if keep_calls and messages else None,
                crashed=ending not in NORMAL_ENDINGS,
                position=position,
                sampled=not (simulation.get(REPEATS) or dig(simulation, ("info", CANNOT_PASS))),
                record=_record(simulation) if keep_records else None,
            )
            yield trial, graded_on(simulation, trial.crashed)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else f"it is not in τ's form ({error})"
            raise AuditError(f"{file}, trial {position + 1}: {cause}.") from error


def read_conversations(run: Run, trials: Collection[Trial]) -> dict[int, list[Turn]]:
    """The conversations of some of a run's trials, by position, read again from its file."""
    wanted = {trial.position for trial in trials}
    if not wanted:
        return {}
    _, simulations = _simulations(read_json(run.path), run.path)
    return {n: turns_of(_messages(found)) for n, found in enumerate(simulations) if n in wanted}
