"""The command from end to end. Scripted answers show the flow, not how well a model repairs."""

import json
import shutil
import subprocess

import pytest
from fake_vendor import FakeVendor, content, judgement, write_answers
from support import DEMO, ROOT, audited, call, read_tasks, task, with_tasks, write_benchmark

BROKEN = "book-mountain-trail"
BOOKING = {"customer_id": "C103", "bike_id": "B206", "start_date": "2026-07-10", "end_date": "2026-07-12"}
DEAD_LOOKUP = call("get_rental", rental_id="R9999")
NOTE = "The member disputes the fine on her loan"


def demo_task(task_id):
    return next(one for one in read_tasks(DEMO) if one["id"] == task_id)


def with_dead_lookup(task_id="cancel-early"):
    entry = demo_task(task_id)
    entry["evaluation_criteria"]["actions"].insert(0, DEAD_LOOKUP)
    return entry


def fixed(cli, folder, *options):
    result = cli("fix", folder, "--format", "json", *options)
    assert result.status == 0, result.err
    return result.json


def in_patch(result):
    return [(repair["task"], repair["check"]) for repair in result["repairs"] if repair["in_patch"]]


@pytest.mark.parametrize("replay", [False, True])
def test_the_patch_for_retail_applies_and_leaves_nothing_to_propose(cli, data, tmp_path, request, replay):
    checks = dict.fromkeys("234", "unknown-id") | {"38": "open-choice", "64": "policy-rule", "66": "open-choice"}
    options = [word for task_id in checks for word in ("--task", task_id)]
    options += ["--replay", request.getfixturevalue("tau")] if replay else []
    folder = shutil.copytree(data / "tau3/retail", tmp_path / "retail", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    assert dict(in_patch(fixed(cli, "tau3/retail", "--out", tmp_path / "out", *options))) == checks
    subprocess.run(["git", "apply", tmp_path / "out/fix.patch"], cwd=folder, check=True)
    pairs = zip(read_tasks(data / "tau3/retail"), read_tasks(folder), strict=True)
    assert [new["id"] for old, new in pairs if old != new] == list(checks)
    again = fixed(cli, folder, *options)
    assert again["repairs"] == again["not_mended"] == []


def test_the_source_changes_only_with_write(cli, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "own", [with_dead_lookup()])
    assert "Drop action 1, get_rental" in cli("fix", folder, "--out", tmp_path / "out").out
    assert read_tasks(folder) == [with_dead_lookup()]
    assert "cancel-early" in (tmp_path / "out/fix.md").read_text(encoding="utf-8").replace("\\", "")
    assert fixed(cli, folder, "--write")["files"] == ["tasks.json"]
    assert read_tasks(folder) == [demo_task("cancel-early")]


def test_two_repairs_of_one_task_go_into_one_patch(cli, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "own", [with_dead_lookup("add-panniers")])
    assert [check for _, check in in_patch(fixed(cli, folder, "--write"))] == ["unknown-id", "open-choice"]
    [repaired], original = read_tasks(folder), demo_task("add-panniers")
    assert repaired["evaluation_criteria"] == original["evaluation_criteria"]
    assert repaired["user_scenario"]["instructions"]["reason_for_call"].endswith("it is the Mastercard one.")


def test_a_failing_write_is_not_dropped(cli):
    result = fixed(cli, "demo", "--task", BROKEN, "--task", "cancel-duplicate")
    assert result["repairs"] == []
    assert [left["task"] for left in result["not_mended"]] == [BROKEN, "cancel-duplicate"]


def test_a_scenario_that_asks_for_another_card_is_not_overruled(cli, tmp_path):
    entry = demo_task("add-panniers")
    entry["user_scenario"]["instructions"]["reason_for_call"] += " Pay with your Visa."
    result = fixed(cli, with_tasks(DEMO, tmp_path / "own", [entry]))
    assert result["repairs"] == [] and result["not_mended"][0]["checks"] == ["open-choice"]


def test_a_dismissed_finding_is_left_alone(cli, tmp_path):
    fingerprint = audited(DEMO).task("add-panniers").fingerprint
    (tmp_path / "d.csv").write_text(f"task_id,broken,task_fingerprint\nadd-panniers,false,fp_{fingerprint}\n")
    result = fixed(cli, "demo", "--task", "add-panniers", "--decisions", tmp_path / "d.csv")
    assert (result["repairs"], result["not_mended"], result["dismissed"]) == ([], [], 1)


def test_free_text_is_left_out_of_the_comparison(cli, tmp_path):
    entry = task("Dispute fine 7 in branch 12.", call("file_dispute", fine=7, summary=NOTE), reward_basis=["ACTION"])
    folder = write_benchmark(tmp_path / "own", [entry])
    fixed(cli, folder, "--write")
    assert read_tasks(folder)[0]["evaluation_criteria"]["actions"][0]["compare_args"] == ["fine"]


@pytest.mark.parametrize(("present", "is_renamed"), [(None, True), (["The agent is polite."], False)])
def test_a_misspelt_key_is_renamed_unless_both_have_content(cli, tmp_path, present, is_renamed):
    entry, statements = demo_task("cancel-early"), ["The agent confirms the cancellation."]
    entry["evaluation_criteria"] |= {"nl_assertions": present, "nl_asertions": statements}
    entry["evaluation_criteria"]["reward_basis"] = ["DB", "NL_ASSERTION"]
    folder = with_tasks(DEMO, tmp_path / "own", [entry])
    fixed(cli, folder, "--write")
    criteria = read_tasks(folder)[0]["evaluation_criteria"]
    assert criteria["nl_assertions"] == (statements if is_renamed else present)
    assert ("nl_asertions" not in criteria) is is_renamed


def test_each_copy_of_a_task_is_repaired_and_no_namesake(cli, tmp_path):
    entry, namesake = with_dead_lookup(), with_dead_lookup("add-lock") | {"id": "cancel-early"}
    folder = with_tasks(DEMO, tmp_path / "own", [entry])
    write_benchmark(folder / "tasks", None, task_1_json=entry)
    write_benchmark(folder, None, tasks_small_json=[demo_task("add-lock"), entry], tasks_other_json=[namesake])
    assert set(fixed(cli, folder, "--write")["files"]) == {"tasks.json", "tasks/task_1.json", "tasks_small.json"}
    assert json.loads((folder / "tasks_small.json").read_bytes()) == [demo_task("add-lock"), demo_task("cancel-early")]


def test_the_end_state_that_agents_agree_on_is_offered_and_stays_out_of_the_patch(cli, data):
    result = fixed(cli, "tau2/airline", "--runs", data / "runs/airline", "--task", "33")
    [offer] = result["repairs"]
    assert (offer["check"], offer["alternative"], offer["in_patch"]) == ("agents-agree", True, False)
    assert [(edit["path"][-1], edit["value"]) for edit in offer["edits"]] == [("nonfree_baggages", 0)]


def model(*methods):
    """It pays with the first method, and after a rejection with the last."""

    def answer(request):
        if request.schema == "Opinion":
            return {"wishes": "All met.", "serves_request": True, "fault": "", "giveaways": [], "ruled_out": []}
        if request.schema != "Rewrites":
            return judgement() if request.schema == "Judgement" else content(request)
        method = methods[-1 if "<rejected>" in request.prompt else 0]
        arguments = json.dumps(BOOKING | {"payment_method_id": method})
        change = {"kind": "change", "label": "action 4", "tool": "book_rental", "by_user": False}
        repair = {"summary": "Pay by card.", "mends": [1], "texts": [], "sentences": [], "records": []}
        repair["calls"] = [change | {"arguments": arguments}]
        return {"purpose": "A booking.", "right_end_state": "Booked.", "decision": "The call.", "repairs": [repair]}

    return answer


@pytest.mark.parametrize(("second", "is_mended"), [("card_5093", True), ("card_0001", False)])
@pytest.mark.server
def test_a_rejected_repair_goes_back_to_the_model_once(cli, second, is_mended):
    asked, answer = [], model("card_0000", second)
    with FakeVendor(lambda request: asked.append(request.schema) or answer(request)) as vendor:
        result = fixed(cli, "demo", "--task", BROKEN, "--judge", "openai/model", "--base-url", vendor.url)
    assert asked.count("Rewrites") == 2
    assert [repair["in_patch"] for repair in result["repairs"]] == [is_mended]
    assert [left["task"] for left in result["not_mended"]] == ([] if is_mended else [BROKEN])


def test_offline_rounds_end_and_nothing_is_written_before_the_last(cli, tmp_path):
    folder = with_tasks(DEMO, tmp_path / "own", [demo_task(BROKEN), with_dead_lookup()])
    before, requests, answers = read_tasks(folder), tmp_path / "requests.jsonl", []
    for number in range(3):  # the verdicts, the repair and the second opinion
        assert cli("fix", folder, "--write", "--export-requests", requests, *answers).status == 3
        assert read_tasks(folder) == before
        answers += ["--answers", write_answers(requests, tmp_path / f"{number}.jsonl", model("card_5093"))]
    assert len(in_patch(fixed(cli, folder, "--write", "--export-requests", requests, *answers))) == 2
    assert not any(one.flagged for one in audited(folder).tasks)


def test_with_saved_verdicts_only_repairs_are_asked_for(cli, data, tmp_path):
    requests, verdicts = tmp_path / "requests.jsonl", ROOT / "reports/verdicts/tau2.json"
    result = cli("fix", "tau2/airline", "--task", "9", "--verdicts", verdicts, "--export-requests", requests)
    asked = []
    write_answers(requests, tmp_path / "answers.jsonl", lambda request: asked.append(request.schema) or {})
    assert (result.status, asked) == (3, ["Rewrites"])


def test_no_repair_does_not_read_as_clean_where_nothing_was_assessed(cli, tmp_path):
    table = tmp_path / "tasks.csv"
    table.write_text("scenario,expected\nAsk for the opening hours.,The agent gives the hours.\n")
    result = cli("fix", table, "--out", tmp_path / "out")
    assert result.status == 3 and "No outcome was assessed in 1 task" in result.out
    description = (tmp_path / "out/fix.md").read_text(encoding="utf-8")
    assert "Tools not run" in description and "No outcome was assessed in 1 task" in description
    assert cli("fix", table, "--format", "json").json["scope"]["unassessed"] == 1
