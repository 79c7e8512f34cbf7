"""The few conversations that a review page shows. Only those are kept as the runs are read again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, islice, zip_longest

from auditor.benchmark import Finding
from auditor.checks.case import Case
from auditor.runs.deciding import decided, rule_breaking_write
from auditor.runs.findings import Attempt, difference, end_state, state_key
from auditor.runs.model import Turn
from auditor.runs.notice import quietly
from auditor.runs.read import read_conversations
from auditor.runs.summary import Cause, Conversation, TaskRuns

MOST_FOR_A_TASK = 3
MOST_IN_A_PAGE = 300


def keep_conversations(
    attempts: Mapping[Case, Sequence[Attempt]],
    tasks: Mapping[Case, TaskRuns],
    findings: Mapping[Case | None, Sequence[Finding]],
) -> None:
    """Put them in `tasks`. An audit of one task keeps all of its own."""

    def suspicion(case: Case) -> tuple[float, float]:
        runs = tasks[case]
        return sum(finding.weight for finding in findings.get(case, ())), 1 - runs.passes / runs.trials

    played = sorted((case for case in attempts if attempts[case]), key=suspicion, reverse=True)
    ranked = [[(case, attempt) for attempt in _most_telling(case, attempts[case], tasks[case])] for case in played]
    if len(attempts) == 1:
        chosen = list(chain.from_iterable(ranked))
    else:
        # Each task gets one before any gets a second.
        rounds = islice(zip_longest(*ranked), MOST_FOR_A_TASK)
        chosen = list(islice(filter(None, chain.from_iterable(rounds)), MOST_IN_A_PAGE))
    turns = _read([attempt for _, attempt in chosen])
    for case, (run, trial) in chosen:
        if own := turns[run.name].get(trial.position):
            tasks[case].conversations.append(_conversation(case, (run, trial), own, tasks[case]))
        case.release()


def _cause_of(attempt: Attempt, runs: TaskRuns) -> Cause | None:
    """A cause names its trial by number, so it is known to be this one's only if no other has that number."""
    run, trial = attempt
    if sum(other.number == trial.number for other in run.by_task[trial.task_id]) > 1:
        return None
    return next((cause for cause in runs.causes if (cause.run, cause.trial) == (run.name, trial.number)), None)


def _most_telling(case: Case, attempts: Sequence[Attempt], runs: TaskRuns) -> list[Attempt]:
    """Those that a model read, a pass that breaks a rule, one of each way to fail, a pass, and then the rest."""
    recorded = [(run, trial) for run, trial in attempts if trial.turns]
    passes = [(run, trial) for run, trial in recorded if trial.passed]
    ways = defaultdict(list)
    for run, trial in recorded:
        if not trial.passed:
            ways[trial.crashed, state_key(end_state(case, trial.calls or ()))].append((run, trial))
    commonest_first = sorted(ways.values(), key=lambda group: (group[0][1].crashed, -len(group)))
    ordered = [
        *(attempt for attempt in recorded if _cause_of(attempt, runs)),
        *islice((attempt for attempt in passes if rule_breaking_write(case, attempt[1])), 1),
        *(group[0] for group in commonest_first),
        *passes[:1],
        *recorded,
    ]
    case.release()
    return list({(run.name, trial.position): (run, trial) for run, trial in ordered}.values())


def _read(chosen: Sequence[Attempt]) -> dict[str, dict[int, list[Turn]]]:
    runs = {run.name: run for run, _ in chosen}
    with quietly():
        return {
            name: read_conversations(run, [trial for own, trial in chosen if own is run]) for name, run in runs.items()
        }


def _conversation(case: Case, attempt: Attempt, turns: Sequence[Turn], runs: TaskRuns) -> Conversation:
    (run, trial), cause = attempt, _cause_of(attempt, runs)
    found = decided(case, trial, turns, cause)
    expected, made = end_state(case, case.task.criteria.actions), end_state(case, trial.calls or ())
    return Conversation(
        run=run.name,
        trial=trial.number,
        passed=trial.passed,
        cut_short=trial.crashed,
        turns=[(turn.role, turn.text, [str(call) for call in turn.calls]) for turn in turns],
        marked=list(found.turns),
        basis=found.basis,
        note=found.note,
        difference=[] if trial.passed or case.task.turns else difference(expected, made),
        cause=cause,
    )
