"""What runs show about a task, with no model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.benchmark import Action, Citation, Finding, Weight
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import brief, count, listing, normal
from auditor.checks.case import Case, Check
from auditor.evidence.text import clip
from auditor.runs.model import Run, Trial
from auditor.runs.scripted import fault_of

Attempt = tuple[Run, Trial]

ALWAYS_FAILS = Check("always-fails", "Agents that pass other tasks fail this one every time", witness="runs")
AGENTS_AGREE = Check("agents-agree", "Failing agents reach the same other end state", witness="runs")
FALSE_PASS = Check("false-pass", "A rewarded conversation made writes that break a rule", witness="runs")

_UNLIKELY, _NOTABLE = 0.05, 0.3
_SEVERAL = 3


def attempts_at(case: Case, runs: Sequence[Run]) -> list[Attempt]:
    """A task's trials, the strongest agent's first."""
    ranked = sorted(runs, key=lambda run: (-run.strength, run.name))
    return [(run, trial) for run in ranked for trial in run.by_task.get(case.task.id, ())]


def cite_trials(attempts: Sequence[Attempt], what: str) -> Citation:
    trials = Counter(run.name for run, _ in attempts)
    names = [name if times == 1 else f"{name} ×{times}" for name, times in trials.items()]
    return Citation(source="run", at=what, text=listing(names, 12))


def chance_of_failing(attempts: Sequence[Attempt]) -> float:
    """The chance that all these trials fail on an ordinary task, by each agent's record on the others."""
    trials = Counter(run.name for run, _ in attempts)
    chance = 1.0
    for run in {run.name: run for run, _ in attempts}.values():
        rates = run.pass_rates | {attempts[0][1].task_id: 0.0}
        # This task counts as failed, which keeps a record of a few tasks from making anything certain.
        elsewhere = sum(rates.values()) / len(rates)
        # One agent repeats its own mistakes, so each further trial of it counts half.
        chance *= (1 - elsewhere) ** ((trials[run.name] + 1) / 2)
    return chance


def always_fails(attempts: Sequence[Attempt]) -> Iterator[Finding]:
    if len(attempts) < 2 or any(trial.passed for _, trial in attempts):
        return
    chance = chance_of_failing(attempts)
    if chance <= _UNLIKELY and len(attempts) >= _SEVERAL:
        weight = min(0.55 + 0.1 * math.log10(_UNLIKELY / max(chance, 1e-9)), 0.8)
    else:
        weight = Weight.WEAK if chance <= _NOTABLE else 0
    agents = count(len({run.name for run, _ in attempts}), "agent")
    yield ALWAYS_FAILS.finding(
        round(weight, 2),
        "fails-correct",
        f"All {len(attempts)} trials by {agents} fail. On an ordinary task they would all fail "
        f"{f'{chance:.1%}' if chance >= 0.001 else 'under 0.1%'} of the time.",
        advice="Read a failed conversation. If the agent was right, mend the task; if not, it is only hard.",
        subject="",
        evidence=[cite_trials(attempts, "failed")],
    )


def end_state(case: Case, calls: Sequence[Action]) -> tuple[Action, ...]:
    """The writes among `calls`. Two lists with the same writes are taken to reach the same state."""
    return tuple(call for call in calls if case.context.usage.writes(call))


def state_key(writes: Sequence[Action]) -> tuple[str, ...]:
    return tuple(sorted(write.key for write in writes))


def broken_rules(case: Case, calls: Sequence[Action]) -> list[str]:
    """What the pack says is wrong with the writes among `calls`."""
    steps = case.walk(end_state(case, calls))
    return list(dict.fromkeys(r.message for step in steps for r in step.broken if r.rule.severity == "error"))


def difference(expected: Sequence[Action], made: Sequence[Action]) -> list[str]:
    """How the writes that were made differ from the expected ones, in words."""
    extra, missing = list(made), []
    for action in expected:
        if same := next((other for other in extra if other.key == action.key), None):
            extra.remove(same)
        else:
            missing.append(action)
    lines = []
    for action in missing:
        alike = [(other, _changed(action, other)) for other in extra if other.name == action.name]
        if not alike:
            lines.append(f"no {clip(str(action), 300)}")
            continue
        other, names = min(alike, key=lambda pair: len(pair[1]))
        extra.remove(other)
        changes = (f"{n} = {brief(other.arguments.get(n))}, not {brief(action.arguments.get(n))}" for n in names)
        lines.append(clip(f"{action.name} with {'; '.join(changes)}", 500))
    return lines + [f"also {clip(str(action), 300)}" for action in extra]


def _changed(first: Action, second: Action) -> list[str]:
    names = first.arguments | second.arguments
    return [name for name in names if normal(first.arguments.get(name)) != normal(second.arguments.get(name))]


@dataclass(frozen=True)
class Camp:
    """Failed trials that made the same writes or, where the user is scripted, in which the grader finds one fault."""

    attempts: list[Attempt]
    writes: tuple[Action, ...]
    difference: list[str]


def camps(case: Case, attempts: Sequence[Attempt]) -> list[Camp]:
    """The largest first."""
    failed = [(run, trial) for run, trial in attempts if not (trial.passed or trial.crashed or trial.calls is None)]
    found = _by_fault(case, failed) if case.task.turns else _by_writes(case, failed)
    return sorted(found, key=lambda camp: -len(camp.attempts))


def _by_writes(case: Case, failed: Sequence[Attempt]) -> list[Camp]:
    groups = defaultdict(list)
    for run, trial in failed:
        groups[state_key(end_state(case, trial.calls or ()))].append((run, trial))
    expected = end_state(case, case.task.criteria.actions)
    states = [(group, end_state(case, group[0][1].calls or ())) for group in groups.values()]
    return [Camp(group, writes, difference(expected, writes)) for group, writes in states]


def _by_fault(case: Case, failed: Sequence[Attempt]) -> list[Camp]:
    groups = defaultdict(list)
    for run, trial in failed:
        if fault := fault_of(case, trial):
            groups[fault].append((run, trial))
    return [Camp(group, (), [fault]) for fault, group in groups.items()]


def agents_agree(case: Case, attempts: Sequence[Attempt], found: Sequence[Camp]) -> Iterator[Finding]:
    if not found:
        return
    camp, size = found[0], len(found[0].attempts)
    recorded = [trial for _, trial in attempts if trial.calls is not None and not trial.crashed]
    agents = len({run.name for run, _ in camp.attempts})
    if size < _SEVERAL - (agents > 1) or 2 * size <= sum(not trial.passed for trial in recorded):
        return
    broken = broken_rules(case, camp.writes)
    if broken or 2 * size < len(recorded) or size < _SEVERAL:
        weight = 0.0
    else:
        # Agents also share their mistakes, so agreement alone never flags a task.
        weight = 0.45 if agents >= _SEVERAL and 3 * size >= 2 * len(recorded) else Weight.WEAK
    if camp.difference:
        alike = "fail in the same way" if case.task.turns else "reach the same other end state"
        message = f"{size} of {len(recorded)} trials {alike}: {clip(camp.difference[0], 200)}."
    else:
        message = f"{size} of {len(recorded)} trials make exactly the expected writes and still fail."
    unmet = [(at, text) for at, text in case.task.criteria.lines() if not at.startswith("action")][:3]
    yield AGENTS_AGREE.finding(
        weight,
        "fails-correct" if weight else "none",
        message + (f" The agents are wrong: {broken[0]}" if broken else ""),
        advice="If the agents are right, this difference is the fix. If they are wrong, the task is only hard.",
        subject="",
        evidence=[
            *(Citation(source="run", at="the agents made", text=line) for line in camp.difference),
            *(Citation(source="outcome", at=at, text=text) for at, text in unmet if not camp.difference),
            cite_trials(camp.attempts, "agreeing"),
        ],
    )


def false_passes(case: Case, attempts: Sequence[Attempt]) -> Iterator[Finding]:
    offences: dict[str, tuple[list[Citation], str, list[Attempt]]] = {}
    for run, trial in attempts:
        steps = case.walk(end_state(case, trial.calls)) if trial.passed and trial.calls else ()
        # The call went through, so a rule that the tool enforces cannot truly have been broken.
        broken = [(s, r) for s in steps for r in s.broken if r.rule.severity == "error" and not r.rule.enforced]
        for rule_id, (step, ruling) in {ruling.rule.id: (step, ruling) for step, ruling in broken}.items():
            evidence = [
                Citation(source="run", at=f"{run.name}, trial {trial.number}", text=clip(str(step.action), 400)),
                Citation(source="policy", at=rule_id, text=squeezed(ruling.rule.quote)),
                *ruling.evidence,
            ]
            offences.setdefault(rule_id, (evidence, ruling.message, []))[2].append((run, trial))
    for rule_id, (evidence, message, guilty) in offences.items():
        yield FALSE_PASS.finding(
            Weight.WEAK,
            "passes-wrong",
            f"{count(len(guilty), 'rewarded trial')} broke the policy: {message}",
            advice="Make the expected outcome follow the policy, or grade the calls as well as the end state.",
            subject=rule_id,
            evidence=[*evidence, cite_trials(guilty, "rewarded")],
        )
