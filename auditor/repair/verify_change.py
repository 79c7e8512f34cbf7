"""A task before and after its repair, and which of the differences only a reader can judge."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from auditor.benchmark import Finding, Part
from auditor.benchmark.values import leaves
from auditor.checks import default_fails, dictated_text, free_text_graded, no_effect, open_choice, unknown_field
from auditor.checks.case import Case
from auditor.evidence.model import Call
from auditor.repair.model import MECHANICAL, Repair
from auditor.repair.verify_copy import edits_record

_BY_CODE = ("checks", "replay")


def is_by_code(finding: Finding) -> bool:
    """Whether another audit can look for it. No judge reads a repaired task again, and no run has played it."""
    return finding.witness in _BY_CODE


def deeds(case: Case) -> list[Call]:
    """The expected calls that are more than lookups."""
    usage, calls = case.context.usage, case.evidence.calls[: len(case.task.criteria.actions)]
    return [call for call in calls if usage.does_something(call.action)]


@dataclass(frozen=True)
class Change:
    repair: Repair
    old: Case
    new: Case

    @property
    def edits_record(self) -> bool:
        return any(map(edits_record, self.repair.edits))

    @property
    def rewords(self) -> bool:
        old, new = self.old.task, self.new.task
        return old.scenario != new.scenario or old.ticket != new.ticket

    @property
    def moves_start(self) -> bool:
        return self.edits_record or self.old.task.initial.key != self.new.task.initial.key

    @property
    def drops_all_writes(self) -> bool:
        return bool(self.old.evidence.writes) and not self.new.evidence.writes

    @property
    def is_refusal(self) -> bool:
        """The expected writes were found wrong, and the agent must now leave the database as it is."""
        is_wrong = any(finding.effect == "fails-correct" for finding in self.repair.findings)
        return self.drops_all_writes and is_wrong and self.new.task.criteria.grades(Part.STATE)

    @cached_property
    def changes_outcome(self) -> bool:
        if self.old.task.is_graded_by_turn:  # every call's result is graded, in its turn
            return [turn.calls for turn in self.old.task.turns] != [turn.calls for turn in self.new.task.turns]
        kept = [call.action.key for call in deeds(self.new)]
        before = deeds(self.old)
        needed = [call.action.key for call in before if not self._is_redundant(call)]
        return kept not in ([call.action.key for call in before], needed)

    @property
    def keeps_scores(self) -> bool:
        """Whether every conversation goes as it did, and gets the reward that it got."""
        old, new = self.old.task.criteria, self.new.task.criteria
        graded = {
            Part.CALLS: [(a.key, a.compare_args) for a in old.actions]
            == [(a.key, a.compare_args) for a in new.actions],
            Part.STATE: not self.changes_outcome and old.has_target == new.has_target,
            Part.WORDS: old.must_say == new.must_say,
            Part.STATEMENTS: old.statements == new.statements,
            Part.ASSERTIONS: old.assertions == new.assertions,
        }
        grades_alike = old.basis == new.basis and all(same for part, same in graded.items() if part in old.basis)
        same_turns = not self.old.task.is_graded_by_turn or self.old.task.turns == self.new.task.turns
        return grades_alike and same_turns and not (self.rewords or self.moves_start)

    @cached_property
    def open_question(self) -> str | None:
        """Why code cannot tell that the outcome still serves the request. None if it can."""
        return next(self._open_questions(), None)

    def _open_questions(self) -> Iterator[str]:
        old, new = self.old.task.criteria, self.new.task.criteria
        if self.repair.proposer != MECHANICAL:
            yield "a model wrote the repair"
        if not all(map(is_by_code, self.repair.findings)):
            yield "no check can look for the finding again"
        if self._only_renames() or self._only_accepts_defaults() or self._only_takes_dictation():
            return
        if self.changes_outcome:
            yield "the expected outcome has changed"
        if (old.must_say, old.statements, old.assertions) != (new.must_say, new.statements, new.assertions):
            yield "what the agent must say or bring about has changed"
        if self.moves_start:
            yield "the records have changed"
        if self.rewords and not self._only_states_choice():
            yield "the scenario has changed"
        if old.basis - new.basis or (old.grades(Part.CALLS) and self._compares_less()):
            yield "less is graded"

    def _mends_only(self, check: str) -> bool:
        return all(finding.check == check for finding in self.repair.findings)

    def _only_renames(self) -> bool:
        """The values are the author's own, and the grader now reads them."""
        old, new = (
            Counter(repr(value) for _, value in leaves(case.task.raw) if value is not None)
            for case in (self.old, self.new)
        )
        return self._mends_only(unknown_field.CHECK.id) and old == new and not self.edits_record

    def _only_accepts_defaults(self) -> bool:
        """The call that now passes too is the author's own, in its other form."""
        return self.repair.proposer == MECHANICAL and self._mends_only(default_fails.CHECK.id)

    def _only_takes_dictation(self) -> bool:
        """A scripted user's words reach the agent as they stand, so a text that they quote is the right one."""
        is_quoted = all(finding.witness == "checks" for finding in self.repair.findings)
        return self.old.task.is_graded_by_turn and is_quoted and self._mends_only(dictated_text.CHECK.id)

    def _only_states_choice(self) -> bool:
        new = self.new.task.scenario.parts
        is_added = all(text.strip() in new.get(part, "") for part, text in self.old.task.scenario.parts.items())
        return is_added and any(finding.check == open_choice.CHECK.id for finding in self.repair.findings)

    def _compares_less(self) -> bool:
        """Whether a graded call or argument is let go that no finding objects to."""
        kept = {action.key: action for action in self.new.task.criteria.actions}
        cited = {citation.at for finding in self.repair.findings for citation in finding.evidence}
        free = {finding.subject for finding in self.repair.findings if finding.check == free_text_graded.CHECK.id}
        for number, action in enumerate(self.old.task.criteria.actions, 1):
            if action.key not in kept:
                if f"action {number}" not in cited:
                    return True
                continue
            old, new = (
                set(a.arguments if a.compare_args is None else a.compare_args) for a in (action, kept[action.key])
            )
            if any(f"{action.name} {name}" not in free for name in old - new):
                return True
        return False

    def _is_redundant(self, call: Call) -> bool:
        """A call that changes nothing can go if another acts on its records. Otherwise a wish is left unserved."""
        kept = deeds(self.new)
        copies = [sum(other.action.key == call.action.key for other in calls) for calls in (kept, deeds(self.old))]
        if copies[0] >= copies[1] or not self._changes_nothing(call):
            return False
        return bool(call.records) and any(set(call.records) <= set(other.records) for other in kept)

    def _changes_nothing(self, call: Call) -> bool:
        if toolbox := self.old.trials.toolbox:
            return not toolbox.rehearsal(self.old.task).replies[call.position].changes
        idle = [finding.subject for finding in self.repair.findings if finding.check == no_effect.CHECK.id]
        return self.old.steps[call.position].refused or call.action.key in idle
