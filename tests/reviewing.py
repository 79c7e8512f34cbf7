"""What a reviewer does on the review page, for the browser tests."""

import csv
import io

from playwright.sync_api import expect

# The task may be showing already, so its heading does not prove that the page has finished redrawing it.
_GO_TO = """hash => new Promise((done) => {
    if (location.hash === hash) return done();
    addEventListener("hashchange", () => done(), { once: true });
    location.hash = hash;
})"""


def visit(page, folder, at=""):
    page.goto("about:blank")
    page.goto((folder / "report.html").as_uri() + at)
    return page


def open_task(page, task_id):
    page.bring_to_front()  # Firefox gives keys only to the window in front
    page.evaluate(_GO_TO, f"#task={task_id}")
    expect(page.locator("#task h2").first).to_have_text(f"Task {task_id}")
    expect(page.locator("#review.open")).to_be_visible()


def name(page, rater):
    page.fill("#rater", rater)
    page.keyboard.press("Enter")


def confirm(page, task_id):
    open_task(page, task_id)
    page.click("#confirm")


def dismiss(page, reason, task_id=None):
    if task_id:
        open_task(page, task_id)
    page.keyboard.press("d")
    page.keyboard.type(reason)
    page.keyboard.press("Enter")


def bring(page, *files):
    """Import files that can be read."""
    page.locator("#notice").evaluate("notice => notice.replaceChildren()")  # it may tell of a file of the same name
    page.set_input_files("#files", files)
    expect(page.locator("#notice")).to_contain_text(f"from {files[0].name}")


def rows_of(file):
    return list(csv.DictReader(io.StringIO(file.read_text(encoding="utf-8-sig"))))


def export(page, file):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(file)
    return rows_of(file)


def verdicts(rows):
    return sorted((row["task_id"], row["rater"], row["broken"]) for row in rows)


def saved_by_a_spreadsheet(file, to):
    """Semicolons, no BOM, TRUE and FALSE, the columns reversed, and one more."""
    truth = {"yes": "TRUE", "no": "FALSE", "": ""}
    rows = [row | {"broken": truth[row["broken"]], "Ticket": "B-7; später"} for row in rows_of(file)]
    with to.open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, list(reversed(rows[0])), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return to
