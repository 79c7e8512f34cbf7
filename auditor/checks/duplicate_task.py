import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import chain, islice

from auditor.benchmark import Attempt, Citation, Finding, Task, Weight
from auditor.benchmark.values import count
from auditor.checks.case import Case, Check, Context
from auditor.evidence.text import Text, clip

# The share of their words that near-copies have in common.
_NEAR = 0.8
# A test task is compared only with a few training tasks for each of its rarest words, so the work stays linear.
_RAREST = 4
_MOST_CANDIDATES = 12
_MOST_NAMED = 20


def inspect(context: Context) -> Iterator[tuple[Case, Finding]]:
    readable = [case for case in context.cases if case.task.has_outcome]
    for case, group in _groups(context.cases, lambda task: task.id):
        finding = CHECK.finding(
            Weight.FIRM,
            "fails-correct",
            f"{count(len(group), 'task')} have this id, so their results and splits are mixed up.",
            advice="Give each task an id of its own.",
            subject="id",
            evidence=[Citation(source="task", at="id", text=case.task.id)],
        )
        yield case, finding
    for case, group in _groups(readable, _content):
        others = [other.task.id for other in islice(group, _MOST_NAMED) if other is not case]
        message = "Another task has the same scenario and outcome, so it counts twice."
        yield case, _copy(case, Weight.MINOR, message, "copy", others)
    for case, group in _groups([case for case in readable if case.task.initial.functions], _question):
        yield from ((case, finding) for finding in islice(_rival_answers(case, group), 1))
    for case, twins in _near_copies(readable):
        message = "This test task is a near-copy of a training task, so training gives its answer away."
        yield case, _copy(case, Weight.MINOR, message, "near-copy", [twin.task.id for twin in twins])


def _content(task: Task) -> Hashable:
    return " ".join(task.scenario.text.lower().split()), task.initial.key, task.criteria.key


def _question(task: Task) -> Hashable:
    return " ".join(task.scenario.text.split()), task.initial.key


def _rival_answers(case: Case, group: list[Case]) -> Iterator[Finding]:
    """Where the question holds all that the agent sees, what is right in one copy of it is right in the others."""
    for other in islice(group, _MOST_NAMED):
        answer = Attempt.expected(other.task)
        if other.trials.of(answer).passes and (tried := case.trials.of(answer)).grade.failed:
            finding = CHECK.finding(
                Weight.FIRM,
                "fails-correct",
                "Another task has the same question and functions, and its answer fails here.",
                advice="Accept the same values in both, or remove one.",
                subject="other answer",
                evidence=[tried.citation("the other task's answer")],
                tasks=[other.task.id],
            )
            yield tried.confirm(finding)


def _groups(cases: list[Case], key: Callable[[Task], Hashable]) -> Iterator[tuple[Case, list[Case]]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case.task)].append(case)
    return ((case, group) for group in groups.values() if len(group) > 1 for case in group)


def _near_copies(cases: list[Case]) -> Iterator[tuple[Case, list[Case]]]:
    """Test tasks with a training task's words and writes. Only tasks that share a rare word are compared."""
    train = [case for case in cases if "train" in case.task.splits and "test" not in case.task.splits]
    test = [case for case in cases if "test" in case.task.splits]
    if not (train and test):
        return
    # A set of words for every task would outweigh the tasks.
    words = {case: tuple(map(sys.intern, set(Text(case.task.scenario.text).words))) for case in train + test}
    frequency = Counter(chain.from_iterable(words[case] for case in train))
    rarity = {word: rank for rank, word in enumerate(sorted(frequency, key=lambda word: (frequency[word], word)))}

    def keys(case: Case) -> list[Hashable]:
        usage = case.context.usage
        writes = frozenset(action.key for action in case.task.criteria.actions if usage.writes(action))
        rare = sorted(filter(rarity.__contains__, words[case]), key=rarity.__getitem__)[:_RAREST]
        return [(writes, case.task.initial.key, word) for word in rare]

    buckets = defaultdict(list)
    for case in sorted(train, key=lambda case: case.task.fingerprint):
        for key in keys(case):
            buckets[key].append(case)
    for case in test:
        candidates = dict.fromkeys(other for key in keys(case) for other in buckets.get(key, [])[:_MOST_CANDIDATES])
        own, content = set(words[case]), _content(case.task)
        twins = [other for other in candidates if _are_near(own, words[other]) and content != _content(other.task)]
        if twins:
            yield case, twins


def _are_near(words: set[str], others: tuple[str, ...]) -> bool:
    shared = len(words.intersection(others))
    return shared >= _NEAR * (len(words) + len(others) - shared)


def _copy(case: Case, weight: float, message: str, subject: str, others: list[str]) -> Finding:
    part, text = max(case.task.scenario.parts.items(), key=lambda part: len(part[1]))
    return CHECK.finding(
        weight,
        "none",
        message,
        advice="Remove one of them or make them differ; keep near-copies in one split.",
        subject=subject,
        evidence=[Citation(source="scenario", at=part, text=clip(text))],
        tasks=others,
    )


CHECK = Check("duplicate-task", "Repeated ids, copies, and near-copies across train and test", on_set=inspect)
