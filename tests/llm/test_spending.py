"""Money is neither spent twice nor left uncounted, however a call or a run ends."""

import os
import signal
import threading

import pytest
from fake_vendor import DROP, HANG, RATE_LIMIT, Status, judgement
from llm.fixtures import MODELS, process
from llm.shop import shop, unassessed
from llm.talk import converse, talk


@pytest.mark.parametrize(("fault", "calls"), [(DROP, 4), (Status(504), 4), ("not JSON", 4), (RATE_LIMIT, 3)])
def test_each_try_that_may_be_billed_is_counted(judge, server, vendor, fault, calls):
    server.script(fault, on="kettle")
    result = judge(vendor)
    assert f"Models: {calls} calls" in result.err
    assert ("1 call whose reply never came" in result.err) == (fault in (DROP, Status(504)))


def test_timeouts_use_up_the_budget(judge, server, vendor):
    limit = judge(vendor, "--dry-run", "--task", "task-lamp").json["cost"] * 2.5
    server.answer = lambda call: HANG
    result = judge(vendor, "--timeout", 0.2, "--retries", 5, "--max-cost", limit)
    assert "Models: 2 calls" in result.err
    assert all("--max-cost" in reason for reason in unassessed(result).values())


def test_a_lost_turn_of_a_conversation_is_counted(server, vendor, capsys):
    server.script(DROP)
    converse([talk(MODELS[vendor])], base_url=server.url)
    assert "Models: 2 calls" in capsys.readouterr().err


@pytest.mark.parametrize("options", [{}, {"batch": True}])
def test_two_runs_at_once_pay_once(server, options):
    server.delay = 0.3
    both = threading.Barrier(2)

    def run():
        both.wait()
        converse([talk("openai/m")], base_url=server.url, **options)

    other = threading.Thread(target=run)
    other.start()
    run()
    other.join()
    assert len(server.calls) == 1


def interrupt(running):
    running.send_signal(signal.SIGINT)
    assert b"Ctrl-C again" in running.stderr.readline()


def test_ctrl_c_keeps_the_call_in_flight(judge, server, folder):
    pressed = threading.Event()
    server.answer = lambda call: pressed.wait(60) and judgement()
    with process(folder, server, "openai") as running:
        server.wait_for_calls(1)
        interrupt(running)
        pressed.set()
        assert (running.wait(60), len(server.calls)) == (130, 1)
    assert (judge("openai").status, len(server.calls)) == (0, 3)


def test_a_second_ctrl_c_abandons_hung_calls_and_counts_them(server, folder):
    server.script(judgement(), HANG, HANG)
    with process(folder, server, "openai") as running:
        server.wait_for_calls(3)
        interrupt(running)
        running.send_signal(signal.SIGINT)
        assert running.wait(60) == 130
        said = running.stderr.read().decode()
    assert ("Traceback" in said, "2 calls whose reply never came" in said) == (False, True)


@pytest.mark.parametrize("command", ["run", "check", "generate", "rules draft", "perturb --kind swap"])
@pytest.mark.parametrize("out", ["taken", "taken/inside"])
def test_an_out_that_cannot_be_written_is_refused_before_any_call(cli, server, folder, tmp_path, command, out):
    (tmp_path / "taken").write_text("mine")
    result = cli(*command.split(), folder, "--judge", "openai/m", "--base-url", server.url, "--out", tmp_path / out)
    assert (result.status, server.calls, "is a file, not a folder" in result.err) == (2, [], True)


def test_a_read_only_cache_gives_its_answers_and_lets_nothing_be_bought(judge, server, folder, monkeypatch):
    first = judge("openai")
    # File modes do not bind root, who runs the tests in a container.
    monkeypatch.setattr(os, "access", lambda path, mode, **_: mode != os.W_OK)
    assert judge("openai").json == first.json
    shop(folder, 4)
    results = [judge("openai"), judge("openai", "--batch")]
    assert [(result.status, "read-only" in result.err) for result in results] == [(2, True)] * 2
    assert len(server.calls) == 3


def test_a_batch_that_is_not_found_is_kept_until_the_user_gives_it_up(judge, server, vendor):
    judge(vendor, "--batch")
    server.service_fault = Status(404, "No such batch")
    for options in (["--batch"], []):
        assert "--forget-batches" in unassessed(judge(vendor, *options))["lamp"]
    server.service_fault = None
    assert (judge(vendor, "--batch").status, len(server.calls)) == (0, 3)


def test_a_batch_that_is_given_up_is_asked_anew(judge, server, vendor):
    judge(vendor, "--batch")
    server.service_fault = Status(404, "No such batch")
    assert (judge(vendor, "--forget-batches").status, len(server.calls)) == (0, 6)


@pytest.mark.parametrize("fault", [DROP, Status(504)])
def test_a_batch_whose_id_never_came_is_found_and_not_sent_again(judge, server, vendor, fault):
    server.receipt_fault = fault
    assert "not confirmed" in unassessed(judge(vendor, "--batch"))["lamp"]
    assert (judge(vendor, "--batch").status, len(server.batches)) == (0, 1)


def test_a_run_that_is_killed_while_it_submits_pays_once(judge, server, vendor, folder):
    server.receipt_fault = HANG
    with process(folder, server, vendor, "--batch"):
        server.wait_for_calls(3)
    assert (judge(vendor, "--batch").status, len(server.batches)) == (0, 1)


def test_a_batch_that_never_arrived_is_sent_again(judge, server, vendor):
    server.service_fault = DROP
    judge(vendor, "--batch", "--retries", 0)
    server.service_fault = None
    assert [judge(vendor, "--batch").status for _ in range(2)] == [3, 0]


def test_after_a_full_queue_batches_go_in_parts_that_fit(judge, server):
    limit = judge("openai", "--dry-run").json["input_tokens"] * 5 // 6
    server.batch_error = f"Enqueued token limit reached for gpt-4o in org-1. Limit: {limit:,} enqueued tokens."
    judge("openai", "--batch")
    assert "less at a time" in unassessed(judge("openai", "--batch"))["lamp"]
    server.batch_error, server.batches_end = None, False
    for _ in range(2):
        assert "waiting for room" in unassessed(judge("openai", "--batch"))["rug"]
    server.batches_end = True
    assert [judge("openai", "--batch").status for _ in range(2)] == [3, 0]
    assert [len(rows) for rows in server.batches] == [3, 2, 1]
