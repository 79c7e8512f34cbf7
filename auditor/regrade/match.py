"""Which of the source's tasks a recorded trial was played on."""

from collections import defaultdict

from auditor.benchmark import Benchmark, Task
from auditor.benchmark.values import digest
from auditor.regrade.model import Regraded
from auditor.runs.model import Trial


def _setting(task: Task) -> str:
    """All of a task that shapes a conversation."""
    return digest([task.scenario.parts, task.initial.key])


class Matcher:
    def __init__(self, source: Benchmark) -> None:
        tasks = [task for task in source.tasks if not task.malformed]
        self._by_id = {task.id: task for task in tasks}
        self._by_setting = defaultdict(list)
        for task in tasks:
            self._by_setting[_setting(task)].append(task)

    def match(self, run: str, trial: Trial) -> Regraded | None:
        """The trial with its task, not yet graded. None if the source has no such task."""
        named = self._by_id.get(trial.task_id)
        played = trial.record.task if trial.record else None
        if played is None:
            # A fingerprint with no task marks a harness that numbers its tasks in its own way.
            return Regraded(run, trial, named) if named and trial.fingerprint is None else None
        task = self._same_setting(played) or named
        if task is None or task.initial.key != played.initial.key:
            return None
        changed, reworded = task.criteria.key != played.criteria.key, _setting(task) != _setting(played)
        return Regraded(run, trial, task, changed=changed, reworded=reworded)

    def _same_setting(self, played: Task) -> Task | None:
        """Content decides, so renumbering loses no trial. Among twins the id does, and then the criteria."""
        twins = self._by_setting.get(_setting(played), [])
        named = [task for task in twins if task.id == played.id]
        identical = [task for task in twins if task.fingerprint == played.fingerprint]
        return next((found[0] for found in (named, identical, twins) if len(found) == 1), None)
