"""What a check sees, and the shape of a check."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from auditor.benchmark import Action, Benchmark, Citation, Effect, Finding, Part, Severity, Task, Tool, Weight
from auditor.benchmark.environment import CannotStart, Lost, Toolbox
from auditor.benchmark.values import Steps, brief, dig
from auditor.checks.trials import Trials
from auditor.errors import dotted
from auditor.evidence.gather import Gatherer
from auditor.evidence.index import Index
from auditor.evidence.model import Argument, Call, Evidence
from auditor.evidence.text import Text, clip
from auditor.rules.evaluate import Step, evaluate
from auditor.rules.select import Rulebook


class Context:
    """A benchmark with its index and its rules, shared by all of its cases."""

    def __init__(
        self, benchmark: Benchmark, rules: Rulebook | None, index: Index | None = None, toolbox: Toolbox | None = None
    ) -> None:
        self.benchmark = benchmark
        self.rules = rules
        self.toolbox = toolbox
        """The benchmark's own tools, while they are open."""
        # The tools' own marks outrank the pack.
        marked = {t.name for t in (*benchmark.tools.values(), *benchmark.user_tools.values()) if t.writes is not None}
        self._writes = {n: tool.writes for n, tool in rules.pack.tools.items() if n not in marked} if rules else {}
        self._seen: dict[int, list[Text]] = {}
        self.gather = Gatherer(benchmark, self._writes, index, self._replies)
        self.usage = self.gather.usage

    def learn_writes(self, observed: Mapping[str, bool]) -> None:
        """Take a replay's word on which tools write, over the pack's and the names'."""
        self.gather = Gatherer(self.benchmark, self._writes | dict(observed), self.gather.index, self._replies)
        self.usage = self.gather.usage
        for case in self.cases:
            case.release()

    def _replies(self, task: Task) -> list[Text]:
        """Remembered, since evidence is gathered again after the tools have closed."""
        if self.toolbox is not None and id(task) not in self._seen:
            with suppress(CannotStart, Lost):
                replies = self.toolbox.rehearsal(task).replies
                self._seen[id(task)] = [Text("" if reply.error else reply.text) for reply in replies]
        return self._seen.get(id(task), [])

    @cached_property
    def cases(self) -> list["Case"]:
        return [Case(task, self) for task in self.benchmark.tasks]


@dataclass(eq=False)
class Case:
    """One task with its evidence and what the rules make of its actions."""

    task: Task
    context: Context
    changes: tuple[str, ...] | None = None
    """What the expected actions do to the database, once they have been replayed."""
    _trials: Trials | None = field(default=None, init=False, repr=False)

    @cached_property
    def evidence(self) -> Evidence:
        return self.context.gather(self.task)

    @cached_property
    def steps(self) -> list[Step]:
        return self.walk(self.task.criteria.actions)

    @cached_property
    def amount_sources(self) -> dict[float, str | None]:
        """How each amount that was searched for can be arrived at. A check and the local judge both ask."""
        return {}

    @property
    def trials(self) -> Trials:
        """Tries other attempts on the grader: on the tools too, while they are open and can run this task."""
        toolbox = None if self.changes is None else self.context.toolbox
        if self._trials is None or self._trials.toolbox is not toolbox:
            self._trials = Trials(self.task, toolbox, self.context.usage)
        return self._trials

    @property
    def offered(self) -> Mapping[str, Tool]:
        return self.context.benchmark.offered(self.task)

    def tool(self, action: Action) -> Tool | None:
        """As the benchmark describes it or, failing that, as the open tools do."""
        toolbox = self.context.toolbox
        tool = self.context.benchmark.tool(action, self.task)
        if tool or toolbox is None:
            return tool
        return (action.requestor == "user" and toolbox.user_tools.get(action.name)) or toolbox.tools.get(action.name)

    def parameters(self, action: Action) -> dict[str, dict[str, Any]]:
        """The schema of each argument that the tool takes."""
        tool = self.tool(action)
        return {n: s for n, s in tool.schema.get("properties", {}).items() if isinstance(s, dict)} if tool else {}

    def release(self) -> None:
        """Free the evidence. It is gathered again if it is needed, so a large set need not hold it all."""
        for name in ("evidence", "steps", "amount_sources"):
            vars(self).pop(name, None)

    def walk(self, actions: Sequence[Action]) -> list[Step]:
        """What the rules make of any calls in this task's situation."""
        return self._walk(actions)

    def step_in(self, actions: Sequence[Action], position: int) -> Step:
        """One step of a walk that starts as the expected actions do, without walking those again."""
        return self._walk(actions, self.steps, position + 1)[position]

    def _walk(self, actions: Sequence[Action], known: Sequence[Step] = (), until: int | None = None) -> list[Step]:
        if self.context.rules is None:
            return [Step(action) for action in actions]
        evidence = self.evidence
        user_id = evidence.user.id if evidence.user else None
        return evaluate(self.context.rules, evidence.index.database, actions, evidence.scenario, user_id, known, until)

    def is_graded(self, call: Call, argument: str | int | None = None) -> bool:
        """Whether an agent that makes this call, or passes this argument, otherwise loses the reward."""
        return self._is_graded(call, argument, call.writes)

    def may_be_graded(self, call: Call, argument: str | int | None = None) -> bool:
        return self._is_graded(call, argument, self.context.usage.effect(call.action) is not False)

    def gravest(self, call: Call, argument: str | int | None = None) -> float:
        """The most that a fault in this call can weigh. It is no error if only a guess says that the call counts."""
        writes = self.context.usage.surely_writes(call.action)
        # A wrong write is a wrong outcome under any grading, and a lookup counts under only some.
        if self._is_graded(call, argument, writes) and (writes or not self.task.criteria.is_guessed):
            return Weight.ERROR
        if self.is_graded(call, argument):
            return Weight.FIRM
        return Weight.WEAK if self.may_be_graded(call, argument) else Weight.MINOR

    @property
    def by_grading(self) -> float:
        """The weight of a fault that is one only because of how the task is graded."""
        return Weight.FIRM if self.task.criteria.is_guessed else Weight.ERROR

    def _is_graded(self, call: Call, argument: str | int | None, writes: bool) -> bool:
        criteria, compared = self.task.criteria, call.action.compare_args
        if call.position >= len(self.task.criteria.actions):
            return criteria.grades(Part.ASSERTIONS)
        if criteria.grades(Part.CALLS) and (argument is None or compared is None or argument in compared):
            return True
        return criteria.grades(Part.STATE) and (
            writes or (argument is None and self.context.usage.is_logged(call.action))
        )

    def affects_grade(self, argument: Argument) -> bool:
        return self.is_graded(argument.call, argument.path[0])

    def cite_db(self, path: Steps) -> Citation:
        return Citation(source="db", at=dotted(path), text=clip(brief(dig(self.evidence.index.database, path))))

    def cite_scenario(self, *values: str) -> Citation:
        sentence = self.evidence.scenario.quote(*values)
        part = next((name for name, text in self.task.scenario.parts.items() if sentence in text), "")
        return Citation(source="scenario", at=part, text=sentence)

    def cite_user(self) -> list[Citation]:
        """The sentence that says who the user is."""
        user = self.evidence.user
        if not (user and self.evidence.user_is_stated):
            return []
        emails = (email for _, email in user.details.get("email", ()))
        return [self.cite_scenario(user.id, user.name, *emails, *(r.id for r in self.evidence.mentioned))]


def cite_call(call: Call) -> Citation:
    return Citation(source="outcome", at=call.label, text=clip(str(call.action), 400))


@dataclass(frozen=True)
class Check:
    id: str
    summary: str
    on_task: Callable[[Case], Iterable[Finding]] | None = None
    on_set: Callable[[Context], Iterable[tuple[Case | None, Finding]]] | None = None
    """For what no single task shows. A finding with no case is about the set as a whole."""
    witness: str = "checks"
    reads_english: str = ""
    """What it looks for by English words, as in `a choice left open`. It skips that part itself unless
    `scenario.is_english`, and `not-checked` tells the user so."""

    def finding(
        self,
        weight: float,
        effect: Effect,
        message: str,
        *,
        advice: str,
        subject: str,
        evidence: Iterable[Citation] = (),
        tasks: Iterable[str] = (),
    ) -> Finding:
        """A finding of this check. `Weight.ERROR` makes an error, and no weight a note."""
        severity: Severity = "error" if weight >= Weight.ERROR else "warning" if weight else "note"
        return Finding(
            check=self.id,
            severity=severity,
            effect=effect,
            message=message,
            advice=advice,
            evidence=tuple(dict.fromkeys(evidence)),
            subject=subject,
            weight=weight,
            witness=self.witness,
            tasks=tuple(tasks),
        )
