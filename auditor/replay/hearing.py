"""Open the tools, learn from them which ones write, grade each expected attempt, and probe the grader."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console
from rich.progress import track

from auditor.benchmark import Action, Citation, Finding, Task, Weight
from auditor.benchmark.environment import CannotStart, Lost, Rehearsal, Toolbox, described
from auditor.benchmark.values import count, listing
from auditor.checks.case import Case, Check, Context
from auditor.evidence.usage import Usage
from auditor.replay import expected, right_attempts, turns, unstated, wrong_attempts
from auditor.replay.rule_mismatch import RULE_MISMATCH, rule_mismatches
from auditor.replay.session import Session

VERSION_MISMATCH = Check("version-mismatch", "The installed tools lack one that the tasks call", witness="replay")
CHECKS = (
    expected.REPLAY_FAILS,
    expected.UNREPEATABLE_STATE,
    right_attempts.ORDER_SENSITIVE,
    right_attempts.FREE_TEXT_STATE,
    unstated.UNASKED_OPTION,
    unstated.HIDDEN_LABEL,
    wrong_attempts.UNNEEDED_WRITE,
    turns.UNGRADED_TURN,
    RULE_MISMATCH,
    VERSION_MISMATCH,
)
_ENOUGH_CALLS = 3


@dataclass
class Replayed:
    findings: dict[Case | None, list[Finding]] = field(default_factory=lambda: defaultdict(list))
    lost: dict[Case, str] = field(default_factory=dict)
    """The tasks that could not be replayed or probed, and why."""


def _tracked(cases: Sequence[Case], label: str) -> Iterable[Case]:
    console = Console(stderr=True)
    return track(cases, label, console=console, transient=True, disable=not console.is_terminal)


def _rehearsals(cases: Iterable[Case], toolbox: Toolbox) -> dict[Case, Rehearsal]:
    """Of the tasks that have one. The toolbox remembers why the others do not."""
    found = {}
    for case in cases:
        with suppress(CannotStart, Lost):
            found[case] = toolbox.rehearsal(case.task)
    return found


@contextmanager
def on_tools(cases: Sequence[Case], python: str | Path, seconds: float) -> Iterator[list[Case]]:
    """The same tasks as new cases, in a context that has the tools open and knows which of them write."""
    given = cases[0].context
    with Session(python, given.benchmark, seconds) as session:
        rehearsals = _rehearsals(_tracked([case for case in cases if not case.task.malformed], "Replaying"), session)
        context = Context(given.benchmark, given.rules, given.gather.index, toolbox=session)
        context.learn_writes(_writing_tools(rehearsals, session))
        twins = dict(zip(given.cases, context.cases, strict=True))
        twins = {case: twins.get(case) or Case(case.task, context) for case in cases}
        for case, rehearsal in rehearsals.items():
            if session.is_own or not _is_needed(_missing(case.task, rehearsal), case.task, context.usage):
                twins[case].changes = tuple(map(described, rehearsal.state.changes))
        try:
            yield list(twins.values())
        finally:
            context.toolbox = None


def _writing_tools(rehearsals: Mapping[Case, Rehearsal], toolbox: Toolbox) -> dict[str, bool]:
    """A tool writes if it ever changed anything. Else its mark decides, or several calls that change nothing."""
    tools = {**toolbox.user_tools, **toolbox.tools}
    marks = {name: tool.writes for name, tool in tools.items() if tool.writes is not None}
    quiet: dict[str, set[str]] = defaultdict(set)
    writing = set()
    for case, rehearsal in rehearsals.items():
        usage = case.context.usage
        for action, reply in zip(case.task.criteria.actions, rehearsal.replies, strict=True):
            # A benchmark may log a lookup in one table of its database. The arguments still change nothing.
            is_lookup = not marks.get(action.name, usage.effect(action) is not False or not usage.is_logged(action))
            if is_lookup and len({place[0] for place, _, _ in reply.changes}) < 2:
                continue
            if reply.changes:
                writing.add(action.name)
            elif not (reply.error or reply.missing):
                quiet[action.name].add(action.key)
    idle = {name: False for name, calls in quiet.items() if len(calls) >= _ENOUGH_CALLS}
    return idle | marks | dict.fromkeys(writing, True)


def _missing(task: Task, rehearsal: Rehearsal) -> list[Action]:
    calls = (*task.criteria.actions, *task.criteria.assertions)
    return [
        call for call, reply in zip(calls, (*rehearsal.replies, *rehearsal.assertions), strict=True) if reply.missing
    ]


def _is_needed(missing: Sequence[Action], task: Task, usage: Usage) -> bool:
    """Whether any is more than a lookup, so that the end state cannot be known without it."""
    return any(call not in task.criteria.actions or usage.may_write(call) for call in missing)


def replay_cases(cases: Sequence[Case]) -> Replayed:
    """What the tools show about cases that `on_tools` gave."""
    toolbox, result = cases[0].context.toolbox, Replayed()
    assert toolbox is not None
    extra_writes = wrong_attempts.ExtraWrites(_rehearsals(cases, toolbox))
    lacking: dict[str, list[str]] = defaultdict(list)
    too_early: dict[Case, Finding] = {}
    for case in _tracked(cases, "Probing"):
        stage, missing = "", []
        try:
            rehearsal = toolbox.rehearsal(case.task)
            missing = [] if toolbox.is_own else _missing(case.task, rehearsal)
            if case.changes is None:
                raise Lost(f"{toolbox.name} lacks {missing[0].name}")
            if case.task.is_graded_by_turn:
                result.findings[case] += turns.findings(case, rehearsal)
                too_early |= {case: found} if (found := turns.too_early(case)) else {}
            else:
                result.findings[case] += [*expected.failures(case, toolbox), *rule_mismatches(case, rehearsal)]
                stage = "in a probe: "
                result.findings[case] += _probes(case, rehearsal, extra_writes)
        except CannotStart as failure:
            if excuse := _excuse(case, failure, toolbox):
                result.lost[case] = excuse
                missing = [failure.call] if failure.call and failure.missing else []
            else:
                result.findings[case].append(expected.cannot_start(case, failure))
        except Lost as error:
            result.lost[case] = f"{stage}{error}"
        for name in dict.fromkeys(call.name for call in missing):
            lacking[name].append(case.task.id)
        case.release()
    for about, finding in (*extra_writes.findings(), *turns.told(too_early)):
        result.findings[about].append(finding)
    result.findings[None] += (_lacks(toolbox.name, name, tasks) for name, tasks in sorted(lacking.items()))
    return result


def _probes(case: Case, rehearsal: Rehearsal, extra_writes: wrong_attempts.ExtraWrites) -> Iterator[Finding]:
    idle = list(wrong_attempts.inaction(case))
    yield from idle
    # Each probe is compared with the expected attempt, which must first pass its own grader.
    if case.trials.positions is None:
        return
    for call, reply in zip(case.evidence.calls, rehearsal.replies, strict=False):
        if reply.error or reply.missing:
            continue
        if call.writes:
            yield from () if idle else wrong_attempts.dropped(case, call, rehearsal)
            yield from right_attempts.reordered(case, call)
            yield from right_attempts.reworded(case, call)
            yield from right_attempts.with_text_added(case, call)
            yield from unstated.unasked_options(case, call)
        else:
            yield from unstated.hidden_labels(case, call, rehearsal)
    if not idle:
        extra_writes.probe(case)


def _excuse(case: Case, failure: CannotStart, toolbox: Toolbox) -> str | None:
    """Why a task that cannot start here may still be sound."""
    if failure.call is None and not case.context.benchmark.database:
        return f"there is no database for {toolbox.name} to load"
    if toolbox.is_own:
        return None
    if failure.call is None:
        return f"{toolbox.name}, perhaps of another version, cannot load the database: {failure}"
    return f"{toolbox.name} lacks {failure.call.name}" if failure.missing else None


def _lacks(tools: str, name: str, tasks: list[str]) -> Finding:
    return VERSION_MISMATCH.finding(
        Weight.MINOR,
        "none",
        f"{tools} has no {name}, called in {count(len(tasks), 'task')}. These tools did not come with the tasks, "
        "so that may be another version and no defect.",
        advice="Replay with the version of the tools that the tasks were written for.",
        subject=name,
        evidence=[Citation(source="replay", at=name, text=f"tasks {listing(tasks)}")],
        tasks=tasks,
    )
