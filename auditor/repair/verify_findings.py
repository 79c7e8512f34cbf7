"""What the second audit and the grader say of a repaired task."""

from collections import Counter
from collections.abc import Iterable

from auditor.benchmark import Action, Attempt, Finding, Task
from auditor.checks import inaction_passes, lookups_pass, unscored_criteria
from auditor.checks.case import Case
from auditor.regrade.grader import reason_for
from auditor.release.rechecked import Recheck
from auditor.repair.model import Step
from auditor.repair.verify_change import Change, is_by_code
from auditor.replay.right_attempts import ORDER_SENSITIVE
from auditor.report.model import TaskReport
from auditor.sources import format_named
from auditor.sources.tau_calls import unwrap

GONE = "the finding is gone"
NOTHING_NEW = "no new finding"
SCORES = "the expected attempt scores 1"
COUNTEREXAMPLE = "the counterexample is settled"

# Any refusal that is graded by its end state has these, however right it is.
_OF_A_REFUSAL = (inaction_passes.CHECK.id, lookups_pass.CHECK.id, unscored_criteria.CHECK.id)


def _kind(finding: Finding, task: Task) -> tuple[str, str]:
    """Like the fingerprint, but the same fault in a call with other arguments is still the same fault."""
    subject = finding.subject
    for action in (*task.criteria.actions, *task.criteria.assertions):
        subject = subject.replace(action.key, action.name)
    return finding.check, subject


def _kinds(findings: Iterable[Finding], task: Task) -> Counter[tuple[str, str]]:
    return Counter(_kind(finding, task) for finding in findings if is_by_code(finding) and not finding.refuted)


def _told(finding: Finding) -> str:
    return f"{finding.check}: {finding.message}"


def gone(change: Change, before: TaskReport, after: TaskReport, recheck: Recheck) -> Step:
    old, new = change.old.task, change.new.task
    mended = list(filter(is_by_code, change.repair.findings))
    if not mended:
        return Step(GONE, None, "A judge or a run found it, so the second opinion stands in for this step.")
    was, meant = _kinds(before.findings, old), _kinds(mended, old)
    if unseen := [finding for finding in mended if _kind(finding, old) not in was]:
        return Step(GONE, None, f"This audit does not find {unseen[0].check} before the repair either.", needed=True)
    staying = _kinds(after.findings, new) - (was - meant)
    for finding in after.findings:
        if _kind(finding, new) in staying.keys() & meant.keys():
            return Step(GONE, False, f"It is still there. {_told(finding)}")
    # What is left of its fingerprint is refuted, or another finding that the repair did not set out to mend.
    rest = after.model_copy(update={"findings": [f for f in after.findings if _kind(f, new) not in meant]})
    for finding in mended:
        if reason := recheck.why_not(finding, before, rest):
            return Step(GONE, None, f"{finding.check} was not looked for again: {reason}.", needed=True)
    return Step(GONE, True, f"A new audit does not find {', '.join(dict.fromkeys(f.check for f in mended))}.")


def new_findings(old: Task, new: Task, before: TaskReport, after: TaskReport) -> list[Finding]:
    """Errors and warnings that were not there, or that weigh more than they did."""
    shown = [finding for finding in after.findings if finding.severity != "note"]
    come = _kinds(shown, new) - _kinds((f for f in before.findings if f.severity != "note"), old)
    errors = {_kind(finding, old) for finding in before.findings if finding.severity == "error"}
    return [f for f in shown if _kind(f, new) in come or (f.severity == "error" and _kind(f, new) not in errors)]


def nothing_new(change: Change, before: TaskReport, after: TaskReport) -> Step:
    come = new_findings(change.old.task, change.new.task, before, after)
    # A tool that keeps a list's order does so for any outcome that calls it.
    unavoidable = [ORDER_SENSITIVE.id] if change.changes_outcome else []
    unavoidable += _OF_A_REFUSAL if change.is_refusal else ()
    if faults := [finding for finding in come if finding.check not in unavoidable]:
        return Step(NOTHING_NEW, False, " ".join(map(_told, faults)))
    if come:
        return Step(NOTHING_NEW, True, f"Only what comes with any such outcome. {' '.join(map(_told, come))}")
    return Step(NOTHING_NEW, True, "A new audit finds no other error or warning that was not there.")


def scores(case: Case) -> Step:
    attempt = Attempt.expected(case.task)
    if format_named(case.task.format).grades_prose:  # silence would fail before any statement is read
        attempt = Attempt(said=("\n".join(case.task.criteria.statements),))
    tried = case.trials.of(attempt)
    if tried.grade.failed or tried.grade.crash:
        return Step(SCORES, False, f"{reason_for(tried.grade)}.")
    if not tried.passes:
        return Step(SCORES, None, "The tools were not run on it. Give --replay.")
    unread = " in every part that code can compute; a model grades the statements" if tried.grade.unknown else ""
    return Step(SCORES, True, f"The grader passes it{unread}.")


def counterexamples(change: Change) -> Step:
    steps = [step for finding in change.repair.findings if (step := _counterexample(change, finding))]
    if not steps:
        return Step(COUNTEREXAMPLE, None, "The finding has no counterexample.")
    return min(steps, key=lambda step: (False, None, True).index(step.passed))


def unsettled(change: Change) -> tuple[Finding, ...]:
    """The findings whose right attempt does not pass now, and that no check can look for again."""
    right = (f for f in change.repair.findings if f.effect == "fails-correct" and not is_by_code(f))
    return tuple(f for f in right if (step := _counterexample(change, f)) and step.passed is None)


def _counterexample(change: Change, finding: Finding) -> Step | None:
    if finding.counterexample is None:
        return None
    calls = tuple(unwrap(Action(**call)) for call in finding.counterexample.calls)
    said, is_right = finding.counterexample.said, finding.effect != "passes-wrong"
    # An attempt that was written for the old task cannot know the words that the new one requires.
    added = [text for text in change.new.task.criteria.must_say if text not in change.old.task.criteria.must_say]
    tried = change.new.trials.of(Attempt(calls, (*said, *added) if is_right else said))
    if tried.passes if is_right else tried.grade.failed:
        return Step(COUNTEREXAMPLE, True, f"The grader now {'passes' if is_right else 'fails'} it.")
    if is_right and [call.key for call in calls] == [action.key for action in change.old.task.criteria.actions]:
        return None  # it is the old expected attempt, whose successor has a step of its own
    # A counterexample shows one fault. It may keep another, or only leave out a call that the repair corrects.
    if change.rewords or change.moves_start or (is_right and change.changes_outcome):
        if is_by_code(finding):
            return Step(COUNTEREXAMPLE, None, "Its grade stands; the new audit tells whether the task rules it out.")
        return Step(COUNTEREXAMPLE, None, "Its grade stands; the second opinion tells whether the task rules it out.")
    if not (tried.grade.failed or tried.grade.reward == 1):
        return Step(COUNTEREXAMPLE, None, f"It could not be graded: {reason_for(tried.grade)}.")
    verdict = f"still fails ({reason_for(tried.grade)})" if is_right else "still passes"
    return Step(COUNTEREXAMPLE, False, f"The attempt that shows {finding.check} {verdict}, and nothing rules it out.")
