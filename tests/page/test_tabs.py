"""The Policy, Runs and Judges tabs."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from support import DEMO, read_tasks, task, write_benchmark

from auditor import load
from auditor.benchmark import Policy, PolicyItem
from auditor.checks.case import Context
from auditor.pipeline import examine
from auditor.report.page.review_page import review_page


@pytest.fixture
def open_tab(cli, page, tmp_path):
    def open_page(tab, source, *flags):
        assert cli("run", source, *flags, "--out", tmp_path / "out").status == 0
        page.goto(f"{(tmp_path / 'out/report.html').as_uri()}#{tab}")
        return json.loads((tmp_path / "out/report.json").read_bytes())

    return open_page


def test_the_policy_counts_and_lists_its_gaps(page, open_tab):
    items = open_tab("policy", "demo")["policy"]["items"]
    gaps, thin = (sum(item["tasks"] in numbers for item in items) for numbers in ({0}, {1, 2}))
    assert gaps and thin
    expect(page.locator(".headline")).to_contain_text(f"no task: {gaps}. Items with only 1 or 2 tasks: {thin}.")
    for kind, number in (("gap", gaps), ("thin", thin)):
        page.click(f"[data-kind={kind}]")
        expect(page.locator(".rule")).to_have_count(number)
        expect(page.locator(f".rule.{kind}")).to_have_count(number)


def test_a_report_on_some_tasks_does_not_claim_that_an_item_has_none(page, open_tab):
    tasks = read_tasks(DEMO)
    open_tab("policy", "demo", "--task", tasks[0]["id"])
    expect(page.locator(".headline")).to_contain_text(f"Only 1 of the benchmark's {len(tasks)} tasks")
    expect(page.locator("#policy-items")).to_contain_text("0 of 1 counted")
    expect(page.locator(".reading")).not_to_contain_text("no task", ignore_case=True)


def test_the_policy_is_rendered_without_its_html_images_or_links(page, open_tab, tmp_path):
    hostile = "<b id=injected>x</b> ![a](a.png) [b](b.html)"
    open_tab("policy", write_benchmark(tmp_path / "b", [task("Hello.")], policy=f"You **must** refuse {hostile}."))
    expect(page.locator(".markdown strong")).to_have_text("must")
    expect(page.locator(".markdown")).to_contain_text(hostile)
    expect(page.locator(".markdown :is(b, img, a)")).to_have_count(0)


def test_a_knowledge_base_is_a_list_of_titles_that_can_be_searched(page, tmp_path):
    documents = [PolicyItem(f"d{n}", f"| Fee |\n|---|\n| sum{n}. |", f"Title {n}") for n in range(200)]
    cases = Context(replace(load("demo"), policy=Policy("Be kind.", tuple(documents), by_document=True)), None).cases
    (tmp_path / "page.html").write_text(review_page(examine(cases).report, cases), encoding="utf-8")
    page.goto(f"{(tmp_path / 'page.html').as_uri()}#policy")
    page.click("#policy-items .rest")
    expect(page.locator(".rule")).to_have_count(200)
    page.fill("#policy-search", "SUM150")
    expect(page.locator(".rule td")).to_be_hidden()
    page.click(".rule summary")
    expect(page.get_by_role("cell", name="sum150.")).to_be_visible()


def write_runs(folder, **rewards):
    folder.mkdir()
    ids = [entry["id"] for entry in read_tasks(DEMO)]
    for name, marks in rewards.items():
        rows = "".join(f"{task_id},{mark}\n" for task_id, mark in zip(ids, marks, strict=False) if mark != "-")
        (folder / f"{name}.csv").write_text(f"task,reward\n{rows}")
    return ids


def test_runs_are_ranked_on_the_tasks_they_share_and_failed_tasks_are_linked(cli, page, open_tab, tmp_path):
    ids = write_runs(tmp_path / "runs", narrow="100", wide="11000000")
    board = open_tab("runs", "demo", "--runs", tmp_path / "runs")["runs"]["leaderboard"]
    assert [(row["name"], row["rank"], row["score"]) for row in board] == [("wide", 1, 0.25), ("narrow", 2, 0.3333)]
    expect(page.locator(".headline")).to_contain_text("ranked on the 3 tasks that all share")
    expect(page.locator(".listing a")).to_have_text(ids[2:8])
    page.locator(".listing a").first.click()
    expect(page.locator("#task")).to_contain_text(f"Task {ids[2]}")

    cli("runs", tmp_path / "runs", "--out", tmp_path)
    page.goto((tmp_path / "runs.html").as_uri())
    expect(page.locator(".headline h2")).to_have_text("Highest Pass^1 on 3 shared tasks: 0.667, by wide.")


def test_runs_that_share_no_task_are_not_ranked(page, open_tab, tmp_path):
    write_runs(tmp_path / "runs", first="10", second="--11")
    board = open_tab("runs", "demo", "--runs", tmp_path / "runs")["runs"]["leaderboard"]
    assert [row["rank"] for row in board] == [None, None]
    expect(page.locator(".headline")).to_contain_text("The runs share no task")


def test_the_judges_tab_gives_each_metric_its_scale(page, open_tab):
    open_tab("about", "demo")
    expect(page.locator(".headline")).to_contain_text("no model read the tasks")
    for meaning in ("fit (traced only) 1 to 10", "policy 1 to 10", "complexity A count", "coverage 0 to 1"):
        expect(page.locator(".reading .terms")).to_contain_text(meaning)
