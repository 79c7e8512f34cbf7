"""Have a model read trials, and keep what it says with whether its quotes check out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from auditor.benchmark.values import count
from auditor.checks.case import Case
from auditor.evidence.text import Text
from auditor.judges.quotes import is_quote
from auditor.llm.client import Client
from auditor.llm.request import Answer, Failure, Request
from auditor.reading import requests
from auditor.reading.choice import by_end_state, failures_to_read, is_graded_by_a_model, passes_to_read
from auditor.reading.exhibits import Exhibit, exhibits
from auditor.reading.schema import MOST_IN_A_REQUEST, Achievement, Diagnosis, Pass
from auditor.reading.transcript import whole
from auditor.runs.findings import Attempt
from auditor.runs.options import READ
from auditor.runs.summary import Cause, TrialName

Attempts = Mapping[Case, Sequence[Attempt]]
"""Each task's trials with their calls, the strongest agent's first."""
Numbered = TypeVar("Numbered", Diagnosis, Pass)
_SPEAKER = {"agent": "assistant", "user": "user"}


@dataclass(frozen=True)
class Reading:
    exhibit: Exhibit
    cause: Cause | None
    """Whose fault a failure or an unearned pass was. None for an earned pass."""
    achieved: bool | None = None
    """The model's own grade, where a model gave the recorded one."""
    borderline: bool = False
    """Whether fair graders could differ, so that `achieved` is the recorded grade."""
    alike: Sequence[Attempt] = ()
    """Failed trials that made the same writes and were not read."""


@dataclass
class Reader:
    client: Client
    model: str
    budget: int = READ
    """The most failed conversations to read on a task, and the most passed ones."""
    readings: dict[Case, list[Reading]] = field(default_factory=dict)
    careful_passes: dict[Case, int] = field(default_factory=dict)
    """Of 10 careful agents, how many the model expects to pass."""
    _unanswered: Counter[str] = field(default_factory=Counter)

    @property
    def incomplete(self) -> list[str]:
        return [f"reading {count(n, 'conversation')}: {why}" for why, n in self._unanswered.items()]

    def read_failures(self, attempts: Attempts, guidelines: Mapping[Case, Sequence[str]] | None = None) -> None:
        """`guidelines` are those that may explain each task's failures."""
        offered = guidelines or {}
        groups = {case: by_end_state(case, group) for case, group in attempts.items()}
        chosen = {case: failures_to_read(found, self.budget) for case, found in groups.items()}
        blind = {case for case in chosen if is_graded_by_a_model(case.task) and not offered.get(case)}
        self._grade_blind({case: group for case, group in chosen.items() if case in blind})

        def request(case: Case, shown: Sequence[Exhibit]) -> Request[Any]:
            return requests.about_failures(case, shown, offered.get(case, ()), self.model)

        for case, shown, answer in self._ask({c: g for c, g in chosen.items() if c not in blind}, request):
            self.careful_passes.setdefault(case, answer.careful_passes)
            for exhibit, diagnosis in self._paired(shown, answer.diagnoses):
                cause = _failure(case, exhibit, diagnosis, offered.get(case, ()))
                alike = _unread_like(exhibit, groups[case], chosen[case])
                cause.same_end_state = [TrialName(run=run.name, trial=trial.number) for run, trial in alike]
                self._keep(case, Reading(exhibit, cause, alike=alike))

    def read_passes(self, attempts: Attempts) -> None:
        chosen = {case: passes_to_read(case, group, self.budget) for case, group in attempts.items()}
        blind = {case for case in chosen if is_graded_by_a_model(case.task)}
        self._grade_blind({case: group for case, group in chosen.items() if case in blind})
        others = {case: group for case, group in chosen.items() if case not in blind}
        for case, shown, answer in self._ask(others, lambda c, shown: requests.about_passes(c, shown, self.model)):
            for exhibit, verdict in self._paired(shown, answer.passes):
                self._keep(case, Reading(exhibit, _unearned(case, exhibit, verdict)))

    def _grade_blind(self, chosen: Attempts) -> None:
        answers = self._ask(chosen, lambda case, shown: requests.about_achievement(case, shown[0], self.model), 1)
        for case, (exhibit,), answer in answers:
            # One model's strictness is no proof that another's grade was unfair.
            borderline = answer.delivered == "partly"
            achieved = exhibit.trial.passed if borderline else answer.delivered == "fully"
            cause = _against_the_record(exhibit, answer, achieved)
            self._keep(case, Reading(exhibit, cause, achieved=achieved, borderline=borderline))

    def _ask(
        self,
        chosen: Attempts,
        request: Callable[[Case, Sequence[Exhibit]], Request[Answer]],
        size: int = MOST_IN_A_REQUEST,
    ) -> Iterator[tuple[Case, Sequence[Exhibit], Answer]]:
        batches, asked = [], []
        for case, group in exhibits(chosen).items():
            for start in range(0, len(group), size):
                batches.append((case, group[start : start + size]))
                asked.append(request(*batches[-1]))
            case.release()
        for (case, shown), answer in zip(batches, self.client.ask(asked) if asked else (), strict=True):
            if isinstance(answer, Failure):
                self._unanswered[answer.reason] += len(shown)
            else:
                yield case, shown, answer

    def _paired(self, shown: Sequence[Exhibit], answers: Sequence[Numbered]) -> Iterator[tuple[Exhibit, Numbered]]:
        given = {answer.conversation: answer for answer in answers}
        for number, exhibit in enumerate(shown, 1):
            if number in given:
                yield exhibit, given[number]
            else:
                self._unanswered["the answer left it out"] += 1

    def _keep(self, case: Case, reading: Reading) -> None:
        self.readings.setdefault(case, []).append(reading)


def _cause(exhibit: Exhibit, answer: Diagnosis | Pass | Achievement, cause: Any, role: str | None = None) -> Cause:
    """Verified if the quote stands in the conversation and, given a `role`, in a turn of that speaker."""
    turn = exhibit.turn_with(answer.quote, answer.turn, role, whole)
    return Cause(
        run=exhibit.run.name,
        trial=exhibit.trial.number,
        cause=cause,
        explanation=answer.explanation,
        turn=turn or answer.turn,
        quote=answer.quote,
        verified=turn is not None,
    )


def _failure(case: Case, exhibit: Exhibit, answer: Diagnosis, guidelines: Sequence[str]) -> Cause:
    cause = _cause(exhibit, answer, answer.cause, _SPEAKER.get(answer.cause))
    if answer.cause != "agent":
        is_real = is_quote(answer.scenario_quote, Text(case.task.scenario.text))
        cause.scenario_quote = answer.scenario_quote if is_real else ""
        cause.wording_invites, cause.remedy = answer.wording_invites, answer.remedy
    elif cause.verified and 1 <= answer.guideline <= len(guidelines):
        cause.guideline = guidelines[answer.guideline - 1]
    return cause


def _unread_like(exhibit: Exhibit, groups: Sequence[Sequence[Attempt]], read: Sequence[Attempt]) -> list[Attempt]:
    """The rest of its group, if it is the first of the group to be read."""
    group = next((group for group in groups if group[0][1] is exhibit.trial), ())
    return [(run, trial) for run, trial in group if not any(trial is other for _, other in read)]


def _unearned(case: Case, exhibit: Exhibit, answer: Pass) -> Cause | None:
    if answer.verdict == "earned":
        return None
    cause = _cause(exhibit, answer, *(("user", None) if answer.verdict == "untested" else ("grader", "assistant")))
    if answer.verdict == "broke-policy":
        policy = case.context.benchmark.policy
        text = "\n".join([policy.text, *(item.text for item in policy.documents.values())])
        cause.verified &= is_quote(answer.policy_quote, Text(text))
    cause.unearned = answer.verdict
    return cause


def _against_the_record(exhibit: Exhibit, answer: Achievement, achieved: bool) -> Cause | None:
    if achieved != exhibit.trial.passed:
        return _cause(exhibit, answer, "grader")
    return None if achieved else _cause(exhibit, answer, "task" if answer.cause == "task" else "agent")
