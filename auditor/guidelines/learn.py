"""Learn guidelines in three rounds: lessons from each task, merging, and a check against the policy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import count, digest
from auditor.checks.case import Case
from auditor.errors import AuditError
from auditor.guidelines.exhibits import policy_prefix, task_with_conversations
from auditor.guidelines.leaks import leak
from auditor.guidelines.model import Guideline, Guidelines, Lesson
from auditor.judges.quotes import is_quote
from auditor.llm.client import Client
from auditor.llm.request import Answer, Failure, Request, Schema, block, prompt_file, prose, several
from auditor.reading.exhibits import exhibits
from auditor.runs.findings import Attempt, attempts_at
from auditor.runs.model import Run

SHOWN = 3
_MERGED_AT_ONCE = 200
_REVIEWED_AT_ONCE = 30


class DrawnLesson(Schema):
    conversation: int
    turn: int
    quote: str = prose("A few words of that turn, copied exactly.", 200)
    lesson: str = prose("One short, general instruction.", 300)


class Lessons(Schema):
    analysis: str = prose("What decided the reward in each conversation.", 900)
    lessons: list[DrawnLesson] = several("One to three.", 3)


class Group(Schema):
    members: list[int]
    instruction: str = prose("What the members share.", 300)


class Groups(Schema):
    groups: list[Group]


class Review(Schema):
    number: int
    reasoning: str = prose("One sentence.", 300)
    contradicts_policy: bool
    policy_quote: str = prose("The words that it contradicts, copied exactly, or nothing.", 400)
    gives_away_a_task: bool


class Reviews(Schema):
    reviews: list[Review]


@dataclass(frozen=True)
class Learned:
    guidelines: Guidelines | None
    incomplete: list[str]


class _Unfinished(Exception):
    """A round has requests with no answer, and the next round depends on them."""


class _Learner:
    def __init__(self, cases: Sequence[Case], client: Client, model: str) -> None:
        self._cases = {case.task.fingerprint: case for case in cases}
        self._first = cases[0]
        self._client, self._model = client, model
        self.incomplete: list[str] = []
        self.studied: list[str] = []

    def _ask(self, prefix: str, prompts: Sequence[str], schema: type[Answer]) -> list[Answer | None]:
        """None for a request that failed for good, which costs only its own part."""
        answers = self._client.ask([Request(self._model, prefix, prompt, schema) for prompt in prompts])
        failures = [answer for answer in answers if isinstance(answer, Failure)]
        reasons = Counter(failure.reason for failure in failures)
        self.incomplete += (f"{schema.__name__.lower()}, {count(n, 'request')}: {why}" for why, n in reasons.items())
        if any(failure.pending for failure in failures) or (schema is Lessons and len(failures) == len(answers)):
            raise _Unfinished
        return [None if isinstance(answer, Failure) else answer for answer in answers]

    def lessons(self, runs: Sequence[Run]) -> list[Guideline]:
        shown = exhibits({case: _contrast(attempts_at(case, runs)) for _, case in sorted(self._cases.items())})
        if not shown:
            raise AuditError("The runs hold no conversation on these tasks. Rewards alone teach nothing.")
        prompts = [task_with_conversations(case, group) for case, group in shown.items()]
        answers = self._ask(policy_prefix("lessons", self._first), prompts, Lessons)
        found = []
        for (case, group), answer in zip(shown.items(), answers, strict=True):
            self.studied.append(case.task.fingerprint)
            for drawn in answer.lessons if answer else ():
                exhibit = group[drawn.conversation - 1] if 1 <= drawn.conversation <= len(group) else group[0]
                turn = exhibit.turn_with(drawn.quote, drawn.turn)
                lesson = Lesson(
                    text=squeezed(drawn.lesson),
                    task=case.task.id,
                    fingerprint=case.task.fingerprint,
                    run=exhibit.run.name,
                    trial=exhibit.trial.number,
                    turn=turn or drawn.turn,
                    quote=drawn.quote,
                    verified=turn is not None,
                )
                found += [self._guideline(lesson.text, [lesson])] if lesson.text else []
        return found

    def _guideline(self, text: str, lessons: list[Lesson]) -> Guideline:
        guideline = Guideline(id=f"g-{digest(text, 6)}", text=text, lessons=lessons)
        if reason := leak(text, [self._cases[lesson.fingerprint] for lesson in lessons]):
            return _held(guideline, "task-specific", reason)
        return (
            guideline if guideline.support else _held(guideline, "unverified", "its quote is not in the conversation")
        )

    def merged(self, guidelines: list[Guideline]) -> list[Guideline]:
        """Merges in chunks, again and again, until one chunk has held them all or nothing more merges."""
        while len(guidelines) > 1:
            chunks = _chunks(sorted(guidelines, key=lambda guideline: guideline.text), _MERGED_AT_ONCE)
            prompts = [_numbered("lessons", chunk) for chunk in chunks]
            answers = self._ask(prompt_file("auditor.guidelines", "merge"), prompts, Groups)
            fewer = [g for chunk, answer in zip(chunks, answers, strict=True) for g in self._grouped(chunk, answer)]
            done, guidelines = len(chunks) == 1 or len(fewer) == len(guidelines), fewer
            if done:
                break
        return guidelines

    def _grouped(self, chunk: list[Guideline], answer: Groups | None) -> list[Guideline]:
        """The model names the members and code moves them, so none is lost or counted twice."""
        free = dict(enumerate(chunk, 1))
        groups = []
        for group in answer.groups if answer else ():
            if members := [free.pop(number) for number in group.members if number in free]:
                text = squeezed(group.instruction) or members[0].text
                groups.append(self._guideline(text, [lesson for member in members for lesson in member.lessons]))
        return [*groups, *free.values()]

    def reviewed(self, guidelines: list[Guideline]) -> list[Guideline]:
        chunks = _chunks(guidelines, _REVIEWED_AT_ONCE)
        prompts = [_numbered("guidelines", chunk) for chunk in chunks]
        answers = self._ask(policy_prefix("review", self._first), prompts, Reviews)
        result: list[Guideline] = []
        for chunk, answer in zip(chunks, answers, strict=True):
            reviews = {review.number: review for review in answer.reviews} if answer else {}
            result += (self._after(guideline, reviews.get(n)) for n, guideline in enumerate(chunk, 1))
        return result

    def _after(self, guideline: Guideline, review: Review | None) -> Guideline:
        if review is None:
            return _held(guideline, "unverified", "it was not checked against the policy")
        if review.contradicts_policy and is_quote(review.policy_quote, self._first.context.gather.policy):
            held = _held(guideline, "contradicts-policy", review.reasoning)
            return held.model_copy(update={"policy_quote": review.policy_quote})
        if review.contradicts_policy:
            return _held(guideline, "unverified", f"said to contradict words that the policy lacks: {review.reasoning}")
        return _held(guideline, "task-specific", review.reasoning) if review.gives_away_a_task else guideline


def learn_guidelines(cases: Sequence[Case], runs: Sequence[Run], client: Client, model: str) -> Learned:
    learner = _Learner([case for case in cases if not case.task.malformed] or cases, client, model)
    try:
        found = learner.lessons(runs)
        for step in (learner.merged, learner.reviewed):
            found = step([g for g in found if not g.held_back]) + [g for g in found if g.held_back]
    except _Unfinished:
        return Learned(None, learner.incomplete)
    distinct: dict[str, Guideline] = {}
    # Where equal texts were judged differently, the objection stands.
    for guideline in sorted(found, key=lambda guideline: guideline.held_back in (None, "unverified")):
        if (first := distinct.setdefault(guideline.id, guideline)) is not guideline:
            first.lessons += guideline.lessons
    ranked = sorted(distinct.values(), key=lambda guideline: (-guideline.support, guideline.text))
    source = cases[0].context.benchmark.name
    return Learned(
        Guidelines(source=source, judge=model, learned_from=learner.studied, guidelines=ranked), learner.incomplete
    )


def _contrast(attempts: Sequence[Attempt]) -> list[Attempt]:
    """The strongest agent's success beside the strongest agents' failures, where there are both."""
    recorded = sorted((attempt for attempt in attempts if attempt[1].turns), key=lambda attempt: attempt[1].crashed)
    passes, failures = ([attempt for attempt in recorded if attempt[1].passed is side] for side in (True, False))
    return (passes[:1] + failures)[:SHOWN]


def _held(guideline: Guideline, kind: str, reason: str) -> Guideline:
    return guideline.model_copy(update={"status": "held-back", "held_back": kind, "reason": reason})


def _chunks(guidelines: list[Guideline], size: int) -> list[list[Guideline]]:
    return [guidelines[start : start + size] for start in range(0, len(guidelines), size)]


def _numbered(tag: str, guidelines: Sequence[Guideline]) -> str:
    return block(tag, "\n".join(f"{n}. {guideline.text}" for n, guideline in enumerate(guidelines, 1)))
