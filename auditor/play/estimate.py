"""For a dry run: the requests that the rest of a conversation is likely to make."""

from collections.abc import Mapping, Sequence

from auditor.benchmark import Part
from auditor.benchmark.script import Script
from auditor.llm.chat import Conversation, Message, ToolCall, made_up_id
from auditor.play.grading import statements_request
from auditor.play.model import Played
from auditor.play.roles import AGENT, Role
from auditor.play.scripted import begin_turn
from auditor.play.transcript import Transcript
from auditor.runs.conversation import TURN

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
            _add_call(transcript, mark, calls)
        else:
            length = _AGENT_CHARACTERS if side == AGENT else _USER_CHARACTERS
            transcript.add_reply(Message("assistant", mark.ljust(length)))
    if judge and trial.task.criteria.statements and trial.task.criteria.grades(Part.STATEMENTS):
        yield statements_request(trial, judge)


def likely_rest_of_script(
    trial: Played, transcript: Transcript, script: Script, roles: Sequence[Role]
) -> Conversation[None]:
    """In each turn that is left the agent makes the expected calls, one to a request, and then answers."""
    if not script.runs_calls:
        return
    mark = made_up_id(trial.task.fingerprint, trial.number)
    reached = max((record.get(TURN, 1) for record in transcript.records), default=1)
    expected = {number: len(turn.calls) for number, turn in enumerate(trial.task.turns, 1)}
    for number in range(reached, len(roles) + 1):
        if number > reached:
            begin_turn(transcript, script.cues[number - 1], number)
        for _ in range(expected.get(number, 1)):
            yield roles[number - 1].asked(transcript.views[AGENT], trial.number)
            _add_call(transcript, mark, len(transcript.records))
        yield roles[number - 1].asked(transcript.views[AGENT], trial.number)
        transcript.add_reply(Message("assistant", mark.ljust(_AGENT_CHARACTERS)))


def _add_call(transcript: Transcript, mark: str, number: int) -> None:
    call = ToolCall(f"{mark}{number}", "tool", mark.ljust(_CALL_CHARACTERS))
    transcript.add_reply(Message("assistant", calls=[call]))
    transcript.add_result(mark.ljust(_RESULT_CHARACTERS), error=False)
