"""A benchmark and its tasks, whatever format they were read from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from auditor.benchmark.accepted import Accepted, shown
from auditor.benchmark.answer import Answer
from auditor.benchmark.place import Place
from auditor.benchmark.policy import Policy
from auditor.benchmark.reference import Reference
from auditor.benchmark.tool import Code, Tool
from auditor.benchmark.values import Steps, brief, digest

TURN = "@turn"
"""Among the arguments that a model writes for a call, the turn in which it stands. No function has such a name."""


class Part(StrEnum):
    """What a grader can look at. The values are τ's names, which reports and fingerprints store for every format."""

    STATE = "DB"
    CALLS = "ACTION"
    WORDS = "COMMUNICATE"
    STATEMENTS = "NL_ASSERTION"
    ASSERTIONS = "ENV_ASSERTION"
    ANSWER = "FINAL_ANSWER"
    """The final reply, which τ does not grade."""


@dataclass(frozen=True)
class Action:
    """One call: an expected action, a set-up call or an assertion on the environment."""

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    requestor: str = "assistant"
    compare_args: tuple[str, ...] | None = None
    expected: bool = True
    """For an assertion, the result that passes."""
    wrapper: "Action | None" = field(default=None, compare=False)
    """The call as the benchmark wrote it, where that only wraps this one."""
    turn: int | None = field(default=None, compare=False, kw_only=True)
    """Where the user is scripted, the turn that it is made in, counted from 1. None if that is not known."""
    accepted: Accepted | None = field(default=None, kw_only=True)
    """By argument, every value that passes, where the benchmark lists them. `arguments` is then only an example."""

    @cached_property
    def key(self) -> str:
        """Equal for calls that do the same, wherever they stand in the list."""
        if self.accepted is not None:  # as text, since a null or the point in 1.0 counts here
            return f"{self.name}:{digest(json.dumps(self.accepted, sort_keys=True), 12)}"
        return f"{self.name}:{digest([self.requestor, self.arguments, self.expected], 12)}"

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={brief(value)}" for name, value in self.arguments.items())
        if self.accepted is not None:
            arguments = ", ".join(f"{name}={shown(values)}" for name, values in self.accepted.items())
        side = "user: " if self.requestor == "user" else ""
        return f"{side}{'' if self.expected else 'not '}{self.name}({arguments})"


@dataclass(frozen=True)
class Scenario:
    """What the simulated user is told, by part: persona, reason for the call and so on."""

    parts: dict[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.parts.values())


@dataclass(frozen=True)
class Criteria:
    """The expected outcome, and which parts of it are graded."""

    actions: tuple[Action, ...] = ()
    assertions: tuple[Action, ...] = ()
    must_say: tuple[str, ...] = ()
    statements: tuple[str, ...] = ()
    """Assertions in prose, which a model checks against the conversation."""
    basis: frozenset[str] = frozenset({Part.STATE.value, Part.WORDS.value})
    has_target: bool = True
    """False where the task states no end state, not even an unchanged one, so the grader compares none."""
    rule: str = field(default="", kw_only=True)
    """What passes, as a sentence, where the task grades only whether a call is made."""
    answer: Answer | None = field(default=None, kw_only=True)
    is_guessed: bool = field(default=False, compare=False, kw_only=True)
    """True where nothing says how the task is graded, so that `basis` is a guess and can carry no error."""
    unread: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    """Where no outcome was found: the parts of the task's entry that were not read, and may hold it."""

    def grades(self, *parts: Part) -> bool:
        """Whether any of these parts counts towards the reward."""
        return not self.basis.isdisjoint(parts if self.has_target else set(parts) - {Part.STATE})

    @cached_property
    def key(self) -> str:
        calls = [[call.key, call.compare_args] for call in (*self.actions, *self.assertions)]
        answer = [[self.answer.targets, self.answer.scorer, self.answer.options]] if self.answer else []
        return digest([calls, self.must_say, self.statements, sorted(self.basis), *filter(None, [self.rule]), *answer])

    def lines(self) -> list[tuple[str, str]]:
        """Each criterion with the label that findings cite it by."""
        groups: dict[str, tuple[object, ...]] = {
            "action": tuple(f"turn {call.turn}: {call}" if call.turn else call for call in self.actions),
            "assertion": self.assertions,
            "say": self.must_say,
            "statement": self.statements,
            "rule": (self.rule,) if self.rule else (),
        }
        lines = [(f"{kind} {n}", str(one)) for kind, group in groups.items() for n, one in enumerate(group, 1)]
        return lines + (self.answer.lines() if self.answer else [])


@dataclass(frozen=True)
class InitialState:
    """What a task changes before the conversation starts."""

    data: dict[str, Any] = field(default_factory=dict)
    user_data: dict[str, Any] = field(default_factory=dict)
    calls: tuple[Action, ...] = ()
    history: tuple[dict[str, Any], ...] = ()
    functions: tuple[dict[str, Any], ...] = field(default=(), kw_only=True)
    """Descriptions of functions as the file has them, where they are a part of the question."""

    @cached_property
    def key(self) -> str:
        calls = [call.key for call in self.calls]
        return digest([self.data, self.user_data, calls, self.history, *self.functions])


@dataclass(frozen=True)
class Turn:
    """One scripted message of the user, and the calls that are expected before the next."""

    words: str
    calls: tuple[Action, ...] = ()
    new_tools: tuple[str, ...] = field(default=(), kw_only=True)
    """The tools that are held back until this turn. The user then only says that there are more."""


@dataclass(frozen=True)
class Task:
    id: str
    scenario: Scenario = Scenario()
    criteria: Criteria = Criteria()
    initial: InitialState = InitialState()
    splits: tuple[str, ...] = ()
    unknown_fields: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Keys that the grader ignores: by place, the value and a hint at the key that was meant."""
    malformed: str | None = None
    """Why the task could not be read."""
    generated_by: str | None = None
    """The model that wrote it."""
    file: Path | None = None
    position: int = 0
    """Its place among the tasks of its file."""
    documents: tuple[str, ...] = ()
    """The ids of the documents that its authors say it needs."""
    format: str = "tau"
    """The name of the `Format` that read it, and that grades it."""
    turns: tuple[Turn, ...] = ()
    """Empty unless the benchmark scripts the user and grades turn by turn."""
    raw: Any = field(default=None, compare=False, repr=False)
    """Its entry, as the file has it. Do not change it."""
    place: Place | None = field(default=None, compare=False)
    """Where that entry stands."""
    places: Mapping[str, Place] = field(default_factory=dict, compare=False)
    """By label, the places that its reader noted. Ask `Format.locate`, which may work out others."""
    ticket: str = ""
    """All that an agent is told when it works with no user."""
    user_tools: tuple[str, ...] | None = None
    """The tools that the user may call. None allows all of the user's."""
    needed_tools: tuple[str, ...] = ()
    """The tools that its authors say it needs, where they give only names."""
    tools: Mapping[str, Tool] | None = field(default=None, kw_only=True, repr=False)
    """The agent's tools, where they are this task's own and not the benchmark's. Ask `Benchmark.offered`."""
    choices: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """Of a multiple-choice task, by label. The scenario has them too."""
    presented: str | None = field(default=None, compare=False, kw_only=True, repr=False)
    """All that the agent was sent, where a harness makes that from the scenario and has recorded it."""
    reference: Reference | None = field(default=None, kw_only=True, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        """The one meaning of "the same task": its scenario, initial state and criteria."""
        return digest([self.scenario.parts, self.initial.key, self.criteria.key, self.malformed])

    @property
    def has_outcome(self) -> bool:
        """Whether we know what it expects. If not, nothing about its outcome is assessed."""
        return not (self.malformed or self.criteria.unread)

    @property
    def is_graded_by_turn(self) -> bool:
        """Whether its calls are run, and the state and their results compared after each of the user's turns."""
        return bool(self.turns) and self.criteria.grades(Part.STATE)

    def held_back(self, turn: int) -> dict[str, int]:
        """The tools that the agent does not have yet in a turn, counted from 1, with the turn that brings each."""
        return {name: later for later, one in enumerate(self.turns[turn:], turn + 1) for name in one.new_tools}


@dataclass(frozen=True)
class Difference:
    """One place where a second copy of a task disagrees with the one that is graded. None is an absent value."""

    task: str
    path: Steps
    graded: Any
    copied: Any


@dataclass(frozen=True)
class StrayAnswer:
    """An entry in a file of answers whose id no question has."""

    id: str
    line: int
    task: str | None = None
    """The task that it grades all the same, by its position."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    tasks: tuple[Task, ...]
    policy: Policy = field(default_factory=Policy)
    database: dict[str, Any] = field(default_factory=dict)
    user_database: dict[str, Any] = field(default_factory=dict)
    tools: Mapping[str, Tool] = field(default_factory=dict)
    folder: Path | None = None
    copy_differences: tuple[Difference, ...] = ()
    user_tools: Mapping[str, Tool] = field(default_factory=dict, kw_only=True)
    code: Code | None = field(default=None, kw_only=True)
    expects: frozenset[str] = field(default=frozenset(), kw_only=True)
    """Which of `database` and `policy` it should have, by its format or because a file for it is there."""
    unmatched_ids: Mapping[str, tuple[str, ...]] = field(default_factory=dict, kw_only=True)
    """By split, the ids that it lists and no task has."""
    stray_answers: tuple[StrayAnswer, ...] = field(default=(), kw_only=True)
    scorer: str | None = field(default=None, kw_only=True)
    """The score that the user chose, for the tasks and for runs on them, where a file records several."""
    grading: tuple[str, ...] = field(default=(), kw_only=True)
    """How the user said that a plain table is graded."""
    remarks: tuple[str, ...] = field(default=(), kw_only=True)
    """What its reader chose or left out, for the user to know."""
    plugin_faults: Mapping[Any, str] = field(default_factory=dict, kw_only=True)
    """By plug-in, how each format failed that could not say whether this source is its own."""

    def offered(self, task: Task) -> Mapping[str, Tool]:
        """The tools that the agent has in this task. Empty if they are not known, or if the task offers none."""
        return self.tools if task.tools is None else task.tools

    def tool(self, action: Action, task: Task | None = None) -> Tool | None:
        """The tool that a call names. A list of schemas does not say whose they are, so `tools` serves both sides."""
        own = self.user_tools.get(action.name) if action.requestor == "user" else None
        return own or (self.offered(task) if task else self.tools).get(action.name)
