import json

import pytest
import reviewing
from playwright.sync_api import expect
from reviewing import dismiss
from support import DEMO, call, read_tasks, task, with_tasks, write_benchmark

from auditor.benchmark import Citation
from auditor.pipeline import examine, open_context
from auditor.report.page.review_page import review_page

MARKUP = "</script><!--<img src=x><b id=injected>bold</b>"


@pytest.fixture
def show(cli, page, tmp_path):
    """Audit a benchmark and open its page, always at the same address."""

    def open_page(source, *flags, at="", command="run"):
        assert cli(command, source, *flags, "--out", tmp_path / "out").status in (0, 1)
        page.goto("about:blank")
        page.goto((tmp_path / "out/report.html").as_uri() + at)

    return open_page


def export(page, file):
    return {row["task_id"]: row for row in reviewing.export(page, file)}


def test_a_review_from_the_filter_to_the_gate(cli, page, show, tmp_path):
    show("demo")
    page.select_option("#check", "ungrounded-value")
    expect(page.locator("#list a")).to_have_count(1)
    page.click("#list a")
    expect(page.locator("#task h2")).to_have_text("Task new-phone")
    dismiss(page, '=meant, "really"')

    page.reload()
    expect(page.locator("#status")).to_have_text("dismissed")
    expect(page.locator("#reason")).to_have_value('=meant, "really"')
    page.click("#clear")
    expect(page.locator("#check")).to_have_value("")
    page.keyboard.press("/")
    page.keyboard.type("cancel-august")
    page.keyboard.press("Enter")
    expect(page.locator("#task h2")).to_have_text("Task cancel-august")
    page.keyboard.press("c")
    file = tmp_path / "decisions.csv"
    rows = export(page, file)
    assert {name: row["broken"] for name, row in rows.items()} == {"new-phone": "no", "cancel-august": "yes"}
    assert rows["new-phone"]["reason"] == '\'=meant, "really"'

    assert cli("check", "demo", "--task", "new-phone", "--decisions", file).status == 0
    assert cli("check", "demo", "--task", "cancel-august", "--decisions", file).status == 1
    classes = cli("validate", "demo", "--labels", file, "--format", "json").json["classes"]
    assert {name: counts["total"] for name, counts in classes.items()} == {"broken": 1, "fine": 1}


def test_keys_step_confirm_and_undo_and_a_dismissal_needs_a_reason(page, show):
    show("demo", "--task", "new-phone", "--task", "swap-bike")
    dismiss(page, " ")
    expect(page.locator("#progress")).to_contain_text("0 decided")
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    expect(page.locator("#task h2")).to_have_text("Task swap-bike")
    page.keyboard.press("k")
    expect(page.locator("#status")).to_have_text("confirmed")
    page.keyboard.press("u")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("0 decided")


def test_filters_and_the_policy_choose_tasks(page, show, tmp_path):
    show("demo")
    report = json.loads((tmp_path / "out/report.json").read_bytes())
    page.select_option("#severity", "error")
    page.select_option("#split", "test")
    wanted = [t for t in report["tasks"] if "test" in t["splits"] and t["risk"] >= 0.9]
    expect(page.locator("#list a b")).to_have_text([t["id"] for t in wanted])

    page.click("nav >> text=Policy")
    expect(page.locator(".rule.gap")).to_have_count(len(report["policy"]["unexercised"]))
    page.locator(".rule a").first.click()
    expect(page.locator("#list a")).to_have_count(next(i["tasks"] for i in report["policy"]["items"] if i["tasks"]))


def test_a_decision_follows_a_renumbered_task_and_lapses_with_an_edit(page, show, tmp_path):
    (phone,) = (one for one in read_tasks(DEMO) if one["id"] == "new-phone")
    show(with_tasks(DEMO, tmp_path / "a", [phone]))
    dismiss(page, "meant")
    show(with_tasks(DEMO, tmp_path / "b", [phone | {"id": "7"}]))
    expect(page.locator("#progress")).to_contain_text("1 decided")
    phone["user_scenario"]["persona"] = "In a hurry."
    show(with_tasks(DEMO, tmp_path / "c", [phone]))
    expect(page.locator("#progress")).to_contain_text("0 decided")


def test_a_dismissed_task_that_gains_a_finding_is_open_again(page, show, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "a", read_tasks(DEMO)[:1])
    show(folder)
    dismiss(page, "fine")
    expect(page.locator("#status")).to_have_text("dismissed")
    (folder / "db.json").write_bytes((DEMO / "db.json").read_bytes().replace(b'"booked"', b'"returned"'))
    show(folder)
    expect(page.locator("#status")).to_have_text("has findings that nobody dismissed")


def test_the_gates_page_carries_on_from_the_decisions_file(page, show, tmp_path):
    show("demo", at="#task=new-phone")
    page.fill("#rater", "Ada")
    page.keyboard.press("Escape")
    dismiss(page, "=meant")
    first = export(page, tmp_path / "first.csv")
    page.evaluate("localStorage.clear()")

    show("demo", "--decisions", tmp_path / "first.csv", command="check", at="#task=cancel-august")
    page.keyboard.press("c")
    second = export(page, tmp_path / "second.csv")
    assert second.keys() == {"new-phone", "cancel-august"} and second["new-phone"] == first["new-phone"]


def test_markup_shows_as_text(page, show, tmp_path):
    one = task(f"Cancel order A100. {MARKUP}", call("cancel_order", order_id="A100"), id=MARKUP)
    database = {"orders": {"A100": {"order_id": "A100", "note": MARKUP}}}
    show(write_benchmark(tmp_path / "b", [one], database, f"# Rules\n\n- You must **never** say `{MARKUP}`.\n"))
    page.click("#list a")
    page.reload()
    expect(page.locator("#task h2")).to_have_text(f"Task {MARKUP}")
    for pane in (0, 3):
        expect(page.locator(".panes > .card").nth(pane)).to_contain_text(MARKUP)
    expect(page.locator("#injected, img")).to_have_count(0)
    page.click("nav >> text=Policy")
    expect(page.locator(".rule")).to_contain_text(f"You must never say {MARKUP}")
    expect(page.locator("#injected, img")).to_have_count(0)


def test_evidence_is_highlighted_where_it_stands(page, tmp_path):
    result = examine(open_context(DEMO).cases)
    trail = result.report.task("book-mountain-trail")
    quotes = (
        Citation(source="outcome", at="", text="say 1: 70.50"),
        Citation(source="scenario", at="", text="pay with your VOUCHER"),
    )
    trail.findings.append(trail.findings[0].model_copy(update={"evidence": quotes}))
    (tmp_path / "page.html").write_text(review_page(result.report, result.cases), encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri() + "#task=book-mountain-trail")
    marked = ["Pay with your voucher", "book_rental(", "70.50", "its balance covers the whole charge", "12.5"]
    expect(page.locator(".panes mark, .panes .cited")).to_contain_text(marked)
    expect(page.locator(".finding")).to_have_count(1)  # the two have the same message


def test_a_narrow_window_shows_the_list_or_the_task(page, show):
    page.set_viewport_size({"width": 400, "height": 800})
    show("demo")
    page.keyboard.press("c")
    expect(page.locator("#progress")).to_contain_text("0 decided")
    for link, shown in (("#list a", "#task"), ("#back", "#list"), ("nav >> text=Policy", ".bars")):
        page.locator(link).first.click()
        expect(page.locator(shown)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_runs_and_judges_have_views(page, show, data):
    show("tau2/airline", "--runs", data / "runs/airline", at="#task=7")
    expect(page.locator("#task")).to_contain_text("What they did instead")
    for tab, text in (("Runs", "without flagged tasks"), ("Judges", "local")):
        page.click(f"nav >> text={tab}")
        expect(page.locator(".view")).to_contain_text(text)


def test_a_task_that_no_judge_answered_is_not_listed_as_clean(cli, page, show, tmp_path):
    show("demo")
    expect(page.locator("#list")).to_contain_text("No errors or warnings")
    assert cli("run", "demo", "--export-requests", tmp_path / "requests.jsonl", "--out", tmp_path / "open").status == 3
    page.goto((tmp_path / "open/report.html").as_uri())
    expect(page.locator("#list")).to_contain_text("Not assessed: fit, policy")
    expect(page.locator("#list")).not_to_contain_text("No errors or warnings")


def test_the_page_says_what_the_local_figures_measure_and_what_is_off(page, show):
    show(DEMO, "--ignore", "no-effect")
    for words in ("fit (traced only)", "coverage (estimate)", "Switched off: no-effect."):
        expect(page.locator("header")).to_contain_text(words)


def test_the_export_holds_no_escape_code_and_still_decides_its_task(cli, page, show, tmp_path):
    [broken] = [one for one in read_tasks(DEMO) if one["id"] == "new-phone"]
    source, file = with_tasks(DEMO, tmp_path / "set", [broken | {"id": "a\x1b[2J"}]), tmp_path / "decisions.csv"
    show(source)
    page.click("#list a")
    dismiss(page, "meant")
    assert list(export(page, file)) == ["a\ufffd[2J"]
    assert [cli("check", source, "--accept", "split", *flags).status for flags in ((), ("--decisions", file))] == [1, 0]
