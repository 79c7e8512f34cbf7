"""Stand-ins that behave as each kind of server does, by its documentation, its source or its users' reports."""

import json
from typing import Literal

import pytest
from fake_vendor import OFF_SCHEMA, Status, content, judgement, write_answers
from llm.fixtures import MODELS
from llm.shop import shop, unassessed
from llm.talk import converse, look_then_say, talk

from auditor.llm.cost import price
from auditor.llm.request import Failure, Request, Schema, Tokens


def size(messages):
    return len(json.dumps(messages, ensure_ascii=False))


def counting(count, **fields):
    """A server that reports `count(call)` tokens of input."""

    def amend(call, body):
        return body | fields | {"usage": {next(iter(body["usage"])): count(call)}}

    return amend


def ollama(context, **fields):
    """It drops the oldest messages that do not fit, and then cuts what is still too long to half the context."""

    def count(call):
        system, *rest = call.body["messages"]
        while len(rest) > 1 and size([system, *rest]) // 4 > context:
            rest.pop(0)
        tokens = size([system, *rest]) // 4
        return tokens if tokens <= context else context // 2 + 2

    return counting(count, **fields)


OLLAMA = {"system_fingerprint": "fp_ollama"}
LONG = {"kettle": "You are in no hurry at all. " * 1500}


@pytest.mark.parametrize("fields", [OLLAMA, {}], ids=["direct", "behind a gateway"])
def test_a_cut_prompt_gives_no_score_and_is_not_cached(judge, server, folder, fields):
    shop(folder, said=LONG)
    server.amend = ollama(8192, **fields)
    result = judge("openai/qwen")
    assert (result.status, list(unassessed(result))) == (3, ["kettle"])
    assert "cut the prompt to 4,098 tokens" in unassessed(result)["kettle"]
    assert f"Models: {len(server.calls)} calls" in result.err

    server.amend, server.answer = ollama(32_768, **fields), lambda call: judgement(fit=4)
    assert judge("openai/qwen").json["metrics"]["fit"] == 8


def test_a_conversation_fails_when_ollama_drops_its_oldest_messages(server):
    server.answer, server.amend = look_then_say(40), ollama(2048, **OLLAMA)
    [result] = converse([talk("openai/qwen", "Look around. " * 400)], base_url=server.url)
    assert "cut the prompt" in result.reason

    server.amend = ollama(32_768, **OLLAMA)
    [result] = converse([talk("openai/qwen", "Look around. " * 400)], base_url=server.url)
    assert result[-1].text == "Done."


def whole(call):
    return size([call.body.get("system"), call.body["messages"]])


@pytest.mark.parametrize(
    "count",
    [
        lambda call: 0,
        lambda call: 1500 if call.prefix.startswith("You") else whole(call) // 4,
        lambda call: whole(call) // 20 + call.prompt.count("and "),
    ],
    ids=["no usage", "only uncached tokens", "few tokens a character"],
)
def test_a_low_count_alone_is_no_alarm(judge, server, vendor, folder, count):
    shop(folder, said=LONG)
    server.amend = counting(count)
    assert unassessed(judge(vendor)) == {}


def test_a_plausible_count_costs_no_extra_call(judge, server, vendor):
    server.amend = counting(lambda call: whole(call) // 4)
    assert (judge(vendor).status, len(server.calls)) == (0, 3)


def test_a_cut_prompt_in_a_file_of_answers_gives_no_score(judge, folder, tmp_path):
    shop(folder, said=LONG)
    judge("openai", "--export-requests", tmp_path / "asked")
    rows = [json.loads(line) for line in write_answers(tmp_path / "asked", tmp_path / "a").read_text().splitlines()]
    for row in rows:
        row["response"]["body"] |= OLLAMA | {"usage": {"prompt_tokens": 4098}}
    (tmp_path / "a").write_text("\n".join(map(json.dumps, rows)))
    assert list(unassessed(judge("openai", "--answers", tmp_path / "a"))) == ["kettle"]


def test_ollama_gets_the_output_limit_that_it_reads(judge, server):
    judge("openai/gpt-oss:20b", "--max-output-tokens", 700)
    converse([talk("openai/qwen")], base_url=server.url, max_output_tokens=700)
    assert {(call.body["max_tokens"], "max_completion_tokens" in call.body) for call in server.calls} == {(700, False)}


@pytest.mark.parametrize(
    ("model", "word", "refusal"),
    [
        ("o3", "max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("gpt-4o", "maxLength", "Invalid schema for response_format: 'maxLength' is not permitted."),
        ("gpt-5.6", "prompt_cache_breakpoint", "Unknown parameter: 'prompt_cache_breakpoint'."),
    ],
)
def test_what_a_gateway_refuses_is_left_out_from_then_on(judge, server, model, word, refusal):
    server.answer = lambda call: Status(400, refusal) if word in json.dumps(call.body) else content(call)
    assert (judge(f"openai/{model}").status, len(server.calls)) == (0, 4)


def test_azure_gets_its_query_its_key_and_a_schema_that_it_supports(judge, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "azure-key-123")
    url = server.url.replace("/v1", "/openai/deployments/mine?api-version=2024-10-21")
    assert judge("openai/mine", "--base-url", url).status == 0
    call = server.calls[0]
    assert call.target == "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    assert (call.headers["api-key"], call.body["max_completion_tokens"]) == ("azure-key-123", 16_000)
    schema = json.dumps(call.body["response_format"])
    assert ("maxLength" in schema, "maxItems" in schema, "At most" in schema) == (False, False, True)


@pytest.mark.parametrize(
    ("name", "marked"), [("gpt-5.6", True), ("gpt-6-mini", True), ("gpt-5.5", False), ("gpt-35", False)]
)
def test_newer_gpt_models_get_a_breakpoint_after_the_prefix(judge, server, name, marked):
    judge(f"openai/{name}", "--task", "task-lamp")
    converse([talk(f"openai/{name}")], base_url=server.url)
    assert ["prompt_cache_breakpoint" in str(call.body["messages"][0]) for call in server.calls] == [marked] * 2
    # A conversation needs the implicit breakpoint too, for its growing end.
    assert ["prompt_cache_options" in call.body for call in server.calls] == [marked, False]


def test_cache_writes_are_counted_at_their_price(judge, server):
    usage = {"prompt_tokens": 100_000, "prompt_tokens_details": {"cache_write_tokens": 100_000}}
    server.amend = lambda call, body: body | {"usage": usage}
    cost = 1.25 * price("openai/gpt-5.6", Tokens(100_000))
    assert f"${cost:.2f}" in judge("openai/gpt-5.6", "--task", "task-lamp").err


def test_geminis_thinking_is_counted_as_output(judge, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 3100}
    server.amend = lambda call, body: body | {"usage": usage}
    cost = price("google/gemini-2.5-pro", Tokens(3000, 6300))
    assert f"6,300 output tokens, ${cost:.4f}" in judge("google/gemini-2.5-pro").err


def test_vllms_overflow_keeps_its_numbers_and_names_the_remedy(judge, server):
    words = "'max_tokens' or 'max_completion_tokens' is too large: 16000. This model's maximum context length is 8192"
    server.script(Status(400, words + " tokens and your request has 4100 input tokens"), on="kettle")
    reason = unassessed(judge("openai/qwen"))["kettle"]
    assert all(part in reason for part in ("8192", "4100", "lower --max-output-tokens"))


def test_a_403_is_about_the_model_and_not_the_key(judge, server, vendor, monkeypatch):
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", "a-good-key")
    server.answer = lambda call: Status(403, "Project p1 does not have access to this model")
    error = judge(vendor).err
    assert ("Project p1" in error, "key was refused" in error) == (True, False)


def test_an_answer_whose_schema_was_not_enforced_is_discarded_and_sent_again(judge, server):
    server.script(OFF_SCHEMA, judgement(fit=4), on="kettle")
    result = judge("anthropic")
    first, second = server.asked("kettle")
    assert (result.json["metrics"]["fit"], first.body) == (8, second.body)
    assert "Models: 4 calls" in result.err

    server.script(OFF_SCHEMA, "Second try.")
    assert converse([talk(MODELS["anthropic"])], base_url=server.url)[0][-1].text == "Second try."


def test_a_choice_in_another_letter_case_is_the_same_choice():
    class Picks(Schema):
        picks: list[Literal["often", "rarely"]]

    parse = Request("m", "", "", Picks).parse
    assert parse('{"picks": ["Often", "RARELY"]}').picks == ["often", "rarely"]
    assert isinstance(parse('{"picks": ["Often", "never"]}'), Failure)
