"""Play tasks, many at once. Whatever goes wrong in one trial costs only that trial."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.benchmark import Benchmark, Task
from auditor.benchmark.environment import CannotStart, Lost, Toolbox
from auditor.benchmark.script import Script
from auditor.errors import AuditError
from auditor.llm.chat import Conversation
from auditor.llm.client import Client
from auditor.play.conversation import conversation
from auditor.play.estimate import likely_rest, likely_rest_of_script
from auditor.play.grading import graded
from auditor.play.model import Played, Unscored, Waiting
from auditor.play.options import PlayOptions
from auditor.play.results import Results
from auditor.play.roles import Cast
from auditor.play.scripted import agent_roles, needs_tools, needs_user, scripted_conversation
from auditor.play.transcript import Transcript
from auditor.sources.formats import script_of


def play(
    benchmark: Benchmark, tasks: Sequence[Task], toolbox: Toolbox | None, client: Client, options: PlayOptions
) -> Results:
    """Some of a benchmark's tasks, played on its open tools."""
    if toolbox is None and needs_tools(benchmark):
        raise AuditError("Playing runs the benchmark's own tools, so it needs `replay`.")
    cast = Cast(benchmark, toolbox, options) if toolbox and needs_user(benchmark) else None
    stage = _Stage(benchmark, cast, toolbox, options, client.options.dry_run)

    def played(chosen: Sequence[Task], numbers: range, label: str) -> list[Played]:
        trials = [stage.trial(Played(task, number)) for number in numbers for task in chosen]
        return client.converse(trials, label) if trials else []

    trials = played(tasks, range(1 if options.repeat_failures else options.trials), "conversations")
    if options.repeat_failures:
        # A dry run cannot know which will fail, and gives the most that they can cost.
        failed = [trial.task for trial in trials if trial.reward == 0 or (trial.waiting and stage.is_dry)]
        trials += played(failed, range(1, options.trials), "repeats")
    return Results(benchmark, options, trials)


@dataclass(frozen=True)
class _Stage:
    benchmark: Benchmark
    cast: Cast | None
    toolbox: Toolbox | None
    options: PlayOptions
    is_dry: bool

    def trial(self, trial: Played) -> Conversation[Played]:
        trial.started = time.time()
        try:
            yield from self._play(trial)
            trial.problem = None
        except Unscored as error:
            trial.problem, trial.waiting = str(error), isinstance(error, Waiting)
        except CannotStart as error:
            trial.problem = f"the task cannot start: {error}"
        except Lost as error:
            trial.problem = f"the tools gave no result: {error}"
        trial.ended = time.time()
        return trial

    def _play(self, trial: Played) -> Conversation[None]:
        if trial.task.malformed:
            raise Unscored(f"the task cannot be read: {trial.task.malformed}")
        if trial.task.criteria.unread:
            raise Unscored("the task's outcome may be in columns that were not read")
        if script := script_of(trial.task, self.benchmark):
            trial.ending = yield from self._scripted(trial, script)
        elif self.cast and self.toolbox:
            trial.ending = yield from self._simulated(trial, self.cast, self.toolbox)
        yield from graded(trial, self.toolbox, self.options.judge)

    def _scripted(self, trial: Played, script: Script) -> Conversation[str]:
        roles, transcript = agent_roles(script, self.benchmark, self.options), Transcript(trial.messages)
        steps = self.options.max_steps
        try:
            return (yield from scripted_conversation(trial, transcript, script, roles, self.toolbox, steps))
        except Waiting:
            if self.is_dry:
                yield from likely_rest_of_script(trial, transcript, script, roles)
            raise

    def _simulated(self, trial: Played, cast: Cast, toolbox: Toolbox) -> Conversation[str]:
        roles, transcript = cast.roles(trial.task), Transcript(trial.messages)
        try:
            return (yield from conversation(trial, transcript, roles, toolbox, self.options))
        except Waiting:
            if self.is_dry:
                yield from likely_rest(trial, transcript, roles, self.options.judge)
            raise
