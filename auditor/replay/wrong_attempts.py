"""Probes for a wrong attempt that the grader passes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from auditor.benchmark import Action, Attempt, Citation, Finding, Part, Weight
from auditor.benchmark.environment import Rehearsal, described
from auditor.checks import extra_write, inaction_passes, no_effect
from auditor.checks.case import Case, Check, cite_call
from auditor.checks.habit import told_once
from auditor.evidence.model import Call
from auditor.evidence.text import clip
from auditor.replay.expected import is_repeatable

UNNEEDED_WRITE = Check("unneeded-write", "The grader passes an agent that leaves out one write", witness="replay")
EXTRA_WRITE = replace(extra_write.CHECK, witness="replay")

_WRITES_TRIED = 4


def inaction(case: Case) -> Iterator[Finding]:
    tried = case.trials.of(Attempt())
    if tried.grade.reward == 1:
        finding = replace(inaction_passes.CHECK, witness="replay").finding(
            Weight.MINOR,
            "passes-wrong",
            "An agent that does nothing gets the full reward.",
            advice="Make the expected actions change the graded state, or also grade what the agent says.",
            subject="",
            evidence=[Citation(source="replay", at="no actions", text="the initial state already passes")],
        )
        yield tried.confirm(finding)


def dropped(case: Case, call: Call, rehearsal: Rehearsal) -> Iterator[Finding]:
    criteria = case.task.criteria
    if criteria.grades(Part.CALLS) or not criteria.grades(Part.STATE, Part.ASSERTIONS):
        return
    if _is_taken_back(case, call, rehearsal) or not (tried := case.trials.changing({call.position: None})).passes:
        return
    changes = rehearsal.replies[call.position].changes
    check = UNNEEDED_WRITE if changes else replace(no_effect.CHECK, witness="replay")
    what = described(changes[0]) if changes else "it changes nothing"
    finding = check.finding(
        Weight.MINOR if changes else Weight.WEAK,
        "passes-wrong",
        f"An agent that leaves out {call.action.name} still passes.",
        advice="Grade what this write changes, or remove it from the expected actions.",
        subject=call.action.key,
        evidence=[Citation(source="replay", at=call.label, text=what), cite_call(call)],
    )
    yield tried.confirm(finding)


def _is_taken_back(case: Case, call: Call, rehearsal: Rehearsal) -> bool:
    """A change that the user revises or takes back is meant to leave no trace."""
    replies = rehearsal.replies
    later = case.evidence.calls[call.position + 1 : len(replies)]
    if any(other.action.name == call.action.name and other.records[:1] == call.records[:1] for other in later):
        return True
    overwritten = {path for other in later for path, _, _ in replies[other.position].changes}
    changed = [path for path, _, _ in replies[call.position].changes]
    return bool(changed) and all(any(path[: len(other)] == other for other in overwritten) for path in changed)


class ExtraWrites:
    """Lends each task a write that another task expects, since that is sure to be a well-formed call."""

    def __init__(self, rehearsals: Mapping[Case, Rehearsal]) -> None:
        self._by_tool: dict[str, dict[str, Action]] = defaultdict(dict)
        self._lenders: dict[str, tuple[Case, int, Rehearsal]] = {}
        self._is_repeatable = cache(lambda key: is_repeatable(*self._lenders[key]))
        for case, rehearsal in rehearsals.items():
            for place, (action, reply) in enumerate(zip(case.task.criteria.actions, rehearsal.replies, strict=True)):
                lent = self._by_tool[action.name] if reply.changes and action.requestor == "assistant" else None
                if lent is not None and len(lent) < _WRITES_TRIED and case.context.usage.writes(action):
                    lent[action.key], self._lenders[action.key] = action, (case, place, rehearsal)
        self._tried = 0
        self._found: dict[Case, Finding] = {}

    def probe(self, case: Case) -> None:
        criteria = case.task.criteria
        if extra_write.sees_any_write(criteria):
            return
        self._tried += 1
        for action in self._candidates(criteria.actions):
            tried = case.trials.adding(action)
            if tried.grade.reward != 1:
                continue
            reply = case.trials.replies(tried.attempt.calls, watched=True)[-1]
            if reply.changes and not reply.error and self._is_repeatable(action.key):
                finding = EXTRA_WRITE.finding(
                    Weight.MINOR,
                    "passes-wrong",
                    f"An agent that also calls {action.name}, which the outcome does not expect, still passes.",
                    advice=extra_write.ADVICE,
                    subject="",
                    evidence=[Citation(source="replay", at=clip(str(action)), text=described(reply.changes[0]))],
                )
                self._found[case] = tried.confirm(finding)
                return

    def _candidates(self, expected: Sequence[Action]) -> list[Action]:
        """One of each tool that the task does not call, and then the rest."""
        own_tools, own_calls = {action.name for action in expected}, {action.key for action in expected}
        ranked = [
            (name in own_tools, place, action)
            for name, lent in sorted(self._by_tool.items())
            for place, action in enumerate(lent.values())
            if action.key not in own_calls
        ]
        return [action for *_, action in sorted(ranked, key=lambda entry: entry[:2])[:_WRITES_TRIED]]

    def findings(self) -> Iterator[tuple[Case | None, Finding]]:
        gap = "an agent that also makes a write which the outcome does not expect still passes"
        return told_once(self._found, self._tried, gap)
