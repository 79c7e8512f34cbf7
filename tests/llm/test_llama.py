"""Both SDKs against a real llama.cpp server. The model is tiny: this proves the plumbing, not the verdicts."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pytest
from llm.shop import by_good, unassessed
from llm.talk import LOOK, converse
from support import provided

from auditor.files import datasets_dir
from auditor.judges.schema import Judgement
from auditor.llm.chat import Chat, Message, ToolCall

# conda-forge's build uses no recent CPU instructions, so half-precision attention is slow.
QUICK = ("-t", 1, "-np", 1, "-fa", "off", "-ctk", "f32", "-ctv", "f32")
# Room for the short rubric and its answer, but not for the full one.
CONTEXT = 1792


class Brief(Judgement):
    """The real schema with short fields, since the tiny model fills each one to its limit."""

    @classmethod
    def model_json_schema(cls, *arguments, **options):
        text = json.dumps(Judgement.model_json_schema(*arguments, **options))
        text = re.sub(r'"maxLength": \d+', '"maxLength": 12', text)
        return json.loads(re.sub(r'"maxItems": \d+', '"maxItems": 1', text))


@pytest.fixture
def llama(tmp_path):
    program, model = provided("LLAMA_SERVER", "llama"), provided("LLAMA_MODEL", "llama")

    @contextmanager
    def serving(*options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [program, "-m", model, "--host", "127.0.0.1", "--port", port, "-c", CONTEXT, *QUICK]
        command += ["--alias", "smol", "--temp", 0, *options]
        log = tmp_path / "llama.log"
        with log.open("w") as out, subprocess.Popen(list(map(str, command)), stdout=out, stderr=out) as server:
            try:
                deadline = time.monotonic() + 120
                while not is_ready(port):
                    assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.1)
                yield f"http://127.0.0.1:{port}/v1"
            finally:
                server.kill()

    return serving


def is_ready(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    with suppress(OSError):
        connection.request("GET", "/health")
        with connection.getresponse() as response:
            return response.status == 200
    return False


@pytest.fixture
def ask(cli, folder, vendor, monkeypatch):
    monkeypatch.setattr("auditor.judges.model.Judgement", Brief)

    def run(url, *options):
        model = ("--judge", f"{vendor}/smol", "--base-url", url, "--no-rebuttal", "--retries", 0, "--timeout", 300)
        return cli("run", folder, "--task", "task-lamp", *model, "--format", "json", *options)

    return run


def test_a_real_server_gives_a_verdict_and_its_faults_give_their_reasons(llama, ask, vendor, tmp_path):
    # On Anthropic's API, llama.cpp enforces only a schema that it was started with.
    schema = tmp_path / "schema.json"
    schema.write_text(json.dumps(Brief.as_json_schema()))
    options = ("--jinja",) if vendor == "openai" else ("--no-jinja", "--json-schema-file", schema)
    with llama(*options) as url:
        too_long = ask(url)
        cut_off = ask(url, "--rubric", "paper", "--max-output-tokens", 3)
        judged = ask(url, "--rubric", "paper")
    assert (too_long.status, cut_off.status) == (3, 3)
    assert "too long for the model's context" in unassessed(too_long)["lamp"]
    assert "cut off" in unassessed(cut_off)["lamp"]
    assert (judged.status, unassessed(judged)) == (0, {})
    assert 1 <= by_good(judged)["lamp"]["scores"]["fit"] <= 10
    assert "Models: 1 call" in judged.err
    # The server has stopped, so this can only come from the cache.
    assert ask(url, "--rubric", "paper").json == judged.json


# The tiny model's own template has no tools. This one shows them, and the calls and results so far.
TOOL_TEMPLATE = """{% if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


def test_a_real_server_takes_calls_and_results_and_makes_a_call(llama, vendor):
    def conversation():
        messages = [Message("assistant", "Hello.")]
        for number, arguments in enumerate(['{"at": ', '{"at": "cat"}', '{"at": "dog"}', '{"at": "cup"}']):
            call = ToolCall(f"call{number}", "look", arguments)
            messages += [
                Message("user", f"Look at the {(call.parsed() or {}).get('at', 'sky')}."),
                Message("assistant", calls=[call]),
                Message("tool", "Seen.", call_id=call.id),
            ]
        return (yield Chat(f"{vendor}/smol", "", [*messages, Message("user", "Look at the hat.")], [LOOK]))

    with llama("--jinja", "--chat-template", TOOL_TEMPLATE) as url:
        [reply] = converse([conversation()], base_url=url, retries=0, max_output_tokens=60)
    assert isinstance(reply, Message), reply
    assert [(call.name, call.parsed()) for call in reply.calls] == [("look", {"at": "hat"})]
    assert reply.tokens.input > 100


def test_a_real_server_plays_a_turn_of_each_side_of_the_demo(llama, cli, tmp_path):
    # Short words and one tool, since the server reads a few dozen tokens a second.
    source = shutil.copytree(datasets_dir() / "demo", tmp_path / "demo", ignore=shutil.ignore_patterns("rules.toml"))
    (source / "policy.md").write_text("Ask for the customer's email address.")
    (source / "tools.json").write_text(json.dumps(json.loads((source / "tools.json").read_bytes())[:1]))
    (prompt := tmp_path / "prompt.md").write_text("Reply in one short sentence.")
    players = ("--agent", "openai/smol", "--user", "anthropic/smol", "--agent-prompt", prompt, "--user-prompt", prompt)
    limits = ("--task", "new-phone", "--max-steps", 2, "--max-output-tokens", 200, "--retries", 0)
    with llama("--jinja", "--chat-template", TOOL_TEMPLATE) as url:
        result = cli(
            "play", source, "--replay", sys.executable, *players, *limits, "--base-url", url, "--out", tmp_path
        )
    assert result.status == 0, result.out
    [trial] = json.loads((tmp_path / "results.json").read_bytes())["simulations"]
    assert (trial["termination_reason"], trial["reward_info"]["reward"]) == ("max_steps", 0)
    spoken = [(one["role"], one["usage"]["completion_tokens"] > 0) for one in trial["messages"][1:3]]
    assert spoken == [("user", True), ("assistant", True)]
