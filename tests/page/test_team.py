"""Several reviewers, files and tabs, from the page to the gate."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fake_vendor import FakeVendor, attempt, claim, content, judgement
from playwright.sync_api import expect
from reviewing import bring, confirm, dismiss, export, name, saved_by_a_spreadsheet, verdicts, visit
from support import DEMO, audited

from auditor import gate
from auditor.pipeline import examine, open_context
from auditor.release.decisions import Decision, for_page, read_entries
from auditor.report.page.review_page import review_page

V1 = Path(__file__).parents[1] / "stored/v1"
"""local-storage.json is what the first release's page stored for a dismissal, a confirmation, an Undo and a name."""


@pytest.fixture(scope="module")
def result():
    return examine(open_context(DEMO).cases)


@pytest.fixture
def publish(result, tmp_path):
    """Write the demo's page, always to the same folder."""

    def write(*files, decisions=None):
        html = review_page(result.report, result.cases, decisions or for_page(read_entries(files)))
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        return tmp_path

    return write


def hold_first_release(page, without=None):
    stored = json.loads((V1 / "local-storage.json").read_bytes())
    page.evaluate("items => items.forEach(item => localStorage.setItem(...item))", [
        [key, value] for key, value in stored.items() if key != without
    ])  # fmt: skip
    page.reload()


def fails(task_id, *files):
    return task_id in {entry.task for entry in gate(audited(DEMO), decisions=files).failing}


def sheet(file, *rows):
    lines = [f"{task},{rater},{broken},{audited(DEMO).task(task).fingerprint}" for task, rater, broken in rows]
    file.write_text("\n".join(["task_id,rater,broken,task_fingerprint", *lines]))
    return file


def test_two_reviewers_disagree_and_settle_it(cli, new_page, publish, tmp_path):
    folder = publish()
    ada, ben = visit(new_page(), folder), visit(new_page(), folder)
    hold_first_release(ada)
    name(ben, "Ben Ü")
    confirm(ben, "new-phone")
    confirm(ben, "swap-bike")
    dismiss(ben, "-5 is meant", "cancel-duplicate")
    export(ben, tmp_path / "ben.csv")

    bring(ada, saved_by_a_spreadsheet(tmp_path / "ben.csv", tmp_path / "sheet.csv"), V1 / "decisions.csv")
    expect(ada.locator("#progress")).to_have_text("5 decided · 21 undecided · 1 disputed")
    ada.click("#disputed")
    expect(ada.locator("#list .status")).to_have_text(["disputed · Ada, Ben Ü"])
    expect(ada.locator(".opinion")).to_contain_text(["Ben Ü confirmed", 'Ada dismissed: =meant; "really"'])
    team = tmp_path / "team.csv"
    rows = export(ada, team)
    assert verdicts(rows) == [
        ("book-mountain-trail", "", "no"),
        ("cancel-august", "Ada", "yes"),
        ("cancel-duplicate", "Ben Ü", "no"),
        ("new-phone", "Ada", "no"),
        ("new-phone", "Ben Ü", "yes"),
        ("swap-bike", "Ben Ü", "yes"),
    ]
    assert {row["Ticket"] for row in rows if row["rater"] == "Ben Ü"} == {"B-7; später"}
    result = cli("check", "demo", "--task", "new-phone", "--decisions", team)
    assert result.status == 1 and "Reviewers disagree on 1 task, and the confirmation counts: new-phone" in result.out

    bring(ben, team)
    dismiss(ben, "Ada is right", "new-phone")
    assert len(export(ben, tmp_path / "settled.csv")) == 6
    files = "--decisions", tmp_path / "settled.csv", "--decisions", team
    result = cli("check", "demo", "--task", "new-phone", *files)
    assert result.status == 0 and "took back their confirmation of 1 task: new-phone" in result.out
    bring(ada, tmp_path / "settled.csv")
    expect(ada.locator("#notice")).to_contain_text("took back the confirmation of 1 task: new-phone")
    ada.click("#undo")
    expect(ada.locator("#disputed")).to_have_text("1 disputed")


def test_a_later_dismissal_made_without_seeing_ones_own_confirmation_does_not_replace_it(new_page, publish, tmp_path):
    folder = publish()
    office, home = visit(new_page(), folder), visit(new_page(), folder)
    for page in (office, home):
        name(page, "Ada")
    confirm(office, "new-phone")
    dismiss(home, "fine", "new-phone")
    export(office, tmp_path / "office.csv")
    bring(home, tmp_path / "office.csv")
    assert len(export(home, tmp_path / "both.csv")) == 2 and fails("new-phone", tmp_path / "both.csv")
    dismiss(home, "fine after all", "new-phone")
    export(home, tmp_path / "one.csv")
    assert not fails("new-phone", tmp_path / "office.csv", tmp_path / "one.csv")


def test_nothing_done_in_the_browser_hides_a_colleagues_decision(page, publish, tmp_path):
    given = sheet(tmp_path / "in.csv", ("swap-bike", "Ben", "yes"), ("new-phone", "", "yes"))
    hold_first_release(visit(page, publish(given)), without="audit 1 rater")
    dismiss(page, "fine", "swap-bike")
    page.click("#undo")
    dismiss(page, "still fine", "new-phone")
    assert verdicts(export(page, tmp_path / "out.csv")) == [
        ("cancel-august", "", "yes"),
        ("new-phone", "", "no"),
        ("new-phone", "", "yes"),
        ("swap-bike", "Ben", "yes"),
    ]
    assert fails("new-phone", given, tmp_path / "out.csv")


def test_an_undo_after_an_export_outlasts_that_export(page, publish, tmp_path):
    dismiss(visit(page, publish()), "fine", "new-phone")
    export(page, tmp_path / "first.csv")
    page.click("#undo")
    export(page, tmp_path / "second.csv")
    assert not fails("new-phone", tmp_path / "first.csv")
    assert fails("new-phone", tmp_path / "first.csv", tmp_path / "second.csv")


def test_a_name_holds_from_when_it_is_typed_and_earlier_decisions_are_signed_on_request(page, publish, tmp_path):
    confirm(visit(page, publish()), "new-phone")
    name(page, "Ada")
    confirm(page, "swap-bike")
    name(page, "Ben")
    assert verdicts(export(page, tmp_path / "a.csv")) == [("new-phone", "", "yes"), ("swap-bike", "Ada", "yes")]
    page.click("#sign")
    bring(page, tmp_path / "a.csv")
    decided = [row for row in export(page, tmp_path / "b.csv") if row["broken"]]
    assert verdicts(decided) == [("new-phone", "Ben", "yes"), ("swap-bike", "Ada", "yes")]


def test_the_export_holds_other_splits_lapsed_tasks_and_repair_votes(cli, page, tmp_path):
    phone, bike, lock = (audited(DEMO).task(task).fingerprint for task in ("new-phone", "swap-bike", "add-lock"))
    (tmp_path / "in.csv").write_text(
        "task_id,rater,broken,task_fingerprint,repairs_accepted,repairs_rejected\n"
        f"new-phone,Ben,,fp_{phone},fp_a1 fp_b2,fp_c3\nswap-bike,Ben,yes,fp_{bike},,\n"
        f"add-lock,Ben,no,fp_{lock},,\nnew-phone,Ben,no,fp_0ld,,\ngone,Cy,yes,fp_90e,,\n"
    )
    assert (
        cli("check", "demo", "--task", "new-phone", "--decisions", tmp_path / "in.csv", "--out", tmp_path).status == 1
    )
    expect(visit(page, tmp_path).locator("#gate")).to_contain_text("Failed: 1 finding in 1 task")
    name(page, "Ada")
    page.evaluate("['accepted', 'rejected'].forEach(verdict => decisions.setRepair(state.task, 'a1', verdict))")
    page.click("#undo")
    assert page.evaluate("decisions.repair(state.task, 'a1')") == "accepted"
    votes = page.evaluate("decisions.repairVotes(state.task, 'a1')")
    assert votes == [{"rater": "Ben", "verdict": "accepted"}, {"rater": "Ada", "verdict": "accepted"}]
    export(page, tmp_path / "out.csv")
    came, went = (set(read_entries([tmp_path / file])) for file in ("in.csv", "out.csv"))
    assert came < went and [(one.rater, one.repairs_accepted) for one in went - came] == [("Ada", {"a1"})]
    classes = cli("validate", "demo", "--labels", tmp_path / "out.csv", "--format", "json").json["classes"]
    assert {label: counts["total"] for label, counts in classes.items()} == {"broken": 1, "fine": 1}


def test_two_tabs_keep_each_others_decisions(page, publish, tmp_path):
    folder = publish()
    first, second = visit(page, folder), visit(page.context.new_page(), folder)
    confirm(first, "new-phone")
    confirm(second, "swap-bike")
    expect(first.locator("#progress")).to_contain_text("2 decided")
    dismiss(second, "fine", "new-phone")
    expect(first.locator("#list .status.good")).to_have_count(1)
    first.click("#undo")
    expect(first.locator("#notice")).to_contain_text("another tab has changed")
    assert verdicts(export(first, tmp_path / "out.csv")) == [("new-phone", "", "no"), ("swap-bike", "", "yes")]


def test_a_full_storage_is_said_and_the_export_is_whole(page, publish, tmp_path):
    visit(page, publish()).evaluate("""() => {
        for (let size = 2 ** 22, n = 0; size >= 1; n++) {
            try { localStorage.setItem(n, "x".repeat(size)); } catch { size /= 2; }
        }
    }""")
    confirm(page, "new-phone")
    expect(page.locator("footer")).to_contain_text("export before you leave")
    assert verdicts(export(page, tmp_path / "out.csv")) == [("new-phone", "", "yes")]


def test_decisions_in_the_first_releases_shape_open(page, publish):
    fingerprint = audited(DEMO).task("new-phone").fingerprint
    shape = {fingerprint: {"broken": False, "reason": "meant", "rater": "Ada", "findings": None}}
    made = for_page([Decision("new-phone", fingerprint, False, frozenset(), "Ada", "meant")])
    assert shape[fingerprint].items() <= made[fingerprint].items()
    visit(page, publish(decisions=shape), "#task=new-phone")
    expect(page.locator(".opinion")).to_have_text("Ada dismissed: meant")


def test_a_live_judges_finding_is_disputed_and_dismissed(cli, new_page, tmp_path):
    def answer(call):
        return content(call) if call.schema in ("Rebuttal", "PolicyReview") else judgement(unbooked, fit=3)

    def check(*flags):
        judged = "--task", "swap-bike", "--fail-on", "flagged", "--judge", "openai/m", "--base-url", server.url
        # Playwright holds this thread's event loop, and model calls need one.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(cli, "check", "demo", *judged, *flags).result().status

    (bike,) = (task for task in open_context(DEMO).benchmark.tasks if task.id == "swap-bike")
    unbooked = claim(bike.scenario.parts["reason_for_call"], attempt=attempt(leaves_out=[6]))
    with FakeVendor(answer) as server:
        assert check("--out", tmp_path) == 1
        ada, ben = visit(new_page(), tmp_path), visit(new_page(), tmp_path)
        expect(ada.locator("header")).to_contain_text("judged by openai/m")
        expect(ada.locator("#verdict")).to_have_text("1 of 1 task is flagged as likely broken")
        expect(ada.locator("#task")).to_contain_text("The scenario does not say what the user does next.")
        name(ada, "Ada")
        dismiss(ada, "It does", "swap-bike")
        export(ada, tmp_path / "ada.csv")
        assert check("--decisions", tmp_path / "ada.csv") == 0
        name(ben, "Ben")
        confirm(ben, "swap-bike")
        bring(ben, saved_by_a_spreadsheet(tmp_path / "ada.csv", tmp_path / "sheet.csv"))
        expect(ben.locator("#status")).to_have_text("disputed")
        export(ben, tmp_path / "both.csv")
        assert check("--decisions", tmp_path / "both.csv") == 1


def test_an_export_with_disagreements_serves_as_labels(cli, new_page, publish, tmp_path):
    one, other = visit(new_page(), publish()), visit(new_page(), publish())
    confirm(one, "new-phone")
    dismiss(one, "fine", "add-lock")
    name(one, "Ada")
    confirm(one, "swap-bike")
    export(one, tmp_path / "one.csv")
    dismiss(other, "meant", "new-phone")
    name(other, "Ada")
    dismiss(other, "meant", "swap-bike")
    bring(other, tmp_path / "one.csv")
    assert len(export(other, tmp_path / "team.csv")) == 5
    study = cli("validate", "demo", "--labels", tmp_path / "team.csv", "--format", "json").json
    assert {label: figures["total"] for label, figures in study["classes"].items()} == {"broken": 1, "fine": 1}
    assert "Tasks left out because their raters split evenly: 1." in study["conclusions"]
