"""Both vendors' batch services."""

import pytest
from fake_vendor import DROP, HANG, REFUSAL, TRUNCATION, Raw, Status, claim, judgement
from llm.shop import by_good, shop, unassessed

from auditor.llm.openai_vendor import OpenAIVendor


def test_one_run_submits_and_the_next_collects_rows_in_any_order(judge, server, vendor):
    for fit, good in enumerate(("lamp", "kettle", "rug"), 7):
        server.script(judgement(fit=fit), on=good)
    submitted = judge(vendor, "--batch")
    assert submitted.status == 3
    assert "run the same command again" in unassessed(submitted)["lamp"]

    collected = judge(vendor, "--batch")
    assert collected.status == 0
    assert {good: task["scores"]["fit"] for good, task in by_good(collected).items()} == {
        "lamp": 7,
        "kettle": 8,
        "rug": 9,
    }
    assert judge(vendor).json == collected.json
    assert [call.batch for call in server.calls] == [True] * 3


def test_a_running_batch_is_not_asked_for_again(judge, server, vendor):
    server.batches_end = False
    for options in (["--batch"], ["--batch"], []):
        result = judge(vendor, *options)
        assert result.status == 3
        assert ["waiting for batch" in reason for reason in unassessed(result).values()] == [True] * 3
    server.batches_end = True
    assert (judge(vendor).status, len(server.calls)) == (0, 3)


def test_the_rebuttal_is_a_second_batch(judge, server, vendor):
    server.script(judgement(claim("the kettle")), on="kettle")
    results = [judge(vendor, "--batch") for _ in range(3)]
    assert [(result.status, by_good(result)["kettle"]["flagged"]) for result in results] == [
        (3, False),
        (3, False),
        (0, True),
    ]
    assert [len(rows) for rows in server.batches] == [3, 1]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (DROP, "no row for it"),
        (Status(500, "Internal error"), "Internal error"),
        (REFUSAL, "refused"),
        (TRUNCATION, "cut off"),
        ("not JSON", "invalid answer"),
    ],
)
def test_a_bad_row_costs_one_task_and_is_submitted_again(judge, server, vendor, fault, reason):
    server.script(fault, on="kettle")
    judge(vendor, "--batch")
    result = judge(vendor, "--batch")
    assert (result.status, list(unassessed(result))) == (3, ["kettle"])
    assert reason in unassessed(result)["kettle"]
    assert [judge(vendor, "--batch").status for _ in range(2)] == [3, 0]
    assert len(server.calls) == 4
    assert ("That was rejected" in server.calls[-1].turns[-1]) == (fault == "not JSON")


def test_rows_that_are_unreadable_or_were_never_asked_for_are_passed_over(judge, server, vendor):
    judge(vendor, "--batch")
    rows = server.batches[0]
    rows[0] = rows[0] | {"custom_id": None}
    rows.append(rows[1] | {"custom_id": "stray"})
    result = judge(vendor, "--batch")
    assert (result.status, list(unassessed(result))) == (3, ["rug"])
    assert "Models: 2 calls" in result.err


@pytest.mark.parametrize("fault", [Status(503), HANG, DROP, Raw("<html>"), Raw("{}", "application/json")])
def test_a_batch_is_not_forgotten_when_the_service_fails_to_report_on_it(judge, server, vendor, fault):
    judge(vendor, "--batch")
    server.service_fault = fault
    result = judge(vendor, "--batch", "--retries", 0, "--timeout", 0.2 if fault is HANG else 60)
    assert (result.status, len(unassessed(result))) == (3, 3)
    server.service_fault = None
    assert (judge(vendor, "--batch").status, len(server.batches)) == (0, 1)


@pytest.mark.parametrize("fault", [Raw("<html>"), Raw('{"custom_id": ', missing_bytes=100)])
def test_results_that_fail_to_download_are_fetched_by_the_next_run(judge, server, vendor, fault):
    judge(vendor, "--batch")
    server.results_fault = fault
    assert judge(vendor, "--batch", "--retries", 0).status == 3
    server.results_fault = None
    assert (judge(vendor, "--batch").status, len(server.batches)) == (0, 1)


@pytest.mark.parametrize("fault", [Status(500), Raw("<html>"), Raw("{}", "application/json")])
def test_a_batch_that_is_not_accepted_leaves_nothing_to_wait_for(judge, server, vendor, fault):
    server.service_fault = fault
    result = judge(vendor, "--batch")
    assert result.status == 3
    assert "not accepted" in unassessed(result)["lamp"]
    assert judge(vendor).status == 0


def test_a_server_with_no_batch_service_says_so(judge, server, vendor):
    server.service_fault = Status(404, "Not Found")
    result = judge(vendor, "--batch")
    assert result.status == 2
    assert "no batch service" in result.err


def test_a_batch_that_fails_as_a_whole_gives_its_reason(judge, server):
    server.batch_error = "The model is not supported"
    judge("openai", "--batch")
    result = judge("openai", "--batch")
    assert result.status == 3
    assert "The model is not supported" in unassessed(result)["lamp"]


def test_a_job_above_the_vendors_limit_is_split(judge, server, monkeypatch):
    monkeypatch.setattr(OpenAIVendor, "batch_size", 2)
    assert [judge("openai", "--batch").status for _ in range(2)] == [3, 0]
    assert [len(rows) for rows in server.batches] == [2, 1]


def test_looking_in_on_a_running_batch_does_not_spend_the_budget_again(judge, server, vendor, folder):
    shop(folder, 12)
    server.batches_end = False
    limit = judge(vendor, "--batch", "--dry-run").json["cost"] * 3.5 / 12
    for _ in range(2):
        result = judge(vendor, "--batch", "--max-cost", limit)
        assert sum("--max-cost" in reason for reason in unassessed(result).values()) == 9
    assert len(server.calls) == 3
