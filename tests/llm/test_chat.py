"""What a conversation puts on the wire, and what it makes of the replies, with both SDKs."""

import json

import pytest
from fake_vendor import REFUSAL, TRUNCATION, Raw, Turn
from llm.fixtures import MODELS
from llm.talk import LOOK, converse, look_then_say, talk

from auditor.llm.chat import Chat, Message, ToolCall, ToolSpec
from auditor.llm.chat_wire import openai_chat
from auditor.llm.request import Request, Schema


@pytest.fixture
def play(server, vendor):
    def run(*replies, **options):
        server.script(*replies)
        [result] = converse([talk(MODELS[vendor], **options)], base_url=server.url, retries=0)
        return result

    return run


def test_a_single_turn_keeps_its_released_key():
    class Verdict(Schema):
        sound: bool

    assert (
        Request("openai/m", "policy", "task", Verdict).id
        == "ac01f46730a6f2e61d1144091b6863e376c0ae6358496a9f3732eb3f6c37da7a"
    )


def test_parallel_calls_get_their_results_and_replies_carry_their_cost(play, server, vendor):
    server.key = "none"
    calls = [("look", {"at": "é"}), ("look", {"at": "b"})]
    messages = play(Turn("Wait.", calls), "Done.")
    assert server.calls[1].history[-3:] == [
        ("assistant", "Wait.", calls),
        ("tool", "saw {'at': 'é'}", []),
        ("tool", "saw {'at': 'b'}", []),
    ]
    assert (messages[-1].text, messages[-1].tokens.input) == ("Done.", 1000)
    assert messages[-1].cost == pytest.approx({"openai": 0.0035, "anthropic": 0.0045}[vendor])
    again = play()
    assert (again, again[-1].cost, len(server.calls)) == (messages, messages[-1].cost, 2)


@pytest.mark.parametrize("arguments", ['{"at": ', "[1]", '{"at": NaN}'])
def test_malformed_arguments_arrive_as_written_and_can_be_sent_back(play, arguments):
    messages = play(Turn(calls=[("look", arguments)]), "Sorry.")
    [call] = messages[2].calls
    assert (call.arguments, call.parsed(), messages[-1].text) == (arguments, None, "Sorry.")


def test_missing_repeated_and_odd_ids_are_mended(play):
    ids = [None, "a", "a", "functions.look:0", "x" * 80]
    messages = play(Turn(calls=[("look", {})] * 5, ids=ids), Turn(calls=[("look", {})], ids=["a"]), "Done.")
    assert len({call.id for message in messages for call in message.calls}) == 6
    assert messages[-1].text == "Done."


def test_tools_that_a_vendor_would_refuse_are_adapted(play, server):
    schema = {"properties": {"ids": {"type": "array"}}, "anyOf": [{"required": ["ids"]}]}
    tools = [ToolSpec("shop.look", parameters=schema), ToolSpec("shop look"), ToolSpec("x" * 70)]
    server.answer = lambda call: "Done." if len(call.history) > 3 else Turn(calls=[(n, {}) for n in call.tools])
    assert [call.name for call in play(tools=tools)[2].calls] == [tool.name for tool in tools]


def test_reasoning_goes_back_unchanged(play, server, vendor):
    play(Turn("Wait.", [("look", {})], thinking="hm"), "Done.")
    sent = server.calls[1].body["messages"][-2]
    if vendor == "anthropic":
        assert [block["type"] for block in sent["content"]] == ["thinking", "redacted_thinking", "text", "tool_use"]
        assert sent["content"][0] == {"type": "thinking", "thinking": "hm", "signature": "signed hm"}
    else:
        assert (sent["reasoning_content"], sent["reasoning_details"][0]["data"]) == ("hm", "sealed")
        assert sent["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "signed hm"}}


@pytest.mark.parametrize(
    ("replies", "reason"),
    [([Turn(), " "], "empty"), ([TRUNCATION], "cut off"), ([REFUSAL], "refused"), ([Raw("<p>")], "model API")],
)
def test_a_reply_that_is_none_is_a_failure_and_is_not_kept(play, replies, reason):
    assert reason in play(*replies).reason
    assert play("Done.")[-1].text == "Done."


def test_an_empty_reply_is_asked_for_again(play):
    assert play(Turn(), "Done.")[-1].text == "Done."


@pytest.mark.parametrize("text", ["", " ", "half a pair \ud83d"])
def test_any_text_can_be_sent(play, text):
    assert play("Done.", opening=text)[-1].text == "Done."


def test_the_growing_prefix_is_marked_for_the_vendors_cache(server):
    server.answer = look_then_say(3)
    converse([talk(MODELS["anthropic"])], base_url=server.url)
    marked = ["cache_control" in json.dumps(message) for message in server.calls[-1].body["messages"]]
    assert marked == [False] * 6 + [True, False, True]
    chats = [Chat("openai/m", "policy", [Message("user", text)], [LOOK]) for text in "ab"]
    assert len({openai_chat(chat, 1, own_server=True)["prompt_cache_key"] for chat in chats}) == 1
    assert "prompt_cache_key" not in openai_chat(chats[0], 1, own_server=False)


def test_the_key_holds_all_that_is_sent_and_no_cost():
    def key(sample=0, tools=(), **reply):
        return Chat("openai/m", "policy", [Message("assistant", "Hi", **reply)], tools, sample).id

    others = [key(sample=1), key(tools=[LOOK]), key(calls=[ToolCall("a", "look", "")]), key(reasoning={"a": 1})]
    assert len({key(), *others}) == 5
    assert key(cost=1.0) == key()
    assert len(key()) == 64
