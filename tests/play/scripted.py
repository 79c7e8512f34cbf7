"""Play with scripted replies in place of models."""

import json
from collections import Counter

from auditor.llm.chat import Chat
from auditor.llm.client import Client
from auditor.llm.request import Failure
from auditor.play.options import PlayOptions
from auditor.play.trials import play
from auditor.replay.session import Session

STOP = {"text": "Thanks. ###STOP###"}


def say(text):
    return {"text": text}


def call(name, arguments=None, text=None):
    return {"text": text, "calls": [{"name": name, "arguments": arguments or {}}]}


class Scripted(Client):
    """Answers the requests of conversation number n from `scripts[n]`, in order, whichever side asks."""

    def __init__(self, scripts):
        super().__init__()
        self.scripts, self.asked = iter(scripts), []

    def converse(self, conversations, label=""):
        return [self._hold(conversation, iter(next(self.scripts))) for conversation in conversations]

    def _hold(self, conversation, script):
        reply = None
        try:
            while True:
                self.asked.append(question := conversation.send(reply))
                written = next(script, Failure("the script has ended"))
                reply = written if isinstance(written, Failure) else question.parse(json.dumps(written))
        except StopIteration as end:
            return end.value

    def chats(self, side):
        return [asked for asked in self.asked if isinstance(asked, Chat) and asked.model == f"offline/{side}"]


def played(benchmark, python, scripts, tasks=None, seconds=20, **options):
    """The results and the client."""
    client = Scripted(scripts)
    with Session(python, benchmark, seconds) as toolbox:
        return play(benchmark, tasks or benchmark.tasks, toolbox, client, PlayOptions(**options)), client


def replies_in(simulation):
    """A recorded conversation's messages after the greeting, as the models' replies."""
    return [
        {
            "text": message.get("content"),
            "calls": [{k: one[k] for k in ("id", "name", "arguments")} for one in message.get("tool_calls") or ()],
        }
        for message in simulation["messages"][1:]
        if message["role"] != "tool"
    ]


def in_rounds(cli, folder, arguments, answer):
    """Repeat a command until it asks nothing more. Gives its last result, and the requests by model."""
    requests, answers, models = folder / "requests.jsonl", folder / "answers.jsonl", Counter()
    answers.write_text("")
    while True:
        result = cli(*arguments, "--export-requests", requests, "--answers", answers)
        assert result.status != 2, result.err
        rows = [json.loads(line) for line in requests.read_text().splitlines()]
        if not rows:
            return result, models
        assert result.status == 3
        models.update(row["body"]["model"] for row in rows)
        with answers.open("a") as file:
            file.writelines(json.dumps({"custom_id": r["custom_id"], "answer": answer(r["body"])}) + "\n" for r in rows)
