import csv
import json

import pytest
from playwright.sync_api import expect
from support import DEMO, read_tasks, task, with_tasks, write_benchmark

from auditor.benchmark import Policy
from auditor.guidelines.model import Guideline, Guidelines, Lesson
from auditor.report.guidelines_study import guidelines_study
from auditor.report.study import Backing, Headline, Plot, Quote, Series, Study, Table
from auditor.report.study_files import write_study

MARKUP = '"></script></textarea><b id=injected>bold</b>'
NARROW = {"width": 390, "height": 800}


@pytest.fixture
def show_study(page, tmp_path):
    def open_page(study):
        write_study(study, tmp_path)
        page.goto((tmp_path / f"{study.name}.html").as_uri())

    return open_page


def card(page, title):
    return page.locator(".listing", has=page.get_by_role("heading", name=title, exact=True))


def test_a_study_keeps_text_as_text(page, show_study):
    backing = [Backing(MARKUP, MARKUP, [Quote(MARKUP, MARKUP, MARKUP)])]
    table = Table("t", MARKUP, [{MARKUP: MARKUP}], meanings={MARKUP: MARKUP}, backing=backing)
    plot = Plot("bars", MARKUP, MARKUP, [Series(MARKUP, [MARKUP], [1.0])])
    words = {"headline": Headline(MARKUP * 2), "lists": {MARKUP: [MARKUP]}, "prompts": {MARKUP: MARKUP}}
    show_study(Study("s", MARKUP, {}, [f"{MARKUP}."], [table], plot, [MARKUP], about=MARKUP, **words))
    for element in ("h1", ".headline", ".banner", ".points", ".names", ".chart", "th", "blockquote", "dfn", "option"):
        expect(page.locator(element)).to_contain_text(MARKUP)
    expect(page.locator("textarea")).to_have_value(MARKUP)
    expect(page.locator("#injected")).to_have_count(0)


def test_the_verdict_comes_first_and_a_pass_looks_unlike_a_fail(page, show_study):
    colours = set()
    for tone in ("pass", "fail", "undecided"):
        show_study(Study("s", "Title", {}, ["A figure.", "Verdict."], [], headline=Headline("Verdict.", tone=tone)))
        expect(page.locator("main > *")).to_have_text(["Title", "Verdict.", "A figure."])
        colours.add(page.locator(".headline h2").evaluate("element => getComputedStyle(element).color"))
    assert len(colours) == 3


def test_a_line_plot_is_not_shrunk_on_a_narrow_window(page, show_study):
    page.set_viewport_size(NARROW)
    show_study(Study("s", "Title", {}, [], [], Plot("lines", "rate", "mean", [Series("fit", [0, 1], [9.0, 4.0])])))
    natural, shown = page.locator("img").evaluate("picture => [picture.naturalWidth, picture.width]")
    assert shown >= natural > 0


def test_a_long_table_is_searched_whole_and_unfolds(page, show_study):
    rows = [{"task": f"t{n}", "words": "long " * 200 * (n == 0)} for n in range(1_100)]
    show_study(Study("s", "Title", {}, [], [Table("t", "Tasks", rows)]))
    page.get_by_role("button", name="Show all", exact=True).click()
    expect(page.locator(".folded")).to_have_count(0)
    page.fill("input", "T1099")
    expect(page.locator("tbody tr:not([hidden])")).to_have_text(["t1099"])
    page.fill("input", "")
    page.click(".rest")
    expect(page.locator("tbody tr:not([hidden])")).to_have_count(1_100)


def test_the_diff_marks_words_and_fits_a_narrow_window(cli, page, tmp_path):
    old = write_benchmark(tmp_path / "old", [task("Ask for a red bicycle with a basket on the front.")])
    new = write_benchmark(tmp_path / "new", [task(f"Ask for a {MARKUP} bicycle with a basket on the front.")])
    cli("diff", old, new, "--out", tmp_path)
    page.set_viewport_size(NARROW)
    page.goto((tmp_path / "diff.html").as_uri())
    expect(page.locator("del")).to_have_text("red")
    expect(page.locator("ins")).to_have_text(MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]


def test_the_diff_names_every_changed_task_before_a_wide_edit_to_the_database(cli, page, tmp_path):
    ids = [f"t{n}" for n in range(120)]
    for name, colour in (("old", "red"), ("new", "blue")):
        db = {"bikes": {f"B{n}": {"id": f"B{n}", "colour": f"{colour}{n}"} for n in range(1_100)}}
        write_benchmark(tmp_path / name, [task(f"Ask for a {colour} bicycle.", id=one) for one in ids], db)
    cli("diff", tmp_path / "old", tmp_path / "new", "--out", tmp_path)
    with (tmp_path / "diff-changes.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["tasks"].split(", ") == ids
    page.goto((tmp_path / "diff.html").as_uri())
    expect(card(page, "Changes to tasks").locator("td").first).to_contain_text(", ".join(ids))
    expect(card(page, "Changes to the database")).to_contain_text("1,100 rows")


def test_the_swap_says_how_many_swapped_tasks_stay_unflagged(cli, page, tmp_path):
    cli("perturb", "demo", "--kind", "swap", "--out", tmp_path)
    with (tmp_path / "swap-tasks.csv").open(encoding="utf-8-sig") as file:
        risks = [float(row["risk_damaged"]) for row in csv.DictReader(file)]
    missed = sum(risk < 0.5 for risk in risks)
    page.goto((tmp_path / "swap.html").as_uri())
    expect(page.locator(".headline")).to_contain_text(f"{missed} of the {len(risks)} swapped tasks stay unflagged")
    expect(page.locator("#summary .terms")).to_contain_text("fit (traced only) 1 to 10")
    assert len(json.loads((tmp_path / "swap.json").read_bytes())["unflagged"]) == missed > 0


def test_the_mutants_page_explains_caught_and_flagged(cli, page, tmp_path):
    cli("perturb", "demo", "--kind", "mutate", "--per-operator", 1, "--out", tmp_path)
    page.goto((tmp_path / "mutate.html").as_uri())
    expect(page.locator(".headline")).to_contain_text("of those caught are also flagged")
    assert {"caught", "flagged", "mutant", "unknown-id"} <= set(page.locator("dfn").all_text_contents())


def test_the_agreement_page_says_where_its_labels_come_from(cli, page, tmp_path):
    tasks = read_tasks(DEMO)
    tasks[0]["user_scenario"]["instructions"] = "Ask for something else."
    cli("validate", "demo", "--fixed-in", with_tasks(DEMO, tmp_path / "later", tasks), "--out", tmp_path)
    page.goto((tmp_path / "validate.html").as_uri())
    expect(page.locator("#summary")).to_contain_text("the labels come from what changed in a later version")
    assert {"label: wording", "label: untouched", "AUROC"} <= set(page.locator("dfn").all_text_contents())

    (tmp_path / "mine.csv").write_text(f"task_id,rater,broken\n{tasks[0]['id']},a,yes\n{tasks[1]['id']},b,no\n")
    cli("validate", "demo", "--labels", tmp_path / "mine.csv", "--out", tmp_path)
    page.reload()
    expect(page.locator("#summary")).to_contain_text("The labels come from mine.csv. Raters: a, b.")


def guideline(text, tasks, **fields):
    shared = {"text": f"Lesson: {text}", "run": "alpha", "trial": 2, "turn": 7, "quote": "I did it", "verified": True}
    lessons = [Lesson(task=name, fingerprint=name, **shared) for name in tasks]
    return Guideline(id=text, text=text, lessons=lessons, **fields)


def test_every_guideline_is_shown_with_its_lessons_and_a_set_can_be_copied(page, show_study):
    guidelines = [
        guideline("Confirm first.", "ab"),
        guideline("Be brief.", "a"),
        guideline("Guess.", "abc", status="rejected"),
        guideline("Refund all.", "c", status="held-back", held_back="contradicts-policy", policy_quote="No refunds."),
    ]
    learned = Guidelines(source="shop", judge="model", learned_from=list("abc"), guidelines=guidelines)
    show_study(guidelines_study(learned, Policy("No refunds."), 2, []))
    expect(card(page, "Not selected").locator("[data-column=why]")).to_have_text(
        ["support below 2", "rejected by a person"]
    )
    expect(card(page, "Held back").locator("blockquote")).to_have_text(["No refunds.", "I did it"])
    card(page, "Selected").locator("summary").click()
    expect(page.get_by_text("Task b, run alpha, trial 2, turn 7").first).to_be_visible()

    expect(page.locator("textarea:visible")).to_have_value("- Confirm first.\n")
    page.select_option("select", "Support 1 or more: 2 guidelines")
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => { window.copied = text; }; }")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#prompts")).to_contain_text("Copied.")
    assert page.evaluate("window.copied") == "- Confirm first.\n- Be brief.\n"
