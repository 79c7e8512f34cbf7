"""Runs in τ's results format, and in the first τ-bench's."""

import math
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import Task
from auditor.benchmark.values import count, dig, is_number, normal
from auditor.errors import AuditError
from auditor.runs.conversation import NORMAL_ENDINGS, count_turns, successful_calls
from auditor.runs.model import INFRASTRUCTURE, Record, Trial
from auditor.runs.notice import notice
from auditor.runs.reader import Messages, Reader, Wanted
from auditor.runs.refile import Graded, graded_on, real_tasks
from auditor.runs.shelf import Shelf
from auditor.runs.tau_file import REPEATS, Results, with_results
from auditor.sources.tau1.task import read_task as read_first_task
from auditor.sources.tau_task import read_task

CANNOT_PASS = "cannot_pass"
"""In a trial's `info`: a graded part was left unknown, so its reward is 0 or absent."""
_OWN_TASKS = "the first τ-bench's"
_OUT_OF_STEPS = "max_steps"
_UNUSED = frozenset({"raw_data", "usage", "timestamp", "cost", "turn_idx"})
"""Of a message. The vendor's raw response alone is as large as all that is said."""


def _messages(simulation: dict[str, Any]) -> list[dict[str, Any]]:
    return list(simulation.get("messages") or simulation.get("traj") or ())


def trials_in(results: Results, file: Path, wanted: Wanted) -> list[Trial | None]:
    embedded = {task.id: task for task in map(read_task, results.tasks)}
    entries, undecided = [], set()
    for position, simulation in enumerate(results.simulations):
        entries.append(_trial(file, position, simulation, wanted))
        if _is_undecided(simulation):
            undecided.add(str(normal(simulation["task_id"])))
    # Where a trial may have passed for all that is known, the task's other trials are only its failures.
    scored = [entry for entry in entries if entry and entry[0].task_id not in undecided]
    real = real_tasks(results.tasks, [(trial.task_id, graded) for trial, graded in scored])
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
    record = replace(trial.record, task=task) if trial.record and task else trial.record
    return replace(trial, task_id=task_id, fingerprint=fingerprint, record=record)


def _record(simulation: dict[str, Any], shelf: Shelf) -> Record:
    checks = dig(simulation, ("reward_info", "nl_assertions")) or ()
    verdicts = {str(check.get("nl_assertion")): check["met"] for check in checks if isinstance(check.get("met"), bool)}
    messages = [{key: value for key, value in one.items() if key not in _UNUSED} for one in _messages(simulation)]
    return Record(shelf.put(messages), simulation.get("termination_reason"), verdicts)


def _is_undecided(simulation: Any) -> bool:
    has_ended = simulation.get("termination_reason") != INFRASTRUCTURE
    return bool(has_ended and dig(simulation, ("info", CANNOT_PASS)) and not simulation.get("reward_info"))


def _trial(file: Path, position: int, simulation: Any, wanted: Wanted) -> tuple[Trial, Graded | None] | None:
    try:
        task, messages = str(normal(simulation["task_id"])), _messages(simulation)
        reward = simulation.get("reward", dig(simulation, ("reward_info", "reward")))
        ending, cost = simulation.get("termination_reason"), simulation.get("agent_cost")
        # The first τ-bench records an exception as a trial with no conversation.
        if reward is None or ending == INFRASTRUCTURE or (dig(simulation, ("info", "error")) and not messages):
            return None
        if not 0 <= float(reward) <= 1 + 1e-6:
            raise ValueError(f"the reward is {reward}; it must be between 0 and 1")
        trial = Trial(
            task,
            int(simulation.get("trial") or 0),
            float(reward),
            cost if is_number(cost) and math.isfinite(cost) else None,
            count_turns(messages) if messages else None,
            None,
            successful_calls(messages) if wanted.calls and messages else None,
            crashed=ending not in NORMAL_ENDINGS,
            ending=ending if isinstance(ending, str) else None,
            position=position,
            sampled=not (simulation.get(REPEATS) or dig(simulation, ("info", CANNOT_PASS))),
            record=_record(simulation, wanted.shelf) if wanted.records else None,
        )
        if "traj" in simulation:
            trial = _with_own_task(trial, simulation)
        return trial, graded_on(simulation, trial.crashed)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else f"it is not in τ's form ({error})"
        raise AuditError(f"{file}, trial {position + 1}: {cause}.") from error


def _with_own_task(trial: Trial, simulation: dict[str, Any]) -> Trial:
    """The first τ-bench keeps the task in each trial. Its id alone says nothing, as every split counts from 0."""
    task = read_first_task(dig(simulation, ("info", "task")), trial.task_id)
    if task.malformed:
        return replace(trial, fingerprint=_OWN_TASKS)
    # A conversation that reaches the limit of steps is never graded.
    is_ungraded = simulation["info"].get("reward_info", {}) is None
    record = replace(trial.record, task=task, ending=_OUT_OF_STEPS if is_ungraded else None) if trial.record else None
    return replace(trial, fingerprint=task.fingerprint, record=record, crashed=is_ungraded)


def _conversations(file: Path, positions: Collection[int]) -> list[tuple[int, Messages]]:
    def chosen(results: Results) -> list[tuple[int, Messages]]:
        return [(place, _messages(one)) for place, one in enumerate(results.simulations) if place in positions]

    return with_results(file, chosen)


READER = Reader(
    suffixes=(".json",),
    recognises=lambda file: True,
    trials=lambda file, wanted: with_results(file, lambda results: trials_in(results, file, wanted)),
    name=lambda file: file.resolve().parent.name if file.name == "results.json" else file.stem,
    conversations=_conversations,
)
