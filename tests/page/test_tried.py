from playwright.sync_api import expect
from support import DEMO

from auditor.benchmark.finding import Counterexample
from auditor.pipeline import examine, open_context
from auditor.report.counterexample import explained
from auditor.report.page.review_page import review_page


def test_a_counterexample_and_a_refuted_claim_are_shown_as_text(page, tmp_path):
    result = examine(open_context(DEMO).cases)
    task = result.report.task("book-mountain-trail")
    expected = next(case.task.criteria for case in result.cases if case.task.id == task.id)
    calls = [{"name": action.name, "arguments": action.arguments} for action in expected.actions]
    calls[-1] = calls[-1] | {"arguments": calls[-1]["arguments"] | {"note": "<img src=x>"}}
    attempt = Counterexample(calls=calls, said=(), reward=0)
    proved = explained(task.findings[0].model_copy(update={"counterexample": attempt}), expected, lambda call: True)
    task.findings = [proved, proved.model_copy(update={"severity": "note", "refuted": True})]
    (tmp_path / "page.html").write_text(review_page(result.report, result.cases), encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri() + f"#task={task.id}")
    first, note = page.locator(".finding").all()
    expect(first).to_contain_text("Reward 0")
    expect(first).to_contain_text("book_rental: with note=<img src=x>")
    expect(note).to_contain_text("refuted by the grader")
    expect(note).not_to_contain_text(proved.advice)
    page.click("text=1 note")
    note.click()
