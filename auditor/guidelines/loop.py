"""Play the training tasks, learn from them, and play the held-out tasks with and without what was learned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.benchmark.environment import Toolbox
from auditor.checks.case import Case
from auditor.guidelines.estimate import count_lessons, likely_sets
from auditor.guidelines.gain import Gain, Given, measure_gain
from auditor.guidelines.learn import Learned, learn_guidelines
from auditor.guidelines.model import Guideline, Guidelines
from auditor.guidelines.text import as_text
from auditor.llm.client import Client
from auditor.play.options import PlayOptions
from auditor.play.results import Results
from auditor.play.trials import play
from auditor.runs.model import Run

COMPACT_SUPPORT = 3
TRAIN = "train"


@dataclass
class Outcome:
    """As far as the loop got."""

    played: dict[str, Results] = field(default_factory=dict)
    """The training trials, and the held-out ones under each condition."""
    guidelines: Guidelines | None = None
    sets: dict[Given, list[Guideline]] = field(default_factory=dict)
    gain: Gain | None = None
    unlearned: list[str] = field(default_factory=list)

    @property
    def incomplete(self) -> list[str]:
        lost = [f"{name}: {line}" for name, results in self.played.items() for line in results.incomplete]
        return [*lost, *self.unlearned]


@dataclass(frozen=True)
class Loop:
    train: Sequence[Case]
    held_out: Sequence[Case]
    toolbox: Toolbox | None
    client: Client
    options: PlayOptions
    """Its judge learns the guidelines."""

    def run(self, other_runs: Sequence[Run] = (), earlier: Guidelines | None = None) -> Outcome:
        """`earlier` holds a person's approvals and rejections."""
        # Together, so that request files and batches need no further rounds for the held-out tasks.
        plain = self._play([*self.train, *self.held_out], "")
        outcome = Outcome({TRAIN: _part(plain, self.train), "none": _part(plain, self.held_out)})
        learned = self._learn(outcome.played[TRAIN], other_runs)
        outcome.unlearned = learned.incomplete
        if learned.guidelines:
            outcome.guidelines = learned.guidelines.keeping_decisions(earlier) if earlier else learned.guidelines
            self._try(outcome.guidelines, outcome)
        elif self.client.options.dry_run:
            for text in likely_sets(self.train, self.client, self._learner):
                self._play(self.held_out, text)
        return outcome

    @property
    def _learner(self) -> str:
        return self.options.judge or self.options.agent

    def _play(self, cases: Sequence[Case], guidelines: str) -> Results:
        options = replace(self.options, guidelines=guidelines, judge=self._learner)
        return play(self.train[0].context.benchmark, [case.task for case in cases], self.toolbox, self.client, options)

    def _learn(self, training: Results, other_runs: Sequence[Run]) -> Learned:
        # Lessons from only some of the trials would be paid for, and then replaced.
        if _waits(training):
            if self.client.options.dry_run:
                count_lessons(self.train, training, self.client, self._learner)
            return Learned(None, [])
        if not other_runs and all(trial.reward is None for trial in training.trials):
            return Learned(None, ["no training trial was graded, so there is nothing to learn from"])
        with TemporaryDirectory() as folder:  # a run's conversations are read from its file
            run = training.run("played for training", training.write(Path(folder)))
            return learn_guidelines(self.train, [run, *other_runs], self.client, self._learner)

    def _try(self, guidelines: Guidelines, outcome: Outcome) -> None:
        seen = guidelines.seen()
        unseen = [case for case in self.held_out if case.task.fingerprint not in seen]
        outcome.sets = {"none": [], "compact": guidelines.selected(COMPACT_SUPPORT), "full": guidelines.selected(1)}
        by_text = {"": outcome.played["none"]}
        for given, chosen in outcome.sets.items():
            if (text := as_text(chosen)) not in by_text:
                by_text[text] = self._play(unseen, text)
            outcome.played[given] = by_text[text]
        # The conversations that end first are the short ones, which are no fair sample.
        if not any(map(_waits, by_text.values())):
            runs = {given: outcome.played[given].run(given) for given in outcome.sets}
            outcome.gain = measure_gain(runs, [case.task.id for case in unseen])


def _part(results: Results, cases: Sequence[Case]) -> Results:
    wanted = {case.task.fingerprint for case in cases}
    return replace(results, trials=[trial for trial in results.trials if trial.task.fingerprint in wanted])


def _waits(results: Results) -> bool:
    return any(trial.waiting for trial in results.trials)
