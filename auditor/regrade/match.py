"""Which of the source's tasks a recorded trial was played on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditor.benchmark import Benchmark, Task
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.values import count, digest, listing
from auditor.regrade.model import Regraded
from auditor.runs.model import Run, Trial
from auditor.sources.tau1.task import NAME as FIRST_TAU

_FEWEST_STRANGE_TOOLS = 3
"""Where no list of tools is given, one or two may be lookups that no task happens to expect."""


def match_runs(
    source: Benchmark, runs: Sequence[Run], toolbox: Toolbox | None, count_reworded: bool
) -> tuple[list[Regraded], list[str]]:
    """The trials on the source's tasks, and what the user should know of the others."""
    matcher = Matcher(source)
    tools = {action.name for task in source.tasks for action in task.criteria.actions}
    tools |= {*source.tools, *source.user_tools, *((*toolbox.tools, *toolbox.user_tools) if toolbox else ())}
    matched: list[Regraded] = []
    notes = []
    for run in runs:
        found = [matcher.match(run.name, trial) for trial in run.trials]
        kept = [one for one in found if one]
        if reason := _other_format(run, source) or _refusal(run, kept, tools, count_reworded):
            notes.append(f"{run.name}: left out, since {reason}.")
        else:
            matched += kept
            notes += [f"{run.name}: {remark}." for remark in _remarks(run, found, source)]
    return matched, notes


def _played(trial: Trial) -> Task | None:
    return trial.record.task if trial.record else None


def _other_format(run: Run, source: Benchmark) -> str | None:
    def is_apart(trial: Trial) -> bool:
        played = _played(trial)
        return played.format == FIRST_TAU != source.tasks[0].format if played else bool(trial.fingerprint)

    if all(map(is_apart, run.trials)):
        return "it is in the first τ-bench's format, whose task ids and wording are its own"
    return None


def _refusal(run: Run, kept: Sequence[Regraded], tools: set[str], count_reworded: bool) -> str | None:
    """Two benchmarks can number their tasks alike, so ids alone do not show that a run is of this one."""
    if not kept or any(_played(one.trial) and not one.reworded for one in kept):
        return None
    if strange := _strange_tools(kept, tools):
        return f"it seems to be of another benchmark: it calls {listing(strange, 3)}, which are not known here"
    if not count_reworded and all(one.reworded for one in kept):
        return (
            "it has none of the source's scenarios. Is it of another benchmark? If it is of this one, and all were "
            "reworded, give --count-reworded"
        )
    return None


def _strange_tools(kept: Sequence[Regraded], tools: set[str]) -> list[str]:
    """Empty, unless most of the tools that answered the run are unknown and it used few of the expected ones."""
    called = {call.name for one in kept for call in one.trial.calls or ()}
    expected = {action.name for one in kept for action in one.task.criteria.actions}
    strange = called - tools
    is_mostly_strange = len(strange) >= _FEWEST_STRANGE_TOOLS and len(strange) > len(called) / 2
    return sorted(strange) if is_mostly_strange and len(expected & called) < len(expected) / 2 else []


def _remarks(run: Run, found: Sequence[Regraded | None], source: Benchmark) -> Iterator[str]:
    if by_id := sum(_played(one.trial) is None for one in found if one):
        yield (
            f"matched {count(by_id, 'trial')} by task id alone. The file does not hold the tasks, so nothing shows "
            "whether they have changed since"
        )
    if others := [trial.task_id for trial, one in zip(run.trials, found, strict=True) if one is None]:
        yield (
            f"left out {count(len(others), 'trial')} on tasks that {source.name} lacks or starts from another "
            f"state: {listing(list(dict.fromkeys(others)))}"
        )
    if run.unscored:
        yield f"left out {count(run.unscored, 'trial')} with an infrastructure error, no reward or no known task"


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
        played = _played(trial)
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
