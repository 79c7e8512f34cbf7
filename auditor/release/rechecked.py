"""Whether a finding that is gone was looked for again. Only then is it fixed."""

from auditor.benchmark import Finding
from auditor.checks.registry import RETIRED
from auditor.report.gaps import undecided_rule
from auditor.report.model import Report, TaskReport
from auditor.report.scope import unread_tasks
from auditor.witnesses.registry import built_in_ids

_UNSEEN = {"database": "there is no database", "set-up": "set-up calls hide its starting state"}


def common_judges(before: Report, after: Report) -> list[str]:
    """A model with other prompts is another judge."""
    both = (judge for judge in before.judges if judge in after.judges)
    return [judge for judge in both if before.prompt_versions.get(judge) == after.prompt_versions.get(judge)]


def is_unreadable(task: TaskReport) -> bool:
    return any(f.check == "malformed-task" and not f.subject.startswith("rejected") for f in task.findings)


def _rules(report: Report) -> set[str]:
    return {rule for item in report.policy.items for rule in item.rules}


def _plugged_checks(report: Report) -> set[str]:
    return {plugin.name for plugin in report.plugins if (plugin.kind, plugin.status) == ("check", "ok")}


def _unseen(report: Report) -> dict[str, set[str]]:
    """By reason, the tasks of which the checks could not see everything."""
    everyone = {task.id for task in report.tasks}
    notes = (f for f in report.findings if f.check == "not-checked" and f.subject in _UNSEEN)
    unseen = {_UNSEEN[note.subject]: set(note.tasks) or everyone for note in notes}
    lacking = {task for gap in report.gaps if gap.kind == "database" for task in gap.tasks}
    unseen.setdefault(_UNSEEN["database"], set()).update(lacking)
    return unseen


class Recheck:
    """What the audit of the new version left out, of all that the old one did."""

    def __init__(self, before: Report, after: Report) -> None:
        heard = {
            "checks": True,
            "runs": before.runs and after.runs,
            "replay": all(any(task.changes is not None for task in report.tasks) for report in (before, after)),
        }
        self.witnesses = {witness for witness, on_both in heard.items() if on_both} | set(common_judges(before, after))
        self._after = after
        self._dropped = _rules(before) - _rules(after)
        declared = {plugin.name for plugin in before.plugins if plugin.kind == "check"} - built_in_ids()
        self._unplugged = declared - _plugged_checks(after)
        self._policy_lost = bool(before.policy.items) and not after.policy.items
        self._unseen_before, self._unseen = _unseen(before), _unseen(after)
        self._unread = {check: set(tasks) for check, tasks in unread_tasks(after).items()}
        self._undecided = {task for gap in after.gaps if gap.kind == "undecided-rule" for task in gap.tasks}

    def why_not(self, finding: Finding, old: TaskReport | None, new: TaskReport | None) -> str | None:
        """None if the finding was looked for again. The tasks are None for a finding about the set."""
        if any(other.fingerprint == finding.fingerprint for other in (new or self._after).findings):
            return "it is still there, as a note"
        return self._on_set(finding) or (self._on_task(finding, old, new) if old and new else None)

    def _on_set(self, finding: Finding) -> str | None:
        after = self._after
        if finding.check in {check.id for check in RETIRED}:
            return "the check is retired"
        if after.check_levels.get(finding.check) in ("off", "note"):
            return "the check is switched off"
        if finding.check in self._unplugged:
            return "its plug-in failed, or is off or gone"
        if finding.witness not in self.witnesses:
            return f"{finding.witness} had no say on the new version"
        if after.incomplete and finding.witness != "checks":
            return "the new audit is incomplete"
        if self._policy_lost and any(citation.source == "policy" for citation in finding.evidence):
            return "there is no policy"
        if finding.check == "policy-rule" and finding.subject.partition(" ")[0] in self._dropped:
            return "its rule is stale or gone"
        if finding.check == "stale-rule" and not after.policy.rule_pack:
            return "there is no rule pack"
        return None

    def _on_task(self, finding: Finding, old: TaskReport, new: TaskReport) -> str | None:
        if is_unreadable(new):
            return "the task cannot be read"
        for reason, tasks in self._unseen.items():
            if new.id in tasks and old.id not in self._unseen_before.get(reason, ()):
                return reason
        if new.id in self._unread.get(finding.check, ()):
            return "the check reads only English"
        if finding.check == "policy-rule" and finding.subject.partition(" ")[0] in map(undecided_rule, new.findings):
            return "its rule could not be decided"
        # If the task is as it was, the likelier cause is that the audit sees less of it.
        is_same = old.fingerprint == new.fingerprint
        if is_same and new.id in self._undecided:
            return "the rules cannot read its records"
        needs_tools = is_same or finding.witness == "replay" or any(c.source == "replay" for c in finding.evidence)
        if needs_tools and old.changes is not None and new.changes is None:
            return "the task was not replayed"
        if finding.witness == "runs" and new.runs is None:
            return "no run played this version of the task"
        if (scores := new.by_judge.get(finding.witness)) is not None and not any(scores.values()):
            return f"{finding.witness} gave no verdict on it"
        return None
