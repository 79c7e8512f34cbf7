"""Replay every task, learn which tools write, and probe the grader."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import track

from auditor.benchmark import Action, Citation, Finding, Weight
from auditor.benchmark.values import count, listing
from auditor.checks.case import Case, Context
from auditor.replay import probes
from auditor.replay.findings import REPLAY_FAILS, RULE_MISMATCH, VERSION_MISMATCH, failures, rule_mismatches
from auditor.replay.process import Lost
from auditor.replay.session import Replay, Session, described

CHECKS = (
    REPLAY_FAILS,
    probes.ORDER_SENSITIVE,
    probes.UNNEEDED_WRITE,
    probes.FREE_TEXT_STATE,
    probes.UNREPEATABLE_STATE,
    RULE_MISMATCH,
    VERSION_MISMATCH,
)
_ENOUGH_CALLS = 3


@dataclass
class Replayed:
    findings: dict[Case | None, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    lost: dict[Case, str] = field(default_factory=dict)
    """The tasks that could not be replayed or probed, and why."""


@dataclass
class _Tools:
    session: Session
    replays: dict[Case, Replay] = field(default_factory=dict)
    lost: dict[Case, str] = field(default_factory=dict)


@contextmanager
def on_tools(cases: Sequence[Case], python: str | Path, seconds: float) -> Iterator[list[Case]]:
    """The same tasks as new cases, in a context that has the tools open and knows which of them write."""
    given, console = cases[0].context, Console(stderr=True)
    context = Context(given.benchmark, given.rules, given.gather.index)
    twins = dict(zip(given.cases, context.cases, strict=True))
    cases = [twins.get(case) or Case(case.task, context) for case in cases]
    readable = [case for case in cases if not case.task.malformed]
    with Session(python, context.benchmark, seconds) as session:
        tools = context.toolbox = _Tools(session)
        for case in track(readable, "Replaying", console=console, transient=True, disable=not console.is_terminal):
            try:
                tools.replays[case] = session.run(case.task, case.task.criteria.actions)
            except Lost as error:
                tools.lost[case] = str(error)
        context.learn_writes(_writing_tools(tools.replays))
        for case, replay in tools.replays.items():
            actions = case.task.criteria.actions
            if all(call in actions and not context.usage.may_write(call) for call in _missing(case, replay)):
                case.changes = tuple(map(described, replay.state))
        try:
            yield cases
        finally:
            context.toolbox = None


def _missing(case: Case, replay: Replay) -> list[Action]:
    calls = (*case.task.initial.calls, *case.task.criteria.actions, *case.task.criteria.assertions)
    outcomes = (*replay.setup, *replay.steps, *replay.assertions)
    return [call for call, outcome in zip(calls, outcomes, strict=True) if outcome.missing]


def replay_cases(cases: Sequence[Case]) -> Replayed:
    """What the tools show about cases that `on_tools` gave."""
    tools: _Tools = cases[0].context.toolbox
    session, replays, result = tools.session, tools.replays, Replayed(lost=dict(tools.lost))
    console = Console(stderr=True)
    lacking: dict[str, list[str]] = defaultdict(list)
    for case in track(list(replays), "Probing", console=console, transient=True, disable=not console.is_terminal):
        replay, task = replays[case], case.task
        missing = _missing(case, replay)
        for name in dict.fromkeys(call.name for call in missing):
            lacking[name].append(task.id)
        if case.changes is None:
            result.lost[case] = f"{session.tools} lacks {missing[0].name}"
            continue
        result.findings[case] += [*failures(case, replay), *rule_mismatches(case, replay)]
        try:
            if not any(outcome.error for outcome in replay.setup):
                result.findings[case] += probes.Prober(session, case, replay)
        except Lost as error:
            result.lost[case] = f"in a probe: {error}"
        case.release()
    result.findings[None] += (_lacks(session.tools, name, tasks) for name, tasks in sorted(lacking.items()))
    return result


def _writing_tools(replays: dict[Case, Replay]) -> dict[str, bool]:
    """A tool writes if it ever changed anything. It takes several different calls to show that it does not."""
    quiet: dict[str, set[str]] = defaultdict(set)
    writes: Counter[str] = Counter()
    for case, replay in replays.items():
        for action, step in zip(case.task.criteria.actions, replay.steps, strict=True):
            # τ logs a wrapped lookup in the database. Its arguments still change nothing.
            if action.wrapper and not case.context.usage.writes(action) and len({c[0][0] for c in step.changes}) < 2:
                continue
            if step.changes:
                writes[action.name] += 1
            elif not (step.error or step.missing):
                quiet[action.name].add(action.key)
    return {name: False for name, calls in quiet.items() if len(calls) >= _ENOUGH_CALLS} | dict.fromkeys(writes, True)


def _lacks(tools: str, name: str, tasks: list[str]) -> Finding:
    return VERSION_MISMATCH.finding(
        Weight.MINOR,
        "none",
        f"{tools} has no {name}, called in {count(len(tasks), 'task')}. That is another version, not a defect.",
        advice="Replay with the version of the tools that the tasks were written for.",
        subject=name,
        evidence=[Citation(source="replay", at=name, text=f"tasks {listing(tasks)}")],
        tasks=tasks,
    )
