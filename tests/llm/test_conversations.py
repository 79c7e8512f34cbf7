"""Many conversations, served by the cache, the budget, batches and files."""

import json
import os
import subprocess
import sys
import threading

import pytest
from fake_vendor import HANG, FakeVendor, Status, read_requests, write_answers
from llm.fixtures import MODELS
from llm.talk import converse, look_then_say, talk

from auditor.errors import AuditError
from auditor.llm.client import Client
from auditor.llm.options import ModelOptions, Server
from auditor.llm.request import Failure, Request, Schema

MODEL = MODELS["openai"]


def trials(number, model=MODEL):
    return [talk(model, sample=sample) for sample in range(number)]


def finished(results):
    return [not isinstance(result, Failure) for result in results]


def test_samples_are_asked_apart_and_equal_requests_once(server):
    server.answer, server.delay = lambda _: f"Reply {len(server.calls)}", 0.05
    results = converse([talk(MODEL, sample=sample) for sample in (0, 1, 1, 1, 1)], base_url=server.url)
    assert len(server.calls) == 2
    assert results[0] != results[1] == results[2] == results[3] == results[4]


def test_a_blocked_conversation_holds_up_no_other_and_results_keep_their_order(server):
    server.answer = look_then_say(2)
    others_ended = threading.Event()

    def blocked():
        assert others_ended.wait(60)
        return (yield from talk(MODEL, "first"))

    def last():
        result = yield from talk(MODEL, "last")
        others_ended.set()
        return result

    results = converse([blocked(), talk(MODEL, "second"), last()], base_url=server.url, concurrency=2)
    assert [result[1].text for result in results] == ["first", "second", "last"]


def test_a_conversation_can_ask_for_a_structured_answer(server):
    class Grade(Schema):
        met: bool

    def graded():
        return (yield Request(MODEL, "Grade.", "A run.", Grade))

    server.script({"met": True})
    assert [grade.met for grade in converse([graded()], base_url=server.url)] == [True]


def test_a_wrong_key_stops_all_at_once(server):
    server.script(Status(401))
    with pytest.raises(AuditError, match="API key"):
        converse(trials(20), base_url=server.url)
    assert len(server.calls) == 1


def test_a_killed_run_repeats_only_the_call_in_flight(server):
    server.answer = lambda call: HANG if len(server.calls) == 3 else look_then_say(4)(call)
    code = f"from llm.talk import *; converse([talk({MODEL!r})], base_url={server.url!r})"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as run:
        try:
            server.wait_for_calls(3)
        finally:
            run.kill()
    assert finished(converse(trials(1), base_url=server.url)) == [True]
    assert len(server.calls) == 6
    assert server.calls[3].body == server.calls[2].body


def test_the_budget_goes_to_whole_conversations(server):
    server.answer = look_then_say(4)
    with Client(ModelOptions(base_url=server.url, max_cost=0.06)) as client:
        results = client.converse(trials(8))
    # A call costs $0.0035, so there is enough for three conversations, or for two calls of each of the eight.
    assert sum(finished(results)) == 3
    assert client.budget.spent.cost <= 0.06


def test_one_name_on_two_servers_keeps_keys_and_answers_apart(server, vendor, monkeypatch):
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", "the-vendors-key")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "the-vendors-token")
    monkeypatch.setenv("OWN_KEY", "the-servers-key")
    model, labelled = f"{vendor}/m", f"{vendor}/m#user"
    server.answer = lambda _: "first"
    with FakeVendor(lambda _: "second") as second, FakeVendor(lambda _: "third") as third:
        for own, text in ((Server(second.url), "second"), (Server(third.url, "OWN_KEY"), "third")):
            results = converse([talk(model), talk(labelled)], base_url=server.url, servers={labelled: own})
            assert [result[-1].text for result in results] == ["first", text]
    assert (server.keys, second.keys, third.keys) == ({"the-vendors-key"}, {"none"}, {"the-servers-key"})
    assert [call.model for call in server.calls + second.calls] == ["m", "m"]


def test_a_servers_own_key_is_kept_out_of_failures(server, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "the-servers-key")
    server.script(Status(400, "bad request with the-servers-key"))
    [failure] = converse(trials(1), servers={MODEL: Server(server.url, "OWN_KEY")})
    assert failure.reason == "HTTP 400: bad request with [key]"


def test_batches_take_one_turn_a_run(server, vendor):
    server.answer = look_then_say(1)
    runs = [converse(trials(3, MODELS[vendor]), base_url=server.url, batch=True) for _ in range(3)]
    assert all(result.pending for result in runs[0] + runs[1])
    assert [len(batch) for batch in server.batches] == [3, 3]
    assert runs[2][0][-1].cost == pytest.approx({"openai": 0.00175, "anthropic": 0.00225}[vendor])


def test_a_batch_that_is_not_accepted_is_not_waited_for(server):
    server.service_fault = Status(400, "too many tokens queued")
    with pytest.raises(AuditError, match="No request was submitted"):
        converse(trials(1), base_url=server.url, batch=True)


def test_files_take_one_turn_a_round_and_each_model_has_its_own(tmp_path):
    requests, answers = tmp_path / "r.jsonl", []

    def run():
        return converse([talk("offline/a"), talk("offline/b")], export_requests=requests, answers=answers)

    for turn in range(2):
        assert all(result.pending for result in run())
        for name in "ab":
            own = tmp_path / f"r.offline-{name}.jsonl"
            [row] = read_requests(own)
            assert row in read_requests(requests)
            assert (row["body"]["model"], row["body"]["tools"][0]["function"]["name"]) == (name, "look")
            answers.append(write_answers(own, tmp_path / f"{name}{turn}.jsonl", look_then_say(1)))
    assert finished(run()) == [True, True]
    assert {file.read_text() for file in tmp_path.glob("r.*")} == {""}


def test_short_answers_are_read_and_an_invalid_one_is_exported_with_its_error(tmp_path):
    requests, answers = tmp_path / "r.jsonl", tmp_path / "a.jsonl"

    def give(answer):
        [row] = read_requests(requests)
        answers.write_text(json.dumps({"custom_id": row["custom_id"], "answer": answer}))
        return converse(trials(1), export_requests=requests, answers=[answers])[0]

    converse(trials(1), export_requests=requests)
    for invalid, reason in (({"text": "Hi", "tool_calls": []}, "tool_calls"), ("", "neither text nor calls")):
        assert give(invalid).pending
        assert reason in read_requests(requests)[0]["body"]["messages"][-1]["content"]
    assert give({"calls": [{"name": "look", "arguments": {"at": "it"}}]}).pending
    assert [message.text for message in give("Done.")[-2:]] == ["saw {'at': 'it'}", "Done."]


def test_a_dry_run_counts_each_next_turn():
    with Client(ModelOptions(dry_run=True)) as client:
        client.converse(trials(3))
    assert client.estimate().calls == 3
    assert client.estimate().cost > 0
