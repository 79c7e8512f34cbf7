"""A small agent with one tool, for the tests of conversations."""

from fake_vendor import Turn

from auditor.llm.chat import Chat, Message, ToolSpec
from auditor.llm.client import Client
from auditor.llm.options import ModelOptions
from auditor.llm.request import Failure

LOOK = ToolSpec("look", "Look at a thing.", {"type": "object", "properties": {"at": {"type": "string"}}})


def talk(model, opening="Look around.", sample=0, tools=(LOOK,)):
    """The messages up to the first reply without calls, or the failure."""
    messages = [Message("assistant", "Hello."), Message("user", opening)]
    while True:
        reply = yield Chat(model, "Help the user.", messages, tools, sample)
        if isinstance(reply, Failure):
            return reply
        messages.append(reply)
        if not reply.calls:
            return messages
        messages += [Message("tool", f"saw {call.parsed()}", call_id=call.id) for call in reply.calls]


def look_then_say(times):
    def answer(call):
        looked = sum(role == "tool" for role, _, _ in call.history)
        return Turn(calls=[("look", {"at": str(looked)})]) if looked < times else "Done."

    return answer


def converse(conversations, **options):
    with Client(ModelOptions(**options)) as client:
        return client.converse(conversations)
