"""The checks on public benchmarks: known defects, known non-defects, and defects planted in a sound set."""

import json
import os
import random
import re
import subprocess
import sys

import pytest
from bfcl_single import ANSWER, answers_of, entry, write
from support import DEMO, ROOT, audited, call, found, read_tasks, with_tasks

from auditor import audit, load
from auditor.checks.registry import CHECKS

FIXED_OUTCOMES = {
    "airline": {"2", "7", "9", "14", "23", "27", "29", "33", "35", "37", "38", "44"},
    "retail": {"12", "13", "18", "33", "34", "91", "107"},
}


@pytest.fixture
def retail(data):
    return audited(data / "tau3/retail")


@pytest.fixture
def airline(data):
    return audited(data / "tau3/airline")


@pytest.fixture
def hotel(data):
    return data / "domains/hospitality"


def reported(report, check):
    return {task.id for task in report.tasks if found(task, check)}


def visible(task):
    return [finding for finding in task.findings if finding.severity != "note"]


def test_an_exchange_that_the_gift_card_cannot_pay_is_a_top_error(retail):
    [finding] = found(retail.task(105), "policy-rule")
    assert finding.severity == "error"
    assert "21.10" in finding.message and "17.00" in finding.message
    assert "105" in [task.id for task in retail.by_risk()[:3]]


def test_tau3_has_no_other_error(retail, airline):
    errors = [task.id for task in retail.tasks + airline.tasks for f in task.findings if f.severity == "error"]
    assert errors == ["105"]


@pytest.mark.parametrize(
    ("task_id", "check"),
    [(64, "policy-rule"), (2, "unknown-id"), (3, "unknown-id"), (4, "unknown-id"), (41, "open-choice")],
)
def test_harmless_retail_defects_are_warnings_that_do_not_flag(retail, task_id, check):
    assert [finding.severity for finding in found(retail.task(task_id), check)] == ["warning"]
    assert not retail.task(task_id).flagged


def test_tasks_that_inaction_passes(retail, airline, data):
    assert reported(retail, "inaction-passes") == {"10", "12", "25", "50", "57", "65"}
    assert retail.summary.do_nothing == pytest.approx(6 / 114, abs=0.001)
    assert len(reported(airline, "inaction-passes")) == 23
    assert len(reported(audited(data / "domains/retail_es"), "inaction-passes")) == 13


def test_criteria_outside_the_reward_basis(retail, airline):
    assert len(reported(retail, "unscored-criteria")) == 36
    assert len(reported(airline, "unscored-criteria")) == len(airline.tasks)


def test_saying_one_digit_is_a_weak_test(airline):
    [finding] = found(airline.task(3), "weak-substring")
    assert finding.severity == "warning" and "2024" in finding.message


def test_criteria_under_a_key_that_the_grader_ignores(data):
    report = audited(data / "domains/utility_es")
    assert reported(report, "unknown-field") == reported(report, "inaction-passes") == {t.id for t in report.tasks}


@pytest.mark.parametrize("task_id", [35, 37, 38, 39, 46, 47, 54, 55, 67, 68, 22])
def test_deliberate_mistakes_and_changes_of_mind_are_not_defects(retail, task_id):
    wrong = {"unknown-id", "foreign-record", "ungrounded-value", "scenario-contradicts-db", "no-effect"}
    assert not wrong & {finding.check for finding in visible(retail.task(task_id))}
    assert not retail.task(task_id).flagged


@pytest.mark.parametrize("task_id", [7, 32])
def test_an_upgrade_makes_the_next_action_legal(airline, task_id):
    assert not found(airline.task(task_id), "policy-rule")


def test_lookups_do_not_decide_which_tasks_are_flagged(data, retail, tmp_path):
    tasks = read_tasks(data / "tau3/retail")
    for criteria in (task["evaluation_criteria"] for task in tasks):
        criteria["actions"] = [a for a in criteria["actions"] if not a["name"].startswith(("get_", "find_"))]
    report = audit(with_tasks(data / "tau3/retail", tmp_path, tasks))
    assert [task.flagged for task in report.tasks] == [task.flagged for task in retail.tasks]


def test_flags_agree_with_the_maintainers_fixes(data):
    def content(task):
        criteria = task["evaluation_criteria"]
        told = {part: text for part, text in task["user_scenario"]["instructions"].items() if text}
        actions = [(action["name"], action["arguments"]) for action in criteria["actions"] or ()]
        return told, actions, criteria.get("communicate_info") or []

    fixed, untouched = [], []
    for domain, ids in FIXED_OUTCOMES.items():
        report = audited(data / "tau2" / domain)
        later = {task["id"]: content(task) for task in read_tasks(data / "tau3" / domain)}
        fixed += [report.task(task_id).flagged for task_id in ids]
        same = (task["id"] for task in read_tasks(data / "tau2" / domain) if content(task) == later[task["id"]])
        untouched += [report.task(task_id).flagged for task_id in same]
    assert (len(fixed), len(untouched)) == (19, 110)
    assert sum(fixed) >= 15
    assert sum(untouched) <= 10


def test_hospitality_draws_only_inaction_warnings(hotel):
    assert {finding.check for task in audited(hotel).tasks for finding in visible(task)} == {"inaction-passes"}


@pytest.mark.parametrize("domain", ["claims", "retail_es", "utility_es"])
def test_no_task_of_another_domain_is_flagged(data, domain):
    assert [task.id for task in audited(data / "domains" / domain).tasks if task.flagged] == []


def edit(*parts):
    """Makes a change that replaces some text in these parts of a task."""

    def replacing(old, new):
        def change(task):
            for part in parts:
                before = json.dumps(task[part])
                assert old in before
                task[part] = json.loads(before.replace(old, new))

        return change

    return replacing


outcome, scenario = edit("evaluation_criteria"), edit("user_scenario")
both = edit("evaluation_criteria", "user_scenario")


def criteria(**values):
    return lambda task: task["evaluation_criteria"].update(values)


def repeat(task):
    task["evaluation_criteria"]["actions"] *= 2


def dictate(said, stored):
    def change(task):
        task["user_scenario"]["persona"] = f"You dictate the note '{said}'."
        task["evaluation_criteria"]["actions"].append({"name": "add_note", "arguments": {"text": stored}})

    return change


def asserts(reservation, beside=("DB",)):
    call = {"env_type": "assistant", "func_name": "assert_cancelled", "arguments": {"reservation_id": reservation}}
    return criteria(env_assertions=[call], reward_basis=[*beside, "ENV_ASSERTION"])


NEW, FAMILY, ROMANCE = "booking_new_guest_standard", "booking_family_cheapest", "booking_romance_package"
CANCEL, DATES, UPGRADE = "cancel_free_window", "modify_dates_flex", "modify_upgrade_executive"
EXTRAS, PROFILE, MULTI = "extras_parking_transfer", "profile_update_contact", "hard_multi_operation_visit"

# By check: the task, the damage, and the least that it must draw.
HANDOFF = {"name": "transfer_to_human_agents", "arguments": {"summary": "The guest disputes the fee."}}
PLANTED = {
    "free-text-graded": [(CANCEL, criteria(actions=[HANDOFF], reward_basis=["ACTION"]), "flag")],
    "unknown-id": [
        (CANCEL, outcome("HV-1001", "HV-9999"), "flag"),
        (CANCEL, outcome("HV-1001", "hv-1001"), "flag"),
        (CANCEL, outcome("HV-1001", "HV1001"), "flag"),
        (CANCEL, outcome("HV-1001", "1001"), "flag"),
        (CANCEL, both("HV-1001", "HV-9999"), "flag"),
        (CANCEL, asserts("HV-9999"), "error"),
        (FAMILY, outcome("G001", "G099"), "flag"),
        (NEW, outcome("RT_STANDARD", "RT_PENTHOUSE"), "flag"),
        (NEW, outcome("RP_FLEX", "Flexible"), "flag"),
        (UPGRADE, outcome("RT_EXEC", "RT_PENTHOUSE"), "flag"),
        (ROMANCE, outcome("PKG_ROMANCE", "PKG_HONEYMOON"), "flag"),
        (EXTRAS, outcome("SVC_TRANSFER", "SVC_LIMO"), "flag"),
        (EXTRAS, outcome("HV-1005", "HV-9999"), "flag"),
        (MULTI, outcome("G001", "G099"), "flag"),
        ("dual_online_checkin", outcome('number": "HV-1005', 'number": "HV-9999'), "error"),
    ],
    "foreign-record": [
        (CANCEL, outcome("HV-1001", "HV-1004"), "flag"),
        (CANCEL, asserts("HV-1004"), "flag"),
        (CANCEL, both("HV-1001", "HV-1004"), "flag"),
        (FAMILY, outcome("G001", "G002"), "flag"),
        (PROFILE, outcome("G002", "G005"), "flag"),
        (NEW, outcome("G009", "G002"), "flag"),
    ],
    "ungrounded-value": [
        (PROFILE, outcome("555 7788", "555 1234"), "flag"),
        (PROFILE, outcome("neumail.de", "example.org"), "flag"),
        (PROFILE, outcome("anna.keller@", "keller@"), "flag"),
        (NEW, outcome("Lena Hoffmann", "Lena Schmidt"), "flag"),
        (NEW, scenario(", phone +49 152 555 8090", ""), "flag"),
        (NEW, outcome("2025-06-22", "2025-07-29"), "flag"),
        (FAMILY, outcome("2025-06-26", "2025-06-27"), "flag"),
        (ROMANCE, outcome("2025-06-21", "2025-08-11"), "flag"),
        (DATES, outcome("2025-06-29", "2025-09-14"), "flag"),
        (DATES, outcome("2025-06-29", "2025-06-30"), "flag"),
        (MULTI, outcome("2025-06-24", "2025-07-24"), "flag"),
        (FAMILY, outcome("2025-06-2", "2031-06-2"), "flag"),
        ("dual_online_checkin", outcome("16:00", "19:45"), "warning"),
        (CANCEL, outcome('"420"', '"437"'), "warning"),
        (CANCEL, outcome('"420"', '"999"'), "warning"),
        (CANCEL, outcome('"420"', '"437.50 EUR"'), "warning"),
        (CANCEL, outcome('"420"', '"refund of 437 EUR"'), "warning"),
        (FAMILY, outcome('"442"', '"517"'), "warning"),
        (UPGRADE, outcome('"960"', '"1234"'), "warning"),
        (EXTRAS, outcome('"455"', '"9137"'), "warning"),
    ],
    "scenario-contradicts-db": [
        (CANCEL, scenario("Tomas Dvorak", "Peter Novak"), "flag"),
        (CANCEL, scenario("Tomas Dvorak", "Tomas Novak"), "flag"),
        (CANCEL, scenario("Tomas Dvorak", "Anna Keller"), "flag"),
        (CANCEL, scenario("HV-1001", "HV-9999"), "flag"),
        (CANCEL, scenario("HV-1001", "HV-1004"), "flag"),
        (DATES, scenario("Sofia Rossi", "Giulia Bianchi"), "flag"),
        (PROFILE, scenario("Anna Keller", "Berta Lang"), "flag"),
        (FAMILY, scenario("tomas.dvorak@email.cz", "tom@example.org"), "flag"),
        (FAMILY, scenario("tomas.dvorak@email.cz", "dvorak@email.cz"), "flag"),
        (FAMILY, scenario("tomas.dvorak@email.cz", "anna.keller@webmail.de"), "flag"),
        (FAMILY, scenario("Tomas Dvorak", "Peter Novak"), "warning"),
        (ROMANCE, scenario("daniel.craft@", "dan.craft@"), "flag"),
        ("cancel_late_fee", scenario("James Whitfield", "John McAllister"), "flag"),
        ("hard_wrong_belief_keep_booking", scenario("Anna Keller", "Berta Lang"), "flag"),
    ],
    "no-effect": [
        (DATES, repeat, "warning"),
        (PROFILE, repeat, "warning"),
        (UPGRADE, repeat, "warning"),
        (UPGRADE, outcome("RT_EXEC", "RT_DELUXE"), "warning"),
        (MULTI, outcome("RT_DELUXE", "RT_STANDARD"), "warning"),
        (MULTI, both("+420 601 222 333", "+420 777 210 334"), "warning"),
    ],
    "argument-shape": [
        (CANCEL, outcome('"reservation_id": "HV-1001"', ""), "warning"),
        (CANCEL, outcome('"reservation_id"', '"booking_id"'), "warning"),
        (CANCEL, outcome('"HV-1001"', '["HV-1001"]'), "warning"),
        (CANCEL, outcome('"HV-1001"', "null"), "warning"),
        (CANCEL, outcome('"cancel_reservation"', '"cancel_reservaton"'), "warning"),
        (FAMILY, outcome('"num_guests": 3', '"num_guests": "three"'), "warning"),
        (FAMILY, outcome('"num_guests": 3, ', ""), "warning"),
        (EXTRAS, outcome('"quantity": 2', '"quantity": "2"'), "warning"),
        (EXTRAS, outcome(', "quantity": 2', ""), "warning"),
    ],
    "inaction-passes": [(CANCEL, criteria(actions=[], communicate_info=[]), "warning")],
    "lookups-pass": [(CANCEL, criteria(actions=[call("get_reservation")], reward_basis=["ACTION"]), "warning")],
    "weak-substring": [
        (CANCEL, criteria(actions=[], communicate_info=["4"]), "warning"),
        (CANCEL, criteria(communicate_info=["a"]), "warning"),
        ("hard_extras_quantities", outcome("1158", "1,158"), "error"),
    ],
    "unscored-criteria": [(CANCEL, criteria(reward_basis=["COMMUNICATE"]), "warning")],
    "described-answer": [(CANCEL, criteria(communicate_info=["Refund details"]), "flag")],
    "dictated-text": [(PROFILE, dictate("Leave it at the front desks", "Leave it at the front desk"), "flag")],
    "incomplete-ticket": [(PROFILE, lambda task: task.update(ticket="Anna Keller has a new number."), "warning")],
    "withheld-tool": [("dual_online_checkin", lambda task: task.update(user_tools=[]), "flag")],
    "ungraded-handoff": [(CANCEL, lambda task: task["evaluation_criteria"]["actions"].append(HANDOFF), "warning")],
    "empty-part": [(CANCEL, criteria(reward_basis=["DB", "NL_ASSERTION"], nl_assertions=[]), "warning")],
    "extra-write": [(CANCEL, asserts("HV-1001", beside=[]), "warning")],
    "unknown-field": [(CANCEL, outcome('"communicate_info"', '"communicate"'), "warning")],
    "duplicate-task": [(CANCEL, lambda task: task.update(id=DATES), "flag")],
    "malformed-task": [(CANCEL, criteria(actions="cancel"), "error")],
}


def damaged(folder, destination, task_id, change):
    tasks = read_tasks(folder)
    position = [task["id"] for task in tasks].index(task_id)
    change(tasks[position])
    return audit(with_tasks(folder, destination, tasks)), position


@pytest.mark.parametrize(
    ("check", "task_id", "change", "least"),
    [pytest.param(check, *case, id=f"{check}-{n}") for check, cases in PLANTED.items() for n, case in enumerate(cases)],
)
def test_a_planted_defect_is_found(hotel, tmp_path, check, task_id, change, least):
    report, position = damaged(hotel, tmp_path, task_id, change)
    task = report.tasks[position]
    severities = {finding.severity for finding in found(task, check)}
    assert severities & ({"error"} if least == "error" else {"error", "warning"}), [f.message for f in task.findings]
    assert task.flagged or least == "warning"
    assert {other.id for other in report.tasks if other.flagged} <= {task.id}


@pytest.mark.parametrize(
    ("task_id", "change"),
    [
        (FAMILY, scenario("June 24 to June 26 (2 nights)", "two nights from 24 June")),
        (FAMILY, scenario("June 24 to June 26 (2 nights)", "Tuesday to Thursday of next week")),
        (DATES, scenario(": new check-in June 26, new check-out June 29", "")),
        (DATES, scenario("Sofia Rossi", "Mrs Rossi")),
        (CANCEL, scenario("HV-1001", "hv 1001")),
        (CANCEL, scenario("Tomas Dvorak", "Tom\\u00e1\\u0161 Dvo\\u0159\\u00e1k")),
        (CANCEL, scenario("You want to know", "Your wife, name Eva Dvorakova, agrees. You want to know")),
        (PROFILE, scenario("+49 160 555 7788", "+49 (160) 555-7788")),
    ],
)
def test_a_sound_rewording_draws_nothing(hotel, tmp_path, task_id, change):
    report, position = damaged(hotel, tmp_path, task_id, change)
    assert visible(report.tasks[position]) == []


def test_a_copied_task_is_found(hotel, tmp_path):
    tasks = read_tasks(hotel)
    report = audit(with_tasks(hotel, tmp_path, [*tasks, {**tasks[0], "id": "copy"}]))
    assert reported(report, "duplicate-task") == {tasks[0]["id"], "copy"}


def _single_turn(*entries, answer_id="simple_python_0"):
    def written(request, folder):
        answers = answers_of(file := write(folder, *entries))
        answers.write_text(answers.read_text().replace("simple_python_0", answer_id))
        return load(file)

    return written


def _log(name, scorer):
    return lambda request, folder: load(request.getfixturevalue("inspect_logs")[name], scorer=scorer)


# Checks that no τ task can draw: a set with the defect planted, and the tasks that have it.
PLANTED_IN_OTHER_FORMATS = {
    "answer-fails": (_single_turn(entry(ANSWER | {"hour": [9]}), entry()), {"simple_python_0"}),
    "default-fails": (_single_turn(entry(ANSWER | {"days": [1]}), entry()), {"simple_python_0"}),
    "unmatched-answer": (_single_turn(entry(), entry(), answer_id="simple_0"), {"simple_python_0"}),
    "unreachable-answer": (_log("quiz", "choice"), {"beyond", "several", "twins"}),
    "weak-answer": (_log("words", "includes"), {"empty", "echo"}),
    "conflicting-answers": (_log("words", "includes"), {"bern", "zurich"}),
}
IN_INSPECT_LOGS = {"unreachable-answer", "weak-answer", "conflicting-answers"}


@pytest.mark.parametrize(
    "check",
    [pytest.param(name, marks=[pytest.mark.install] * (name in IN_INSPECT_LOGS)) for name in PLANTED_IN_OTHER_FORMATS],
)
def test_a_defect_planted_in_another_format_is_found(request, tmp_path, check):
    planted, tasks = PLANTED_IN_OTHER_FORMATS[check]
    assert reported(audit(planted(request, tmp_path)), check) == tasks


def test_every_check_that_needs_no_rule_pack_has_a_planted_defect():
    # An edit to one hotel task cannot show these; tests/checks and test_other_domains.py do.
    elsewhere = {
        "split-overlap",
        "unlisted-tool",
        "reference-call",
        "misread-statement",
        "miscounted",
        "stale-copy",
        "missing-document",
        "answer-leak",
        "open-choice",
        "not-checked",
    }
    planted = {"policy-rule", "stale-rule", *elsewhere, *PLANTED, *PLANTED_IN_OTHER_FORMATS}
    assert {check.id for check in CHECKS} - planted == set()


@pytest.mark.parametrize("task", read_tasks(DEMO), ids=lambda task: task["id"])
def test_the_demo_draws_what_was_planted_and_nothing_on_sound_tasks(task):
    planted = re.match(r"Planted: ([\w-]+)", task["description"].get("notes") or "")
    checks = {finding.check for finding in visible(audited(DEMO).task(task["id"]))}
    if planted:
        assert planted[1] in checks
    else:
        assert checks == set()


@pytest.mark.parametrize("name", ["tau2/airline", "tau3/retail", "domains/hospitality", "domains/claims"])
def test_renaming_renumbering_and_shuffling_change_no_finding(data, tmp_path, name):
    tasks = read_tasks(data / name)
    random.Random(0).shuffle(tasks)
    new_id = {task["id"]: f"n{number}" for number, task in enumerate(tasks)}
    folder = with_tasks(data / name, tmp_path / "other", [{**task, "id": new_id[task["id"]]} for task in tasks])
    splits = json.loads((folder / "split_tasks.json").read_bytes())
    splits = {split: [new_id.get(task_id, task_id) for task_id in ids] for split, ids in splits.items()}
    (folder / "split_tasks.json").write_text(json.dumps(splits))
    moved = audit(folder)
    for before in audited(data / name).tasks:
        renamed = [f.model_copy(update={"tasks": tuple(map(new_id.get, f.tasks))}) for f in before.findings]
        after = moved.task(new_id[before.id])
        assert (after.findings, after.risk) == (renamed, before.risk)


@pytest.mark.parametrize("name", ["tau2/airline", "tau2/retail", "domains/claims"])
def test_the_report_does_not_depend_on_the_hash_seed(data, name):
    command = [sys.executable, "-m", "auditor", "run", data / name, "--format", "json"]
    first, second = (
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, cwd=ROOT, capture_output=True, check=True)
        for seed in "12"
    )
    assert first.stdout == second.stdout
