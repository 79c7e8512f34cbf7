"""Gather the evidence for each task of a benchmark."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from auditor.benchmark import Action, Benchmark, Task
from auditor.benchmark.values import field_of, leaves
from auditor.evidence.identity import identify, records_mentioned
from auditor.evidence.index import Index
from auditor.evidence.model import Call, Evidence
from auditor.evidence.origins import traced_arguments
from auditor.evidence.records import Record
from auditor.evidence.sight import Sight
from auditor.evidence.text import Text
from auditor.evidence.usage import Usage

_text = lru_cache(maxsize=256)(Text)


def _strings(data: object) -> list[str]:
    return [str(value) for _, value in leaves(data) if value]


def _identified(index: Index, scenario: Text, acted_on: frozenset[str]) -> tuple[list[Record], Record | None]:
    mentioned = records_mentioned(index, scenario)
    return mentioned, identify(index, scenario, mentioned, acted_on)


def _named(index: Index, action: Action, user: frozenset[str] = frozenset()) -> tuple[Record, ...]:
    values = leaves(action.arguments)
    return tuple(record for path, value in values for record in index.resolve_for(user, field_of(path), value))


def _for_user(index: Index, call: Call, user: Record) -> Call:
    """Where several records have one id, the call means the user's."""
    if len({record.id for record in call.records}) == len(call.records):
        return call
    return replace(call, records=_named(index, call.action, frozenset([user.id])))


class Gatherer:
    """Holds what all tasks share: the index, the policy's text and how the set uses its tools."""

    def __init__(
        self,
        benchmark: Benchmark,
        writes: Mapping[str, bool],
        index: Index | None = None,
        replies: Callable[[Task], Sequence[Text]] = lambda _: (),
    ) -> None:
        self._replies = replies
        self.benchmark = benchmark
        self.index = index or Index(benchmark.database)
        self.usage = Usage(benchmark, self.index, writes)
        self.policy = Text(benchmark.policy.text)
        self.library = Text("\n".join(f"{d.section}\n{d.text}" for d in benchmark.policy.documents.values()))
        self._users_side = _strings(benchmark.user_database)
        # A generated set gives thousands of tasks a few scenarios.
        self._identify = lru_cache(maxsize=64)(_identified)

    def policy_for(self, task: Task) -> Text:
        """The policy, with the documents that the task requires."""
        known = self.benchmark.policy.documents
        documents = [f"{known[name].section}\n{known[name].text}" for name in task.documents if name in known]
        return _text("\n".join([self.policy.raw, *documents])) if documents else self.policy

    def __call__(self, task: Task) -> Evidence:
        index = self.index.changed(task.initial.data)
        scenario = _text(task.scenario.text)
        criteria = task.criteria
        calls = [
            Call(action, f"action {n + 1}", n, self.usage.writes(action), _named(index, action))
            for n, action in enumerate(criteria.actions)
        ]
        calls += [
            Call(assertion, f"assertion {n + 1}", len(calls) + n, False, _named(index, assertion))
            for n, assertion in enumerate(criteria.assertions)
        ]
        acted_on = Counter(
            owner
            for call in [call for call in calls if call.writes] or calls
            for record in call.records
            for owner in sorted(index.owners(record))
        )
        mentioned, stated = self._identify(index, scenario, frozenset(acted_on))
        user = stated or (index.customer(acted_on.most_common(1)[0][0]) if acted_on else None)
        if user:
            calls = [_for_user(index, call, user) for call in calls]
        evidence = Evidence(index, scenario, self._setup(task), user, stated is not None, mentioned, calls)
        evidence.replies = partial(self._replies, task)
        sight = Sight(evidence, self.usage, self.policy_for(task), self.library, bool(task.initial.calls))
        evidence.arguments += traced_arguments(sight)
        return evidence

    def _setup(self, task: Task) -> Text:
        initial = task.initial
        parts = [initial.user_data, *initial.history, *(call.arguments for call in initial.calls)]
        return _text("\n".join([*self._users_side, *_strings(parts)]))
