"""Each fault of a live call ends in a retry, in a task not assessed, or in a stop with the remedy."""

import json
import os
from pathlib import Path

import pytest
from fake_vendor import DROP, HANG, RATE_LIMIT, REFUSAL, TOO_LONG, TRUNCATION, Raw, Status, judgement
from llm.fixtures import MODELS
from llm.shop import by_good, shop, unassessed

KEY = "gateway-secret-0123456789"

PASSING = {
    "429": RATE_LIMIT,
    "500": Status(500),
    "529": Status(529, "Overloaded"),
    "dropped": DROP,
    "invalid JSON": '{"fit": ',
    "off the scale": judgement(fit=11),
}
# The fault, words of the reason, and the calls made for that task with one retry.
LASTING = {
    "429": (RATE_LIMIT, "HTTP 429: Rate limit reached", 2),
    "503": (Status(503, "Unavailable"), "HTTP 503: Unavailable", 2),
    "dropped": (DROP, "cannot connect", 2),
    "refusal": (REFUSAL, "refused", 1),
    "truncation": (TRUNCATION, "--max-output-tokens", 1),
    "invalid JSON": ("I think it is fine.", "invalid answer", 2),
    "off the scale": (judgement(fit=11), "invalid answer: fit", 2),
    "empty": (" ", "empty", 1),
    "too long": (TOO_LONG, "too long for the model's context", 1),
    "too large": (Status(413), "too long for the model's context", 1),
    "HTML": (Raw("<html>Sign in</html>"), "--base-url", 1),
    "broken body": (Raw('{"choices": [', "application/json"), "unreadable response", 1),
    "another API": (Raw('{"status": "ok"}', "application/json"), "--base-url", 1),
    "a list": (Raw("[1]", "application/json"), "--base-url", 1),
    "error with 200": (Raw('{"error": {"message": "Upstream down"}}', "application/json"), "Upstream down", 1),
}


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried(judge, server, vendor, fault):
    server.script(PASSING[fault], on="kettle")
    result = judge(vendor)
    assert (result.status, unassessed(result)) == (0, {})
    assert len(server.asked("kettle")) == 2


@pytest.mark.parametrize("fault", LASTING)
def test_a_lasting_fault_costs_one_task_and_is_not_cached(judge, server, vendor, fault):
    answer, reason, calls = LASTING[fault]
    server.answer = lambda call: answer if "kettle" in call.prompt else judgement(fit=8)
    result = judge(vendor)
    assert result.status == 3
    assert list(unassessed(result)) == ["kettle"]
    assert reason in unassessed(result)["kettle"]
    assert reason in result.json["incomplete"][0]
    assert set(by_good(result)["kettle"]["scores"].values()) == {None}
    assert (result.json["metrics"]["fit"], result.json["assessed"][MODELS[vendor]]["fit"]) == (8, 2)
    assert len(server.asked("kettle")) == calls

    server.answer = lambda call: judgement()
    assert judge(vendor).status == 0
    assert len(server.calls) == 2 + calls + 1


def test_a_timeout_is_retried_and_then_reported(judge, server, vendor):
    server.answer = lambda call: HANG
    result = judge(vendor, "--timeout", 0.2, "--task", "task-lamp")
    assert result.status == 3
    assert "raise --timeout" in unassessed(result)["lamp"]
    server.wait_for_calls(2)
    assert len(server.calls) == 2


def test_the_second_try_is_told_what_was_wrong(judge, server, vendor):
    server.script(judgement(fit=11), on="kettle")
    judge(vendor)
    assert "11" in server.asked("kettle")[1].turns[-1]


def test_json_in_a_code_fence_is_accepted(judge, server, vendor):
    server.answer = lambda call: f"```json\n{json.dumps(judgement(fit=7))}\n```"
    assert judge(vendor).json["metrics"]["fit"] == 7


@pytest.mark.parametrize(("fault", "options"), [(Status(503), ()), (HANG, ("--timeout", 0.05))])
def test_a_server_that_is_down_is_not_asked_for_every_task(judge, server, folder, fault, options):
    shop(folder, 12)
    server.answer = lambda call: fault
    result = judge("openai", "--retries", 0, "--concurrency", 1, *options)
    assert (result.status, len(unassessed(result))) == (3, 12)
    assert sum("8 failures in a row" in reason for reason in unassessed(result).values()) == 4
    assert len(server.calls) <= 8


def test_the_text_summary_says_that_the_audit_is_incomplete(judge, server):
    server.script(REFUSAL, on="kettle")
    result = judge("openai", "--format", "text")
    assert "Incomplete: openai/gpt-4o, 1 task: the model refused" in result.out


def test_a_missing_key_stops_before_any_call(cli, server, folder, vendor, monkeypatch):
    # With --base-url no key is needed, so the SDK is kept on loopback through its own variable.
    monkeypatch.setenv(f"{vendor.upper()}_BASE_URL", server.url)
    result = cli("run", folder, "--judge", MODELS[vendor])
    assert (result.status, server.calls) == (2, [])
    assert f"set {vendor.upper()}_API_KEY" in result.err


def test_a_server_that_wants_a_key_names_the_variable_to_set(judge, server, vendor):
    server.key = KEY
    result = judge(vendor)
    assert result.status == 2
    assert f"set {vendor.upper()}_API_KEY" in result.err


@pytest.mark.parametrize("options", [(), ("--batch",)])
def test_a_wrong_key_stops_with_the_remedy(judge, server, vendor, monkeypatch, options):
    server.key = "another"
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", KEY)
    result = judge(vendor, *options)
    assert (result.status, result.out) == (2, "")
    assert f"Check {vendor.upper()}_API_KEY" in result.err
    assert KEY not in result.err


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (Status(404, "model: nonesuch"), "Check the model's name"),
        (Status(400, "Invalid model name passed in model=nonesuch"), "Check the model's name"),
        (Status(400, "Your credit balance is too low"), "no credit"),
    ],
)
def test_a_fault_of_the_whole_run_stops_after_one_call(judge, server, vendor, fault, remedy):
    server.answer = lambda call: fault
    result = judge(vendor)
    assert (result.status, len(server.calls)) == (2, 1)
    assert remedy in result.err


def test_answers_from_before_a_stop_are_kept(judge, server, vendor):
    server.script(Status(401), on="rug")
    assert judge(vendor, "--concurrency", 1).status == 2
    assert judge(vendor).status == 0
    assert len(server.calls) == 4


def test_the_key_is_sent_to_the_server_and_written_nowhere(judge, server, vendor, monkeypatch, tmp_path, caplog):
    server.key = KEY
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", KEY)
    server.answer = lambda call: Status(400, f"Bad request with {KEY}") if "kettle" in call.prompt else judgement()
    out = tmp_path / "out"
    results = [judge(vendor, "--out", out / "live"), judge(vendor, "--batch")]
    results += [judge(vendor, "--batch", "--out", out / "batch"), judge(vendor, "--export-requests", out / "requests")]
    (tmp_path / "results").write_text(json.dumps(server.batches[0][0]))
    results.append(judge(vendor, "--answers", tmp_path / "results", "--out", out / "file"))

    assert ["with [key]" in result.out for result in results] == [True, False, True, False, True]
    assert not any(KEY in result.out + result.err + caplog.text for result in results)
    files = [file for top in (out, Path(os.environ["AUDIT_CACHE_DIR"])) for file in top.rglob("*") if file.is_file()]
    assert {"report.json", "verdicts.json", "requests", "answers.sqlite"} <= {file.name for file in files}
    assert [file for file in files if KEY.encode() in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--judge", "gpt-4o"), "no known model provider"),
        (("--base-url", "127.0.0.1:1"), "must be an http or https URL"),
        (("--batch", "--export-requests", "file"), "Choose one"),
    ],
)
def test_bad_usage_asks_nothing(judge, server, options, message):
    result = judge("openai", *options)
    assert (result.status, server.calls) == (2, [])
    assert message in result.err
