"""Keys, undo, bulk decisions, search and the address."""

import pytest
from playwright.sync_api import expect
from reviewing import confirm, dismiss, export, open_task, verdicts, visit
from support import DEMO, call, task, write_benchmark

from auditor.pipeline import examine, open_context
from auditor.report.page.review_page import review_page


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, result = tmp_path_factory.mktemp("page"), examine(open_context(DEMO).cases)
    (folder / "report.html").write_text(review_page(result.report, result.cases), encoding="utf-8")
    return folder


@pytest.fixture
def demo(page, folder):
    return visit(page, folder)


def decided(page, number):
    expect(page.locator("#progress")).to_have_text(f"{number} decided · {26 - number} undecided")


def test_typed_words_are_no_shortcuts(demo, tmp_path):
    dismiss(demo, "first", "new-phone")
    dismiss(demo, "cannot succeed, checked", "new-phone")
    for words in ("because it could succeed", "cancel code", "unclear"):
        open_task(demo, "swap-bike")
        # One script sends them, so that a busy machine puts no pause between the letters.
        demo.evaluate(
            "words => [...words].map(key => new KeyboardEvent('keydown', {key, bubbles: true}))"
            ".forEach(event => document.activeElement.dispatchEvent(event))",
            words,
        )
        expect(demo.locator("#notice")).to_contain_text("looked like typing")
        expect(demo.locator("#task h2")).to_have_text("Task swap-bike")
        demo.keyboard.press("Escape")
    rows = export(demo, tmp_path / "out.csv")
    assert [(row["task_id"], row["reason"]) for row in rows] == [("new-phone", "cannot succeed, checked")]


def test_a_search_from_the_open_task_in_a_narrow_window(demo):
    demo.set_viewport_size({"width": 390, "height": 800})
    open_task(demo, "new-phone")
    demo.keyboard.type("/cancel-duplicate")
    expect(demo.locator("#list a b")).to_have_text(["cancel-duplicate"])
    decided(demo, 0)


def test_a_key_acts_only_on_the_task_in_view(demo, folder, tmp_path):
    visit(demo, folder, "#task=nowhere").keyboard.press("c")
    expect(demo.locator("#task")).to_contain_text("This page has no task “nowhere”")
    open_task(demo, "new-phone")
    demo.fill("#search", "no such words anywhere")
    demo.keyboard.press("Escape")
    demo.keyboard.press("c")
    decided(demo, 0)
    open_task(demo, "new-phone")
    demo.select_option("#check", "unknown-id")
    expect(demo.locator("#task h2")).to_have_text("Task cancel-duplicate")
    demo.keyboard.press("c")
    open_task(demo, "add-lock")
    # Firefox's driver sends a double click as two first clicks, so the second is made here.
    demo.click("#confirm")
    demo.focus("#confirm")
    demo.dispatch_event("#confirm", "click", {"detail": 2})
    demo.keyboard.press("Space")
    assert verdicts(export(demo, tmp_path / "out.csv")) == [("add-lock", "", "yes"), ("cancel-duplicate", "", "yes")]


def test_undo_takes_back_one_action_after_another(demo):
    dismiss(demo, "meant", "new-phone")
    open_task(demo, "new-phone")
    demo.fill("#reason", "edited")
    confirm(demo, "add-lock")
    demo.keyboard.press("u")
    expect(demo.locator("#task h2")).to_have_text("Task add-lock")
    decided(demo, 1)
    demo.keyboard.press("u")
    expect(demo.locator("#reason")).to_have_value("meant")
    demo.keyboard.press("u")
    expect(demo.locator("#reason")).to_have_value("")
    assert demo.evaluate("localStorage.length") == 0


def test_an_edited_reason_is_kept_without_enter_and_enter_keeps_a_confirmation(demo):
    confirm(demo, "new-phone")
    open_task(demo, "new-phone")
    demo.fill("#reason", "no such number")
    demo.reload()
    demo.press("#reason", "Enter")
    expect(demo.locator(".opinion")).to_contain_text("confirmed: no such number")
    demo.click("#withdraw")
    decided(demo, 0)


def test_one_cause_is_decided_on_many_tasks_and_covers_no_other_finding(cli, demo, tmp_path):
    confirm(demo, "book-electric-coast")
    open_task(demo, "book-mountain-trail")
    demo.click("#many")
    demo.click("text=Any policy-rule finding")
    expect(demo.locator("#bulk-tasks p")).to_have_text(["book-mountain-trail", "cancel-work-trip"])
    expect(demo.locator("#bulk-effect")).to_contain_text("on 1 task, are not dismissed. It leaves out 1 task")
    demo.fill("#bulk-reason", "The rule is wrong")
    demo.click("#bulk-apply")
    decided(demo, 2)
    export(demo, tmp_path / "out.csv")
    flags = "check", "demo", "--task", "cancel-work-trip", "--decisions", tmp_path / "out.csv"
    assert (cli(*flags).status, cli(*flags, "--fail-on", "warning").status) == (0, 1)
    demo.click("#undo")
    decided(demo, 1)


def test_the_undecided_count_moves_and_filters_outlast_a_reload_but_not_a_policy_link(demo):
    demo.select_option("#decision", "undecided")
    demo.select_option("#severity", "flagged")
    demo.fill("#search", "policy-rule")
    demo.keyboard.press("Enter")
    expect(demo.locator("#tally")).to_contain_text("5 of 26")
    demo.keyboard.press("c")
    expect(demo.locator("#list a")).to_have_count(4)
    demo.reload()
    expect(demo.locator("#tally")).to_contain_text("4 of 26")
    demo.click("nav >> text=Policy")
    demo.click("nav >> text=Tasks")
    expect(demo.locator("#search")).to_have_value("policy-rule")
    demo.click("nav >> text=Policy")
    demo.locator("a[href^='#item=']").first.click()
    expect(demo.locator("#search")).to_have_value("")
    expect(demo.locator("#decision")).to_have_value("")


def test_the_keyboard_scrolls_the_task_and_a_panes_title_stays_in_sight(demo):
    demo.set_viewport_size({"width": 1300, "height": 600})
    demo.click("#list a")
    expect(demo.locator("#task")).to_be_focused()
    demo.keyboard.press("End")
    expect(demo.locator("#task h2")).not_to_be_in_viewport()
    gaps = demo.evaluate("""[...document.querySelectorAll(".panes > .card")].map(pane => {
        pane.scrollTop = pane.scrollHeight;
        return pane.querySelector("h3").getBoundingClientRect().top - pane.getBoundingClientRect().top;
    })""")
    assert len(gaps) == 4 and all(0 <= gap < 3 for gap in gaps)


def test_the_verdict_comes_first_and_a_figure_explains_itself(demo):
    expect(demo.locator("header > :first-child")).to_contain_text("8 of 26 tasks are flagged as likely broken")
    demo.click("#figures >> text=fit (traced only)")
    expect(demo.locator("#figures [open] p")).to_contain_text("1 to 10, higher is better")


def test_a_long_list_is_searched_whole_and_opened_anywhere(cli, page, tmp_path):
    alike = [f"[issue]airplane_mode_on|bad_network_preference|data_{state}" for state in ("off", "capped")]
    tasks = [task(f"Ask about task {n + 1}.", id=str(n)) for n in range(600)] + [task("Help.", id=one) for one in alike]
    tasks[7] = task("Cancel it.", call("cancel_order", order_id="Z999"), id="7")
    cli("run", write_benchmark(tmp_path / "b", tasks), "--out", tmp_path)
    visit(page, tmp_path, "#task=590")
    expect(page.locator("#list [aria-current]")).to_be_in_viewport()
    assert page.locator("#list a").count() <= 150
    for typed, first in (("Task 105", "Task 105"), ("z999", "Task 7"), ("airplane", alike[0])):
        page.fill("#search", typed)
        expect(page.locator("#list a b").first).to_have_text(first)
    expect(page.locator("#list strong")).to_have_text(["data_off", "data_capped"])
