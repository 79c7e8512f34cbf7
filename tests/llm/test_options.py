"""Sampling, headers, prices and a server for each model."""

import os
from pathlib import Path

import pytest
from fake_vendor import FakeVendor, Status, content, read_requests, write_answers
from llm.fixtures import MODELS
from llm.shop import shop, unassessed
from llm.talk import converse, talk

from auditor.cli.servers import without_headers

SECRET = "team-secret-98765"


@pytest.mark.parametrize(
    ("flag", "field", "value"),
    [
        ("--temperature", "temperature", 0),
        ("--reasoning-effort", "reasoning_effort", "low"),
        ("--model-seed", "seed", 0),
    ],
)
def test_an_option_that_changes_answers_is_sent_and_has_its_own_cache(judge, server, flag, field, value):
    for options in ((), (flag, value), (flag, value), ()):
        judge("openai", *options)
    assert [call.body.get(field) for call in server.calls] == [None] * 3 + [value] * 3


@pytest.mark.parametrize("options", [(), ("--batch",)])
def test_anthropic_gets_them_under_its_own_names(judge, server, options):
    judge("anthropic", "--reasoning-effort", "low", "--temperature", 1, *options)
    body = server.calls[0].body
    assert (body["output_config"]["effort"], body["temperature"], server.calls[0].schema) == ("low", 1, "Judgement")


def test_each_trial_has_its_own_seed(server):
    converse([talk("openai/m", sample=trial) for trial in range(3)], base_url=server.url, seed=10)
    assert sorted(call.body["seed"] for call in server.calls) == [10, 11, 12]


def test_exported_answers_fit_only_the_options_that_they_were_sampled_with(judge, tmp_path):
    judge("openai", "--temperature", 0.5, "--export-requests", tmp_path / "asked")
    assert read_requests(tmp_path / "asked")[0]["body"]["temperature"] == 0.5
    answers = write_answers(tmp_path / "asked", tmp_path / "answers")
    assert [judge("openai", "--answers", answers, *more).status for more in ((), ("--temperature", 0.5))] == [3, 0]


def test_an_option_that_the_model_refuses_stops_the_run_and_is_named(judge, server):
    server.answer = lambda call: Status(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    result = judge("openai", "--temperature", 0)
    assert (result.status, len(server.calls), "refuses --temperature" in result.err) == (2, 1, True)


def test_a_header_is_sent_and_written_nowhere(judge, server, vendor, tmp_path):
    server.answer = lambda call: Status(400, f"Bad token {SECRET}") if "kettle" in call.prompt else content(call)
    options = ("--header", f"X-Team: Bearer {SECRET}", "--out", tmp_path / "out")
    results = [judge(vendor, *options), judge(vendor, *options, "--export-requests", tmp_path / "out" / "asked")]
    assert {call.headers["x-team"] for call in server.calls} == {f"Bearer {SECRET}"}
    assert "Bad token [key]" in unassessed(results[0])["kettle"]
    assert not any(SECRET in result.out + result.err for result in results)
    files = [*(tmp_path / "out").rglob("*"), *Path(os.environ["AUDIT_CACHE_DIR"]).rglob("*")]
    assert [file for file in files if file.is_file() and SECRET.encode() in file.read_bytes()] == []
    assert SECRET not in str(without_headers(["--header", f"A: {SECRET}", f"--header=openai/q:8b=A:{SECRET}"]))


def test_a_models_own_server_gets_only_its_own_key_and_headers(judge, server, vendor, monkeypatch):
    monkeypatch.setenv(f"{vendor.upper()}_CUSTOM_HEADERS", f"X-Corp: {SECRET}\nAuthorization: Bearer {SECRET}")
    for variable in (f"{vendor.upper()}_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, SECRET)
    monkeypatch.setenv("OWN_KEY", "own-key")
    model = f"{vendor}/qwen:8b"
    with FakeVendor() as own:
        flags = ("--server", f"{model}={own.url}", "--key-env", f"{model}=OWN_KEY", "--header", f"{model}=X-Own: 1")
        assert judge(vendor, "--judge", model, *flags, "--header", f"X-Team: {SECRET}").status == 0
    assert (own.keys, own.calls[0].headers["x-own"]) == ({"own-key"}, "1")
    assert SECRET not in str([call.headers for call in own.calls])
    shared = server.calls[0].headers
    assert (shared["x-corp"], shared["x-team"], "x-own" in shared) == (SECRET, SECRET, False)


def test_a_given_price_allows_a_budget(judge, server, folder):
    shop(folder, 12)
    server.usage = (100_000, 10_000)
    priced = ("openai/home-made", "--price", "openai/home-made=2,10")
    assert judge(*priced, "--dry-run").json["cost"] > 0
    assert "3 calls, 300,000 input and 30,000 output tokens, $0.90" in judge(*priced, "--max-cost", 1).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--header", SECRET), "Write --header"),
        (("--header", f"A: {SECRET}é"), "HTTP does not allow"),
        (("--price", "openai/gpt-4o=2"), "INPUT,OUTPUT"),
        (("--price", "openai/gpt-4o=-1,nan"), "finite"),
        (("--price", "openai/gpt4o=1,2"), "does not ask"),
        (("--key-env", "openai/gpt-4o=KEY"), "needs its server"),
        (("--server", "openai/gpt-4o=localhost"), "http or https URL"),
        (("--judge", MODELS["anthropic"], "--model-seed", 1), "takes no seed"),
        (("--timeout", "inf"), "finite"),
    ],
)
def test_a_bad_option_asks_nothing(judge, server, options, message):
    result = judge("openai", *options)
    assert (result.status, server.calls, message in result.err, SECRET in result.err) == (2, [], True, False)


def test_a_server_for_a_misspelled_model_asks_nothing(judge, server):
    assert (judge("openai", "--server", f"openai/gpt4o={server.url}").status, server.calls) == (2, [])
