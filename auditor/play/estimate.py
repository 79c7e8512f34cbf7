"""For a dry run: the requests that the rest of a conversation is likely to make."""

from collections.abc import Mapping

from auditor.benchmark import Part
from auditor.llm.chat import Conversation, Message, ToolCall, made_up_id
from auditor.play.grading import statements_request
from auditor.play.model import Played
from auditor.play.roles import AGENT, Role
from auditor.play.transcript import Transcript

# The shape of a typical recorded conversation. docs/play.md says how well it fits them.
_EXCHANGES = 6
"""In each the user writes, and the agent makes a call and answers. Then the user ends it."""
_USER_CHARACTERS, _AGENT_CHARACTERS, _CALL_CHARACTERS, _RESULT_CHARACTERS = 200, 650, 150, 1_000
_CALLS = 5


def likely_rest(
    trial: Played, transcript: Transcript, roles: Mapping[str, Role], judge: str | None
) -> Conversation[None]:
    """Goes on with filler for every message. A client on a dry run counts each request, and sends none."""
    # Equal requests are counted once, so the filler differs from trial to trial.
    mark = made_up_id(trial.task.fingerprint, trial.number)
    calls = sum(bool(message.calls) for message in transcript.views[AGENT])
    while True:
        side = transcript.turn
        yield roles[side].asked(transcript.views[side], trial.number)
        heard = sum(message.role == "user" for message in transcript.views[AGENT])
        if side != AGENT and heard >= _EXCHANGES:
            break
        if side == AGENT and calls < min(heard, _CALLS):
            calls += 1
            call = ToolCall(f"{mark}{calls}", "tool", mark.ljust(_CALL_CHARACTERS))
            transcript.add_reply(Message("assistant", calls=[call]))
            transcript.add_result(mark.ljust(_RESULT_CHARACTERS), error=False)
        else:
            length = _AGENT_CHARACTERS if side == AGENT else _USER_CHARACTERS
            transcript.add_reply(Message("assistant", mark.ljust(length)))
    if judge and trial.task.criteria.statements and trial.task.criteria.grades(Part.STATEMENTS):
        yield statements_request(trial, judge)
