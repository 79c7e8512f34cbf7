"""Prices, the dry run, the budget and the vendors' prompt caching."""

import pytest
from fake_vendor import judgement
from llm.fixtures import MODELS
from llm.shop import shop, unassessed

from auditor.judges.schema import Judgement
from auditor.llm.cost import price
from auditor.llm.openai_vendor import OpenAIVendor
from auditor.llm.options import ModelOptions
from auditor.llm.request import Request
from auditor.llm.wire import Tokens, read_body


def test_a_dry_run_prices_the_calls_and_makes_none(judge, server, vendor):
    result = judge(vendor, "--dry-run")
    assert (result.status, result.json["calls"], server.calls) == (0, 3, [])
    assert result.json["input_tokens"] > 3000
    assert 0 < judge(vendor, "--dry-run", "--batch").json["cost"] < result.json["cost"]
    assert "Would make about 3 calls" in judge(vendor, "--dry-run", "--format", "text").out


def test_a_dry_run_leaves_out_what_is_cached(judge):
    judge("openai", "--task", "task-lamp")
    assert judge("openai", "--dry-run").json["calls"] == 2


def test_a_run_reports_what_it_spent(judge, vendor):
    cost = price(MODELS[vendor], Tokens(3000, 300))
    assert f"3 calls, 3,000 input and 300 output tokens, ${cost:.4f}" in judge(vendor).err


def test_an_unknown_price_is_not_zero_and_allows_no_budget(judge, server):
    assert judge("openai/home-made", "--dry-run").json["cost"] is None
    refused = judge("openai/home-made", "--max-cost", 1)
    assert (refused.status, server.calls) == (2, [])
    assert "price of openai/home-made is unknown" in refused.err
    assert "cost unknown" in judge("openai/home-made").err


def test_the_budget_stops_a_run_that_the_next_one_finishes(judge, server, vendor, folder):
    shop(folder, 12)
    server.usage = (10_000, 5_000)
    result = judge(vendor, "--max-cost", 4.5 * price(MODELS[vendor], Tokens(*server.usage)))
    assert (result.status, len(server.calls)) == (3, 4)
    assert ["--max-cost" in reason for reason in unassessed(result).values()] == [True] * 8
    assert (judge(vendor).status, len(server.calls)) == (0, 12)


def test_a_budget_of_nothing_makes_no_call(judge, server):
    assert (judge("openai", "--max-cost", 0).status, server.calls) == (3, [])


def test_the_budget_holds_when_the_server_reports_no_usage(judge, server, vendor, folder):
    shop(folder, 12)
    server.usage = None
    result = judge(vendor, "--max-cost", judge(vendor, "--dry-run").json["cost"] / 4)
    assert result.status == 3
    assert 0 < len(server.calls) <= 3


def test_all_tasks_share_one_prefix_that_the_first_call_caches(judge, server, vendor):
    judge(vendor)
    first, *others = server.calls
    assert "An order can be cancelled only while it is pending." in first.prefix
    assert [(call.prefix, call.started > first.ended) for call in others] == [(first.prefix, True)] * 2
    assert not any("temperature" in call.body for call in server.calls)


def test_calls_after_the_first_run_together(judge, server):
    def once_all_have_come(call):
        server.wait_for_calls(1 if "lamp" in call.prompt else 3)
        return judgement()

    server.answer = once_all_have_come
    assert judge("openai", "--concurrency", 2).status == 0


@pytest.mark.parametrize("options", [(), ("--batch",)])
def test_anthropic_gets_a_cache_marker_on_the_prefix_alone(judge, server, options):
    judge("anthropic", *options)
    body = server.calls[0].body
    assert [part["cache_control"] for part in body["system"]] == [{"type": "ephemeral"}]
    assert str(body).count("cache_control") == 1


def test_only_openai_itself_gets_a_prompt_cache_key(judge, server, monkeypatch):
    judge("openai")
    assert "prompt_cache_key" not in server.calls[0].body

    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    build = OpenAIVendor("openai/m", ModelOptions()).body
    keys = [build(Request("openai/m", *parts, Judgement))["prompt_cache_key"] for parts in ("ax", "ay", "bx")]
    assert keys[0] == keys[1] != keys[2]


def test_both_usage_formats_count_cached_tokens_once():
    openai = {"prompt_tokens": 1000, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 900}}
    anthropic = {"input_tokens": 100, "output_tokens": 5, "cache_read_input_tokens": 900}
    tokens = Tokens(1000, 5, cache_read=900)
    assert read_body({"choices": [], "usage": openai}).tokens == tokens
    assert read_body({"content": [], "usage": anthropic}).tokens == tokens
    assert price(MODELS["anthropic"], tokens) < price(MODELS["anthropic"], Tokens(1000, 5))
