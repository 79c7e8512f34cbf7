"""The open task's counterexample, conversations and repairs."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect
from repair.test_fix import demo_task, with_dead_lookup
from runs.recordings import WORN_OUT, Bench, renewing, returning, trial
from support import DEMO, call, read_tasks, task, with_tasks, write_benchmark


def opened(page, out, task):
    page.goto(f"{(out / 'report.html').as_uri()}#task={task}")
    expect(page.locator("#task h2")).to_contain_text(task)


def test_an_accepted_repair_becomes_a_patch_and_a_rejected_one_does_not(page, cli, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "own", [with_dead_lookup(), demo_task("add-panniers")])
    cli("run", folder, "--out", tmp_path / "review")
    opened(page, tmp_path / "review", "add-panniers")
    expect(page.locator("#repaired")).to_have_text("Repairs for 2 tasks")
    page.fill("#rater", "Al")
    page.locator("#rater").blur()
    expect(page.locator(".diff ins")).to_contain_text("it is the Mastercard one")
    expect(page.locator(".repair")).to_contain_text("Verified on an edited copy: the finding is gone")
    page.click("text=Accept repair")
    page.click("text=Withdraw vote")
    expect(page.locator(".votes")).to_have_text("undecided")
    page.click("text=Reject repair")
    expect(page.locator(".votes")).to_have_text("rejected by Al")
    opened(page, tmp_path / "review", "cancel-early")
    expect(page.locator(".diff .del")).to_contain_text("R9999")
    page.dblclick("text=Accept repair")
    expect(page.locator(".repair [aria-pressed=true]")).to_have_text("Accept repair")
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(tmp_path / "decisions.csv")

    result = cli("fix", folder, "--decisions", tmp_path / "decisions.csv", "--out", tmp_path / "fix")
    assert result.status == 0 and "add-panniers: Rejected by Al." in result.out
    subprocess.run(["git", "apply", tmp_path / "fix/fix.patch"], cwd=folder, check=True)
    assert read_tasks(folder) == [demo_task("cancel-early"), demo_task("add-panniers")]


@pytest.mark.parametrize(("width", "is_beside"), [(1280, True), (390, False)])
def test_the_counterexample_stands_by_the_expected_outcome(new_page, cli, tmp_path, width, is_beside):
    cli("run", "demo", "--replay", sys.executable, "--task", "add-panniers", "--out", tmp_path)
    page = new_page(viewport={"width": width, "height": 900})
    opened(page, tmp_path, "add-panniers")
    expected, tried = page.locator(".finding[open] .grades > div").all()
    expect(expected).to_have_text("Passes, with reward 1")
    expect(tried).to_contain_text("Fails, with reward 0")
    assert (expected.bounding_box()["y"] == tried.bounding_box()["y"]) is is_beside
    differing = page.locator(".finding[open] .pair:has(b:text('add_')) mark").all_inner_texts()[:2]
    assert [text.split("=")[0] for text in differing] == ["payment_method_id"] * 2 and len(set(differing)) == 2
    expect(page.locator(".finding[open] .end-states")).to_contain_text(differing[1].split("=")[1])
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_conversations_mark_only_what_is_known_and_count_the_rest(page, cli, tmp_path):
    bench = Bench(tmp_path)
    bench.agent("a", "", trial("0", 0, returning("0"), renewing("L701")), trial("1", 0))
    bench.agent("b", "", trial("0", 0, termination_reason="too_many_errors"))
    bench.agent("c", "", trial("2", 1, returning("2"), renewing(WORN_OUT)), trials=3)
    cli("run", bench.source, "--runs", bench.runs, "--out", tmp_path / "all")
    opened(page, tmp_path / "all", "0")
    expect(page.locator(".deciding")).to_contain_text("4 AgentFirst unexpected writerenew_loan")
    expect(page.locator(".conversation")).to_have_count(3)
    expect(page.locator("#task")).to_contain_text("ended in an error or at a limit (too_many_errors)")
    expect(page.locator("#task")).to_contain_text("2 more conversations not in this page")
    opened(page, tmp_path / "all", "1")
    expect(page.locator(".conversation[open]")).to_contain_text("Code cannot say which turn decided it")
    expect(page.locator(".deciding")).to_have_count(0)
    opened(page, tmp_path / "all", "2")
    expect(page.locator(".deciding")).to_contain_text("Breaks a rulerenew_loan")
    cli("run", bench.source, "--runs", bench.runs, "--task", "0", "--out", tmp_path / "one")
    opened(page, tmp_path / "one", "0")
    expect(page.locator(".conversation")).to_have_count(5)


def test_a_value_that_joins_a_list_is_shown_in_that_list(page, cli, data, tmp_path):
    task = "live_multiple_131-50-3"
    cli("run", "bfcl/live_multiple", "--task", task, "--out", tmp_path)
    opened(page, tmp_path, task)
    expect(page.locator(".diff .line")).to_have_text(['−["Hindi"]', '+["Hindi", ""]'])


def test_the_header_leads_to_the_tasks_that_have_a_repair(page, cli, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "own", [demo_task("upcoming-rentals"), with_dead_lookup()])
    cli("run", folder, "--out", tmp_path)
    opened(page, tmp_path, "upcoming-rentals")
    page.click("#repaired")
    expect(page.locator("#list a b")).to_have_text(["cancel-early"])


def test_evidence_that_was_cut_opens_to_its_own_whole_text(page, cli, tmp_path):
    alike = [call("cancel_order", note="word " * 100 + end, order_id=f"Z99{n}") for n, end in enumerate(["one", "two"])]
    db = {"orders": {f"Z10{n}": {"order_id": f"Z10{n}", "status": "open"} for n in range(3)}}
    cli("run", write_benchmark(tmp_path / "b", [task("Cancel them.", *alike)], db), "--out", tmp_path)
    opened(page, tmp_path, "t")
    page.evaluate("document.querySelectorAll('.finding').forEach(card => card.open = true)")
    for number, end in ((1, "one, order_id=Z990)"), (2, "two, order_id=Z991)")):
        cited = page.locator(".finding dd", has_text=f"action {number}:").first
        expect(cited).not_to_contain_text(end)
        cited.get_by_text("Show all").click()
        expect(cited).to_contain_text(end)


@pytest.mark.parametrize(("source", "task_id"), [("tau2/retail", "91"), ("tau3/banking_knowledge", "task_083")])
def test_a_cut_record_and_a_cut_payload_open_too(page, cli, data, tmp_path, source, task_id):
    cli("run", source, "--task", task_id, "--out", tmp_path)
    opened(page, tmp_path, task_id)
    expect(page.locator(".finding[open]")).to_contain_text("…")
    page.click(".finding[open] >> text=Show all")
    expect(page.locator(".finding[open]")).not_to_contain_text("…")


def test_a_long_recorded_result_is_whole_in_the_tasks_own_page(page, cli, data, tmp_path):
    source = data / "mcp-atlas/sample_tasks.csv"
    tasks = cli("run", source, "--out", tmp_path / "all", "--format", "json").json["tasks"]
    reference = page.locator(".card", has_text="Tools and reference")
    opened(page, tmp_path / "all", tasks[0]["id"])
    expect(reference).to_contain_text(f"repeat this audit with --task {tasks[0]['id']}")
    cut = reference.locator("dd", has_text=" characters)").first.text_content()
    length = int(cut.rsplit("(", 1)[1].split()[0].replace(",", ""))
    cli("run", source, "--task", tasks[0]["id"], "--out", tmp_path / "one")
    opened(page, tmp_path / "one", tasks[0]["id"])
    assert length in map(len, reference.locator("dd").all_text_contents())
