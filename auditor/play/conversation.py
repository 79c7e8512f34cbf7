"""τ's protocol: who speaks when, and what ends a conversation."""

from collections.abc import Mapping
from dataclasses import replace

from auditor.benchmark import Action, Task
from auditor.benchmark.environment import Environment, Toolbox
from auditor.llm.chat import Conversation
from auditor.llm.request import Failure
from auditor.play.model import Played, Record, no_answer
from auditor.play.options import PlayOptions
from auditor.play.roles import AGENT, USER, Role
from auditor.play.transcript import MALFORMED, Transcript, arguments_of
from auditor.runs.conversation import NOT_RUN
from auditor.sources.tau_calls import unwrap
from auditor.sources.tau_grade import GREETING

ENDING_MARKS = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")


def conversation(
    trial: Played, transcript: Transcript, roles: Mapping[str, Role], toolbox: Toolbox, options: PlayOptions
) -> Conversation[str]:
    """Returns τ's name for the way in which it ended."""
    for record in trial.task.initial.history or [{"role": AGENT, "content": GREETING, "cost": 0.0}]:
        transcript.add_record(record)
    steps = errors = 0
    with toolbox.open(_before_open_calls(trial.task, transcript)) as environment:
        environment.state()  # a task that cannot start is found before any model is paid
        while True:
            side = transcript.turn
            if transcript.unanswered:
                errors += make_calls(transcript, roles[side], environment)
            elif errors >= options.max_errors:
                return "too_many_errors"
            elif steps >= options.max_steps:  # as in τ, a stop in the very last step comes too late
                return "max_steps"
            elif _is_goodbye(transcript.records[-1]):
                return "user_stop"
            else:
                reply = yield roles[side].asked(transcript.views[side], trial.number)
                if isinstance(reply, Failure):
                    raise no_answer("agent" if side == AGENT else "user", reply)
                transcript.add_reply(reply)
            steps += 1


def _before_open_calls(task: Task, transcript: Transcript) -> Task:
    """Earlier messages can end in calls with no result. Those are made in the conversation, so not before it."""
    if not transcript.unanswered:
        return task
    history = list(task.initial.history)
    last = max(place for place, record in enumerate(history) if record.get("tool_calls"))
    history[last] = history[last] | {"tool_calls": history[last]["tool_calls"][: -len(transcript.unanswered)]}
    return replace(task, initial=replace(task.initial, history=tuple(history)))


def _is_goodbye(record: Record) -> bool:
    return record.get("role") == USER and any(mark in (record.get("content") or "") for mark in ENDING_MARKS)


def make_calls(transcript: Transcript, role: Role, environment: Environment) -> int:
    """Returns how many count as errors: as in τ, those that raise, and not those that return a refusal."""
    errors = 0
    for call in list(transcript.unanswered):
        action = Action(call.name, arguments_of(call), transcript.turn)
        if refusal := _refusal(action, role):
            transcript.add_result(f"Error: {refusal}", True, **{NOT_RUN: True})
            errors += 1
        else:
            (reply,) = environment.run([unwrap(action)], watched=False)
            transcript.add_result(reply.text, reply.raised)
            errors += reply.raised
    return errors


def _refusal(action: Action, role: Role) -> str | None:
    """Why a call must not reach the tools, which might carry it out."""
    if action.name not in role.reachable:
        return f"Tool '{action.name}' not found."
    takes_any_argument = role.reachable[action.name].schema.get("additionalProperties")
    return f"{action.name} got {MALFORMED}." if takes_any_argument and MALFORMED in action.arguments else None
