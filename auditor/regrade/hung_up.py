"""The simulated user confirms and hangs up in one message, before the agent can act."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from auditor.benchmark import Action
from auditor.benchmark.values import leaves
from auditor.evidence.script import UNSPACED, fold
from auditor.evidence.text import Text, clip
from auditor.regrade.grader import Grader
from auditor.regrade.model import Blame, Regraded
from auditor.runs.conversation import attempt_of, successful_calls
from auditor.runs.model import Record, Turn, is_pass
from auditor.words import words

_STOP = "###STOP###"
_TELLING_LENGTH = 4
"""A shorter value, such as `no` or `2`, stands in any message."""


def hung_up(one: Regraded, record: Record, grader: Grader, writes: Callable[[Action], bool]) -> Blame | None:
    """The agent proposed what was still to do, the user agreed and left, and nothing had been lost until then."""
    last = record.messages[-1] if record.messages else {}
    failed = not is_pass(one.recorded if one.reward is None else one.reward)
    if not failed or one.trial.crashed or last.get("role") != "user" or _STOP not in str(last.get("content")):
        return None
    made = [call for call in successful_calls(record.messages) if writes(call)]
    expected = [call for call in one.task.criteria.actions if writes(call)]
    missing = _without(expected, made)
    answer = str(last["content"]).replace(_STOP, "").strip()
    if not (missing and answer):
        return None
    *earlier, _ = one.turns
    if not earlier or earlier[-1].role != "assistant" or not _consents(Text(answer), Text(earlier[-1].text)):
        return None
    talk = Text("\n".join([*_since_last_call(earlier), answer]))
    proposed = [call for call in missing if call.requestor != "user" and _is_named(call, talk)]
    if not proposed:
        return None
    if grader.toolbox:
        attempt = attempt_of(record.messages, record.ending, one.task)
        rest = [*missing, *(call for call in one.task.criteria.actions if not writes(call))]
        completed = replace(attempt, calls=(*attempt.calls, *rest), said=(*attempt.said, *one.task.criteria.must_say))
        # A statement's recorded verdict is of the conversation that was cut off.
        already_lost = grader.grade(one.task, replace(record, verdicts={}), completed).failed
    else:
        already_lost = bool(_without(made, expected))
    if already_lost:
        return None
    explanation = f"The user confirmed and hung up in one message, before the agent could call {proposed[0].name}."
    return Blame("user", "hung-up", explanation, turn=len(one.turns), quote=clip(str(last["content"])))


def _without(calls: Sequence[Action], others: Sequence[Action]) -> list[Action]:
    keys = {call.key for call in others}
    return [call for call in calls if call.key not in keys]


def _since_last_call(turns: Sequence[Turn]) -> list[str]:
    return [turn.text for turn in takewhile(lambda turn: turn.role != "tool", reversed(turns))]


def _is_named(call: Action, talk: Text) -> bool:
    values = (str(value) for _, value in leaves(call.arguments) if not isinstance(value, bool | None))
    return any(len(value) >= _TELLING_LENGTH and talk.has(value) for value in values)


def _consents(answer: Text, question: Text) -> bool:
    """Only words tell a yes from a no. In a language that `words.toml` lacks, nothing is reported."""
    opening = Text(answer.sentences[0]) if answer.sentences else answer
    denied = words("consent", "reserved") | words("english", "negations")
    if not opening.words or _has_any(opening, denied) or re.search(r"n['’]t\b", opening.folded):
        return False
    if _has_any(opening, words("consent", "outright")):
        return True
    yes = {fold(word) for word in words("consent", "yes")}
    says_yes = opening.words[0] in yes or any(UNSPACED.match(w) and opening.folded.startswith(w) for w in yes)
    return says_yes and any(_has_any(text, words("consent", "to_act")) for text in (question, opening))


def _has_any(text: Text, phrases: frozenset[str]) -> bool:
    return any(fold(wanted) in text.folded if UNSPACED.match(wanted) else text.has(wanted) for wanted in phrases)
