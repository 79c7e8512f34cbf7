"""What the readings of a task's failures say about the task."""

from collections.abc import Iterator, Sequence

from auditor.benchmark import Attempt, Citation, Finding, Grade, Weight
from auditor.benchmark.finding import Counterexample
from auditor.checks.case import Case, Check
from auditor.evidence.text import phrase
from auditor.reading.exhibits import Exhibit
from auditor.reading.read import Reading
from auditor.runs.findings import AGENTS_AGREE, ALWAYS_FAILS, broken_rules
from auditor.runs.summary import Cause

BLAMELESS = Check("blameless-failure", "Agent and user kept to their instructions, and failed", witness="runs")
FRAGILE = Check("fragile-scenario", "The scenario leads simulated users astray", witness="runs")

_FLAGS = 0.6
_RUN_OF_WORDS = 3
"""Two quotes of a scenario are about the same point if they share this many words in a row."""


def against_the_task(case: Case, readings: Sequence[Reading]) -> list[Finding]:
    return [*_blameless(case, readings), *_fragile(readings)]


def excused(findings: Sequence[Finding], why: str) -> list[Finding]:
    """With those that rest on failures alone made notes."""
    as_note = {"severity": "note", "weight": 0.0, "effect": "none"}
    return [
        finding.model_copy(update=as_note | {"message": f"{finding.message} {why}"})
        if finding.check in (ALWAYS_FAILS.id, AGENTS_AGREE.id)
        else finding
        for finding in findings
    ]


def are_the_agents_own(causes: Sequence[Cause]) -> bool:
    return 2 * sum(cause.verified and cause.cause == "agent" for cause in causes) > len(causes)


def _blameless(case: Case, readings: Sequence[Reading]) -> Iterator[Finding]:
    # Where two models differ on one grade, the trial is in doubt and the task is not.
    blamed = [(r, r.cause) for r in readings if r.cause and r.cause.cause in ("task", "grader") and not r.achieved]
    if not blamed:
        return
    weighed = [(*_weight(case, reading, cause), reading.exhibit, cause) for reading, cause in blamed]
    weight, doubt, exhibit, cause = max(weighed, key=lambda entry: entry[0])
    finding = BLAMELESS.finding(
        weight,
        "fails-correct" if weight else "none",
        f"A trial failed through no fault of the agent or the user. {cause.explanation}{doubt}",
        advice=cause.remedy or "Read the conversation. If the agent was right, mend the task so that it passes.",
        subject="",
        evidence=_cited([cause, *(other for _, other in blamed if other.verified)]),
    )
    yield finding.model_copy(update={"verified": cause.verified, "counterexample": _recorded(exhibit)})


def _weight(case: Case, reading: Reading, cause: Cause) -> tuple[float, str]:
    """With the reason, if it is too little to flag the task."""
    trial = reading.exhibit.trial
    if not cause.verified:
        return 0.0, " The model's quote is not in the conversation."
    if broken := broken_rules(case, trial.calls or ()):
        return 0.0, f" But the agent broke a rule: {broken[0]}"
    if trial.crashed:
        return Weight.WEAK, " The conversation was cut short."
    if reading.achieved is not None:
        return Weight.WEAK, " Its tools may have failed only on that day."
    return _FLAGS, ""


def _fragile(readings: Sequence[Reading]) -> Iterator[Finding]:
    slips = [(r.exhibit, r.cause) for r in readings if r.cause and r.cause.cause == "user" and r.cause.verified]
    points = [[other for other in slips if _same_point(cause, other[1])] for _, cause in slips]
    if not any(points):
        return
    same = max(points, key=lambda point: (any(cause.wording_invites for _, cause in point), len(point)))
    exhibit, cause = max(same, key=lambda slip: slip[1].wording_invites)
    repeated = len(same) > 1
    if not (repeated or cause.wording_invites):
        return
    opening = f"In {len(same)} trials the simulated user goes" if repeated else "In one trial the simulated user goes"
    finding = FRAGILE.finding(
        _FLAGS if repeated and cause.wording_invites else Weight.WEAK,
        "fails-correct",
        f"{opening} wrong at {'the same' if repeated else 'an unclear'} point of the scenario. {cause.explanation}",
        advice=cause.remedy or "Make that instruction harder to miss, or use a stronger simulator.",
        subject="",
        evidence=_cited([cause, *(other for _, other in same)]),
    )
    yield finding.model_copy(update={"counterexample": _recorded(exhibit)})


def _same_point(first: Cause, second: Cause) -> bool:
    """A slip that cites none of the scenario has no point, not even its own."""
    words, other = phrase(first.scenario_quote).split(), f" {phrase(second.scenario_quote)} "
    size = min(_RUN_OF_WORDS, len(words), len(other.split()))
    runs = (" ".join(words[start : start + size]) for start in range(len(words) - size + 1))
    return size > 0 and any(f" {run} " in other for run in runs)


def _cited(causes: Sequence[Cause]) -> list[Citation]:
    return [
        *(Citation(source="scenario", at="", text=cause.scenario_quote) for cause in causes if cause.scenario_quote),
        *(
            Citation(source="run", at=f"{cause.run}, trial {cause.trial}, turn {cause.turn}", text=cause.quote)
            for cause in causes
            if cause.verified
        ),
    ]


def _recorded(exhibit: Exhibit) -> Counterexample:
    attempt = Attempt(exhibit.trial.calls or (), exhibit.attempt.said)
    method = f"recorded in {exhibit.run.name}, trial {exhibit.trial.number}"
    return Counterexample.of(attempt, Grade()).model_copy(update={"reward": exhibit.trial.reward, "method": method})
