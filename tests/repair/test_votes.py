"""With decisions, the patch has exactly the repairs that people accepted."""

import json

import pytest
from fake_vendor import FakeVendor
from repair.test_fix import BROKEN, demo_task, fixed, in_patch, model, with_dead_lookup
from support import DEMO, audited, read_tasks, with_tasks

LOOKUP, CHOICE = ("cancel-early", "unknown-id"), ("add-panniers", "open-choice")


@pytest.fixture
def folder(tmp_path):
    return with_tasks(DEMO, tmp_path / "own", [with_dead_lookup(), demo_task("add-panniers")])


def fingerprints(result):
    return {repair["task"]: repair["fingerprint"] for repair in result["repairs"]}


def sheet(file, source, repairs, *votes, broken=""):
    """Each vote is a rater, a task and whether they accept its repair."""
    report = audited(source)
    rows = ["task_id,rater,broken,task_fingerprint,repairs_accepted,repairs_rejected"]
    for rater, task, accepts in votes:
        cells = f"fp_{repairs[task]}," if accepts else f",fp_{repairs[task]}"
        rows.append(f"{task},{rater},{broken},fp_{report.task(task).fingerprint},{cells}")
    file.write_text("\n".join(rows) + "\n")
    return file


def whys(result):
    return {one["task"]: one["why"] for one in result["left_out"]}


@pytest.mark.parametrize(
    ("votes", "why", "reason"),
    [
        ([], "undecided", "Nobody has accepted or rejected it."),
        ([("Bo", "add-panniers", False)], "rejected", "Rejected by Bo."),
        ([("Al", "add-panniers", True), ("Bo", "add-panniers", False)], "disputed", "Accepted by Al. Rejected by Bo."),
    ],
)
def test_only_what_was_accepted_and_not_rejected_is_made(cli, folder, tmp_path, votes, why, reason):
    repairs = fingerprints(fixed(cli, folder))
    first = sheet(tmp_path / "a.csv", folder, repairs, ("Al", "cancel-early", True), *votes[:1])
    second = sheet(tmp_path / "b.csv", folder, repairs, ("Bo", "cancel-early", True), *votes[1:])
    options = ("--decisions", first, "--decisions", second)
    assert reason in cli("fix", folder, *options).out
    result = fixed(cli, folder, *options, "--write", "--out", tmp_path / "out")
    assert (in_patch(result), whys(result)) == ([LOOKUP], {"add-panniers": why})
    assert read_tasks(folder) == [demo_task("cancel-early"), demo_task("add-panniers")]
    assert f"{why}: {reason}" in (tmp_path / "out/fix.md").read_text(encoding="utf-8").replace("\\", "")
    assert whys(fixed(cli, folder, *options))["cancel-early"] == "lapsed"


def test_a_fingerprint_follows_a_moved_task_and_not_a_changed_one(cli, folder, tmp_path):
    before = fingerprints(fixed(cli, folder))
    moved = with_tasks(DEMO, tmp_path / "moved", [demo_task("add-panniers"), with_dead_lookup() | {"id": "other"}])
    assert set(fingerprints(fixed(cli, moved, "--replay", "python3")).values()) == set(before.values())
    entry = with_dead_lookup()
    entry["user_scenario"]["instructions"]["reason_for_call"] += " You are in a hurry."
    changed = with_tasks(DEMO, tmp_path / "changed", [entry])
    votes = sheet(tmp_path / "d.csv", folder, before, ("Al", "cancel-early", True))
    result = fixed(cli, changed, "--decisions", votes)
    assert (in_patch(result), {one["why"] for one in result["left_out"]}) == ([], {"lapsed", "undecided"})


def test_the_settings_name_the_decisions(cli, folder, tmp_path, monkeypatch):
    sheet(folder / "d.csv", folder, fingerprints(fixed(cli, folder)), ("Al", "add-panniers", True))
    (folder / "audit.toml").write_text('decisions = ["d.csv"]\n')
    monkeypatch.chdir(folder)
    assert in_patch(fixed(cli, folder)) == [CHOICE]


@pytest.mark.parametrize(
    ("broken", "options", "why"), [("no", (), "dismissed"), ("", ("--task", "add-panniers"), "not-selected")]
)
def test_an_accepted_repair_that_is_not_looked_for_is_named(cli, folder, tmp_path, broken, options, why):
    repairs = fingerprints(fixed(cli, folder))
    votes = sheet(tmp_path / "d.csv", folder, repairs, ("Al", "cancel-early", True), broken=broken)
    assert whys(fixed(cli, folder, "--decisions", votes, *options))["cancel-early"] == why


@pytest.mark.server
def test_a_models_repair_is_made_again_only_with_the_model(cli, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "own", [demo_task(BROKEN)])
    with FakeVendor(model("card_5093")) as vendor:
        judge = ("--judge", "openai/model", "--base-url", vendor.url)
        repairs = fingerprints(fixed(cli, folder, *judge, "--out", tmp_path / "out"))
        assert repairs[BROKEN] in (tmp_path / "out/fix.html").read_text(encoding="utf-8")
        votes = ("--decisions", sheet(tmp_path / "d.csv", folder, repairs, ("Al", BROKEN, True)))
        assert [task for task, _ in in_patch(fixed(cli, folder, *judge, *votes))] == [BROKEN]
    without = cli("fix", folder, *votes, "--write", "--format", "json")
    [left] = without.json["left_out"]
    assert (without.status, left["why"], read_tasks(folder)) == (3, "not-reproduced", [demo_task(BROKEN)])
    assert "lacks --judge" in left["reason"]


def test_an_accepted_alternative_still_needs_its_second_opinion(cli, data, tmp_path):
    audit = ("tau2/airline", "--runs", data / "runs/airline", "--task", "33")
    repairs = fingerprints(fixed(cli, *audit))
    votes = ("--decisions", sheet(tmp_path / "d.csv", data / "tau2/airline", repairs, ("Al", "33", True)))
    result = cli("fix", *audit, *votes, "--format", "json")
    assert (result.status, whys(result.json), in_patch(result.json)) == (3, {"33": "unverified"}, [])
    assert "--judge" in result.json["left_out"][0]["reason"]


def test_the_page_of_an_audit_verifies_a_bounded_number_of_tasks(cli, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.repair.fix.MOST_PREVIEWED", 1)
    cli("run", folder, "--out", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    tasks = json.loads(page.split('type="application/json">')[1].split("</script>")[0])["tasks"]
    assert [(len(task.get("repairs", ())), task.get("untried")) for task in tasks] == [(0, True), (1, None)]


def test_a_task_that_only_a_reviewer_found_broken_is_listed_as_not_mended(cli, tmp_path):
    task = audited(DEMO).task("move-july-rental")
    file = tmp_path / "decisions.csv"
    file.write_text(f"task_id,broken,task_fingerprint\n{task.id},yes,fp_{task.fingerprint}\n")
    [left] = cli("fix", DEMO, "--task", task.id, "--decisions", file, "--format", "json").json["not_mended"]
    assert (left["task"], left["checks"]) == (task.id, [])
    assert "A reviewer confirmed" in left["reason"]
