"""Someone else's τ domain, audited on its own code."""

import copy
import shlex

import pytest
from replay.boathouse import DB, checkout, write_code, write_data
from support import call, found, task

from auditor import audit

INES, TOM = "You are Ines Varga, member M100. ", "You are Tom Okoro, member M200. "
CANCEL, CANCEL_BEGUN = call("cancel_hire", hire_id="H101"), call("cancel_hire", hire_id="H102")
LOOK = call("get_hire", hire_id="H101")
OPEN_LOCKER = call("open_locker") | {"requestor": "user"}
STATE, CALLS, ASSERTIONS = ["DB"], ["DB", "ACTION"], ["DB", "ENV_ASSERTION"]


def holds(name, side="assistant", **arguments):
    return [{"env_type": side, "func_name": name, "arguments": arguments}]


def hire(id, scenario, *actions, basis=STATE, **criteria):
    return task(scenario, *actions, id=id, reward_basis=basis, **criteria)


def on_h101(id, wish, tool, **arguments):
    return hire(id, f"{INES}For hire H101, {wish}.", call(tool, hire_id="H101", **arguments))


def cancelling(id, *actions, **criteria):
    return hire(id, f"{INES}Cancel hire H101.", *actions, CANCEL, **criteria)


def rebate(id, ground, amount):
    lookup, refund = (
        call("get_rebate", hire_id="H101", ground=ground),
        call("refund_hire", hire_id="H101", amount=amount),
    )
    return hire(id, f"{INES}Bad weather spoiled hire H101, and you want money back.", LOOK, lookup, refund)


def paying(id, wish, wallet):
    return hire(id, f"{TOM}Pay for hire H201{wish}.", call("pay_hire", hire_id="H201", wallet_id=wallet))


def locker(id, *actions):
    assertions = holds("assert_locker_open", "user")
    return hire(id, f"{INES}Get into your locker.", *actions, basis=ASSERTIONS, env_assertions=assertions)


TWIN = {"initialization_data": {"agent_data": {"hires": {"H103": DB["hires"]["H101"] | {"hire_id": "H103"}}}}}
IS_CANCELLED = holds("assert_status", hire_id="H101", status="cancelled")
DEFECTS = [
    cancelling("no-assertion", basis=ASSERTIONS, env_assertions=holds("assert_cancelled", hire_id="H101")),
    cancelling("no-ungraded-assertion", env_assertions=holds("assert_cancelled", hire_id="H101")),
    on_h101("clock", "get a pass", "issue_pass"),
    on_h101("chance", "get a tag", "issue_tag"),
    cancelling("no-tool", call("get_tides"), basis=CALLS),
    hire("refused", f"{INES}Cancel hire H102.", CANCEL_BEGUN, basis=["ACTION"]),
    paying("poor", " from wallet W202", "W202"),
    rebate("label", "squall", 32.0),
    on_h101("choice", "pay", "pay_hire", wallet_id="W102"),
    hire("twins", f"{INES}You booked the same boat twice. Cancel one.", CANCEL) | {"initial_state": TWIN},
    on_h101("option", "have the boat made ready", "rig_boat", sail="spinnaker"),
    on_h101("text", "add an hour, with a note that you are late", "extend_hire"),
    on_h101("marked-read", "see the waiver", "view_waiver"),
    cancelling("extra", basis=["ENV_ASSERTION"], env_assertions=IS_CANCELLED),
    locker("locker-shut", LOOK),
    locker("wrong-side", call("open_locker")),
]
SOUND = [
    cancelling("assertion", basis=ASSERTIONS, env_assertions=IS_CANCELLED),
    on_h101("derived-id", "get a receipt", "issue_receipt"),
    cancelling("random-lookup", call("get_forecast")),
    cancelling("calls", LOOK, basis=CALLS),
    hire("failed-lookup", f"{INES}Cancel hire H110; no, H101.", call("get_hire", hire_id="H110"), CANCEL),
    paying("rich", " from wallet W201", "W201"),
    rebate("described-label", "capsize", 80.0),
    on_h101("choice-passes", "have it secured", "secure_hire", wallet_id="W102"),
    paying("choice-refused", "", "W201"),
    on_h101("asked-option", "have the boat made ready with a spinnaker", "rig_boat", sail="spinnaker"),
    on_h101("text-not-stored", "take an hour off", "shorten_hire"),
    locker("locker", OPEN_LOCKER),
]

# It lacks the amount, which is required and not compared.
OUTLINE = call("refund_hire", hire_id="H101") | {"compare_args": ["hire_id"]}
UNPROVEN = [
    on_h101("unprompted-text", "add an hour", "extend_hire"),
    hire("outline", INES, OUTLINE, CANCEL_BEGUN, basis=["ACTION", "ENV_ASSERTION"], env_assertions=IS_CANCELLED),
    hire("outline-state", INES, OUTLINE, basis=CALLS),
    hire("outline-no-assertion", INES, OUTLINE, basis=["ENV_ASSERTION"], env_assertions=holds("assert_refunded")),
]


@pytest.fixture(scope="module")
def report(tau, tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("checkout"), tau, DEFECTS + SOUND + UNPROVEN, as_in_v1=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("auditor.replay.expected.LATER", 1.0)
        patch.setenv("AUDIT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        report = audit(folder, replay=tau)
    assert not report.incomplete
    return report


@pytest.mark.parametrize(
    ("id", "check", "severity", "words"),
    [
        ("no-assertion", "replay-fails", "error", "assert_cancelled does not exist, so the grader crashes"),
        ("no-ungraded-assertion", "replay-fails", "error", "assert_cancelled does not exist, so the grader crashes"),
        ("clock", "unrepeatable-state", "error", "issue_pass gives another result each time"),
        ("chance", "unrepeatable-state", "error", "fail their own grader"),
        ("outline-state", "replay-fails", "error", "The graded end state lacks it"),
        ("outline-no-assertion", "replay-fails", "error", "assert_refunded does not exist"),
        ("no-tool", "replay-fails", "error", "get_tides is not among the benchmark's own tools"),
        ("refused", "replay-fails", "error", "an agent that rightly avoids it scores 0"),
        ("poor", "replay-fails", "error", "pay_hire fails"),
        ("marked-read", "replay-fails", "error", "exactly the expected calls scores 0"),
        ("locker-shut", "replay-fails", "error", "assert_locker_open does not hold"),
        ("wrong-side", "replay-fails", "error", "open_locker is not among"),
        ("label", "hidden-label", "warning", "only with ground = squall"),
        ("choice", "open-choice", "warning", "W101 would be valid too"),
        ("twins", "open-choice", "warning", "nothing except the id tells it from H103"),
        ("option", "unasked-option", "warning", "sail = spinnaker"),
        ("text", "free-text-state", "warning", "leaves out the optional note"),
    ],
)
def test_each_defect_flags_its_task(report, id, check, severity, words):
    assert [f.severity for f in found(report.task(id), check) if words in f.message] == [severity]
    assert report.task(id).flagged


@pytest.mark.parametrize(
    ("id", "check", "words"),
    [
        ("unprompted-text", "free-text-state", "leaves out the optional note"),
        ("outline", "replay-fails", "cancel_hire and assert_status could not be tried"),
    ],
)
def test_what_is_not_shown_to_fail_a_correct_agent_only_warns(report, id, check, words):
    assert [f.severity for f in found(report.task(id), check) if words in f.message] == ["warning"]
    assert not report.task(id).flagged


@pytest.mark.parametrize("id", [sound["id"] for sound in SOUND])
def test_its_look_alike_is_quiet(report, id):
    assert [f.message for f in report.task(id).findings if f.severity != "note"] == []
    assert not report.task(id).flagged


@pytest.mark.parametrize(
    ("id", "check", "last_arguments", "reward"),
    [
        ("no-assertion", "replay-fails", {}, None),
        ("clock", "unrepeatable-state", {}, None),
        ("chance", "unrepeatable-state", {}, 0),
        ("marked-read", "replay-fails", {}, 0),
        ("label", "hidden-label", {}, 0),
        ("choice", "open-choice", {"wallet_id": "W101"}, 0),
        ("twins", "open-choice", {"hire_id": "H103"}, 0),
        ("option", "unasked-option", {}, 0),
        ("text", "free-text-state", {"note": "As the user described it."}, 0),
    ],
)
def test_the_counterexample_is_the_attempt_that_shows_it(report, id, check, last_arguments, reward):
    [finding] = found(report.task(id), check)
    assert finding.counterexample.calls[-1]["arguments"] == {"hire_id": "H101", **last_arguments}
    assert finding.counterexample.reward == reward


@pytest.mark.parametrize(("id", "why"), [("choice-passes", "the grader passes it"), ("choice-refused", "too little")])
def test_an_open_choice_is_refuted(report, id, why):
    [finding] = found(report.task(id), "open-choice")
    assert finding.refuted and finding.severity == "note" and why in finding.evidence[0].text


def test_an_extra_write_in_one_task_is_its_own_slip(report):
    [finding] = found(report.task("extra"), "extra-write")
    assert finding.severity == "warning" and not report.task("extra").flagged
    assert len(finding.counterexample.calls) == 2 and finding.counterexample.reward == 1


def test_a_write_that_crashes_the_grader_is_no_extra_write_that_passes(tau, tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.replay.expected.LATER", 1.0)
    tasks = [one for one in DEFECTS + SOUND if one["id"] in ("clock", "derived-id", "extra")]
    [finding] = found(audit(checkout(tmp_path, tau, tasks), replay=tau).task("extra"), "extra-write")
    assert finding.counterexample.calls[-1]["name"] == "issue_receipt"


def test_the_users_side_has_its_own_database(report):
    assert report.task("locker").changes == ["user's side.is_open: false -> true"]


def test_an_installed_domain_serves_data_that_lies_elsewhere(tau, tmp_path):
    code, python = write_code(tmp_path / "site", tau), tmp_path / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(code))} exec {shlex.quote(tau)} "$@"\n')
    python.chmod(0o755)
    lax = [cancelling(f"lax-{n}", basis=["ENV_ASSERTION"], env_assertions=IS_CANCELLED) for n in range(3)]
    tasks = [one for one in DEFECTS + SOUND if one["id"] in ("no-assertion", "marked-read", "random-lookup", "rich")]
    report = audit(write_data(tmp_path / "my-tasks", tasks + lax), replay=python)

    # τ does not publish this domain, so another version is no excuse.
    assert [f.severity for f in found(report.task("no-assertion"), "replay-fails")] == ["error"]
    assert not found(report, "version-mismatch")
    # Before v1, τ repeats every call: a wrong mark does no harm, and a lookup must give the same each time.
    assert not found(report.task("marked-read"), "replay-fails")
    assert [f.severity for f in found(report.task("random-lookup"), "unrepeatable-state")] == ["error"]
    [habit] = found(report, "extra-write")
    assert (habit.severity, habit.tasks) == ("warning", ("lax-0", "lax-1", "lax-2"))
    assert [f.severity for f in found(report.task("lax-1"), "extra-write")] == ["note"]


def test_a_database_that_does_not_load_is_an_error_on_every_task(tau, tmp_path):
    db = copy.deepcopy(DB)
    del db["hires"]["H201"]["price"]
    report = audit(checkout(tmp_path, tau, SOUND[:2], db), replay=tau)
    assert len(report.tasks) == 2 and not report.incomplete
    for one in report.tasks:
        [finding] = found(one, "replay-fails")
        assert finding.severity == "error" and one.flagged
        assert "database does not load" in finding.message and "hires.H201.price" in finding.message
