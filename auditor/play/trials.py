"""Play tasks, many at once. Whatever goes wrong in one trial costs only that trial."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.benchmark import Benchmark, Task
from auditor.benchmark.environment import CannotStart, Lost, Toolbox
from auditor.errors import AuditError
from auditor.llm.chat import Conversation
from auditor.llm.client import Client
from auditor.play.conversation import conversation
from auditor.play.estimate import likely_rest
from auditor.play.grading import graded
from auditor.play.model import Played, Unscored, Waiting
from auditor.play.options import PlayOptions
from auditor.play.results import Results
from auditor.play.roles import Cast
from auditor.play.transcript import Transcript


def play(
    benchmark: Benchmark, tasks: Sequence[Task], toolbox: Toolbox, client: Client, options: PlayOptions
) -> Results:
    """Some of a benchmark's tasks, played on its open tools."""
    if any(task.turns for task in tasks):
        raise AuditError(f"{benchmark.name} scripts its user turn by turn, so a simulated user cannot play it.")
    stage = _Stage(Cast(benchmark, toolbox, options), toolbox, options, client.options.dry_run)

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
    cast: Cast
    toolbox: Toolbox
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
        roles, transcript = self.cast.roles(trial.task), Transcript(trial.messages)
        try:
            trial.ending = yield from conversation(trial, transcript, roles, self.toolbox, self.options)
        except Waiting:
            if self.is_dry:
                yield from likely_rest(trial, transcript, roles, self.options.judge)
            raise
        yield from graded(trial, self.toolbox, self.options.judge)
