"""Everything that runs, and the guidelines learned from them, say about a set of tasks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from auditor.benchmark import Citation, Finding, Weight
from auditor.benchmark.values import listing
from auditor.checks.case import Case, Check
from auditor.errors import AuditError
from auditor.guidelines.gain import Given, condition, on_tasks
from auditor.guidelines.model import Guidelines
from auditor.llm.client import Client
from auditor.reading.findings import BLAMELESS, FRAGILE, against_the_task, are_the_agents_own, excused
from auditor.reading.read import Reader
from auditor.runs import findings as witness
from auditor.runs.findings import Attempt, attempts_at, cite_trials
from auditor.runs.model import Run
from auditor.runs.notice import notice
from auditor.runs.options import RunOptions
from auditor.runs.read import read_runs
from auditor.runs.shown import keep_conversations
from auditor.runs.summary import Cause, Condition, Instead, TaskRuns

SUSPECT = Check("suspect-task", "It fails consistently, and no guideline would have saved it", witness="runs")
TEACHES = Check("teaches-violation", "What passing it teaches contradicts the policy", witness="runs")
STILL_FAILS = Check("still-fails", "Agents always fail it even with the guidelines", witness="runs")
CHECKS = (
    witness.ALWAYS_FAILS,
    witness.AGENTS_AGREE,
    witness.FALSE_PASS,
    BLAMELESS,
    FRAGILE,
    SUSPECT,
    TEACHES,
    STILL_FAILS,
)

_CONSISTENT = 0.25
"""A task fails consistently if at most this share of its trials, and there are several, pass."""


@dataclass
class Heard:
    runs: list[Run]
    findings: dict[Case | None, list[Finding]] = field(default_factory=dict)
    tasks: dict[Case, TaskRuns] = field(default_factory=dict)
    held_out: list[Condition] = field(default_factory=list)
    incomplete: list[str] = field(default_factory=list)


def hear_runs(
    cases: Sequence[Case],
    options: RunOptions,
    asker: tuple[Client, str] | None,
) -> Heard:
    """`asker` is the model that reads failures, if there is one."""
    guided = bool(options.compact or options.full)
    if not options.runs or (guided and not options.guidelines):
        raise AuditError("--guidelines needs --runs, and --runs-compact and --runs-full need both.")
    if options.guidelines and not (asker or guided):
        raise AuditError("Sorting tasks by --guidelines needs a model: give --judge or --export-requests.")
    benchmark = cases[0].context.benchmark
    guidelines = Guidelines.load(Path(options.guidelines)) if options.guidelines else None
    result = Heard(read_runs(options.runs, benchmark, keep_calls=True, toolbox=cases[0].context.toolbox))
    attempts = {case: attempts_at(case, result.runs) for case in cases}
    for case, group in attempts.items():
        camps = witness.camps(case, group)
        found = [*witness.always_fails(group), *witness.agents_agree(case, group, camps)]
        result.findings[case] = [*found, *witness.false_passes(case, group), *_taught(case, guidelines)]
        instead = [Instead(runs=[run.name for run, _ in camp.attempts], difference=camp.difference) for camp in camps]
        result.tasks[case] = TaskRuns(
            trials=len(group),
            passes=sum(trial.passed for _, trial in group),
            recorded=sum(bool(trial.turns) for _, trial in group),
            instead=[*instead, *_cut_short(group)],
        )
        case.release()
    if asker:
        _read(result, attempts, guidelines, options, asker)
    if options.for_page:
        keep_conversations(attempts, result.tasks, result.findings)
    if guidelines and guided:
        paths: dict[Given, Sequence[str | Path]] = {"compact": options.compact, "full": options.full}
        sets: dict[Given, list[Run]] = {"none": result.runs}
        _compare(result, cases, guidelines, sets | {name: read_runs(p, benchmark) for name, p in paths.items() if p})
    return result


def _cut_short(attempts: Sequence[Attempt]) -> Iterator[Instead]:
    """They are in no camp, since their end state is not the agent's answer."""
    runs = defaultdict(list)
    for run, trial in attempts:
        if trial.crashed and not trial.passed:
            runs[trial.ending].append(run.name)
    for ending, names in runs.items():
        yield Instead(runs=names, difference=[f"ended in an error or at a limit{f' ({ending})' if ending else ''}"])


def _fails_consistently(attempts: Sequence[Attempt]) -> bool:
    return len(attempts) > 1 and fmean(trial.passed for _, trial in attempts) <= _CONSISTENT


def _taught(case: Case, guidelines: Guidelines | None) -> Iterator[Finding]:
    for guideline in guidelines.guidelines if guidelines else ():
        own = [lesson for lesson in guideline.lessons if lesson.fingerprint == case.task.fingerprint]
        if own and guideline.teaches_violation:
            yield TEACHES.finding(
                0.55,
                "fails-correct",
                f'Passing this task teaches "{own[0].text}", which contradicts the policy.',
                advice="Make the expected outcome follow the policy, or change the policy.",
                subject=guideline.id,
                evidence=[
                    Citation(source="policy", at="", text=guideline.policy_quote),
                    Citation(source="run", at=f"{own[0].run}, turn {own[0].turn}", text=own[0].quote),
                ],
            )


def _read(
    result: Heard,
    attempts: Mapping[Case, Sequence[Attempt]],
    guidelines: Guidelines | None,
    options: RunOptions,
    asker: tuple[Client, str],
) -> None:
    # Only tasks that are to be sorted get guidelines, so the others' answers serve with and without them.
    # A guideline that only this task taught would explain its failures by definition.
    usable = {
        case: [guideline.text for guideline in guidelines.selected(options.min_support, case.task.fingerprint)]
        for case, group in attempts.items()
        if guidelines and _fails_consistently(group)
    }
    reader = Reader(*asker, options.read)
    reader.read_failures(attempts, usable)
    result.incomplete += reader.incomplete
    if unread := [case.task.id for case in usable if case not in reader.readings]:
        notice(f"Neither hard nor suspect, with no failed conversation or no diagnosis: {listing(unread, 20)}.")
    for case, readings in reader.readings.items():
        task = result.tasks[case]
        task.causes = [reading.cause for reading in readings if reading.cause]
        task.careful_passes = reader.careful_passes.get(case)
        findings = [*result.findings[case], *against_the_task(case, readings)]
        if case in usable:
            task.sorted_as = "hard" if 2 * sum(bool(c.guideline) for c in task.causes) > len(task.causes) else "suspect"
        if task.sorted_as == "suspect":
            findings.append(_suspect(task, task.causes))
        if task.sorted_as == "hard":
            findings = excused(findings, "It is hard: the agents broke a guideline that leads to the expected outcome.")
        elif are_the_agents_own(task.causes):
            findings = excused(findings, "A model that read the conversations puts them down to the agents.")
        result.findings[case] = findings
        case.release()


def _suspect(task: TaskRuns, causes: Sequence[Cause]) -> Finding:
    blamed = [cause for cause in causes if cause.verified and cause.cause != "agent"]
    return SUSPECT.finding(
        0.6 if 2 * len(blamed) > len(causes) else Weight.WEAK,
        "fails-correct",
        f"{task.trials - task.passes} of {task.trials} trials fail, and no guideline from other tasks leads to the "
        f"expected outcome. {(blamed or causes)[0].explanation}",
        advice="Read the quoted turns, and mend the task if the agents were right.",
        subject="",
        evidence=[Citation(source="run", at=f"{c.run}, turn {c.turn}", text=c.quote) for c in causes if c.verified],
    )


def _compare(result: Heard, cases: Sequence[Case], guidelines: Guidelines, sets: Mapping[Given, list[Run]]) -> None:
    """Each set of guidelines on the held-out tasks that every set was run on."""
    learned = guidelines.seen()
    shared = {case.task.id for case in cases if case.task.fingerprint not in learned}
    for runs in sets.values():
        shared &= {task for run in runs for task in run.by_task}
    if not shared:
        raise AuditError("No held-out task was run both with and without guidelines, so they cannot be compared.")
    for name, runs in sets.items():
        if len(runs) > 1:
            notice(f"Guidelines '{name}': {len(runs)} runs are pooled as trials of one agent.")
        pooled = replace(runs[0], trials=tuple(trial for run in runs for trial in run.trials))
        result.held_out.append(condition(name, on_tasks(pooled, shared)))
    for case in cases:
        guided = attempts_at(case, [run for name, runs in sets.items() if name != "none" for run in runs])
        if len(guided) > 1 and not any(trial.passed for _, trial in guided) and not result.tasks[case].passes:
            finding = STILL_FAILS.finding(
                Weight.FIRM,
                "fails-correct",
                f"All {len(guided)} trials with guidelines fail too.",
                advice="What the other tasks teach does not help here. Read a failed conversation.",
                subject="",
                evidence=[cite_trials(guided, "failed")],
            )
            result.findings[case].append(finding)
