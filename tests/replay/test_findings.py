"""Failing actions, initial state, and disagreement with the rule pack."""

import json
import sys

import pytest
from replay.shop import CANCEL, CANCELLED, DB, POLICY, env_call, heard, job, replayed, shop
from support import DEMO, ROOT, call, found

from auditor import audit
from auditor.replay.hearing import CHECKS

OTHER = call("cancel_order", order_id="A2")
SHIPPED = {"initialization_data": {"agent_data": {"orders": {"A1": {"status": "shipped"}}}}}
ERROR, WARNING = [("replay-fails", "error")], [("replay-fails", "warning")]


def test_the_manual_explains_every_finding():
    lines = (ROOT / "docs" / "replay.md").read_text(encoding="utf-8").splitlines()
    assert [check.id for check in CHECKS if f"### {check.id}" not in lines] == []


def test_the_demos_tools_agree_with_its_pack():
    report = audit(DEMO, replay=sys.executable)
    assert not report.incomplete and any(task.changes for task in report.tasks)
    assert [task.id for task in report.tasks if found(task, "rule-mismatch")] == []


def test_a_write_that_raises_is_an_error_in_its_own_initial_state_only(tmp_path):
    report = replayed(tmp_path, job(CANCEL, OTHER, initial=SHIPPED), job(CANCEL, id="next"))
    (finding,) = found(report.task("t"), "replay-fails")
    assert (finding.severity, finding.effect, report.task("t").flagged) == ("error", "fails-correct", True)
    assert (finding.evidence[0].at, finding.evidence[0].text) == ("action 1", "ValueError: not open")
    assert (heard(report, "next"), report.task("next").changes) == ([], [CANCELLED])


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ("Error: no stock", ERROR),
        ("Failed to pay: no stock", ERROR),
        ({"error": "no stock"}, ERROR),
        ('{"error": "no stock"}', ERROR),
        ({"error": None}, []),
        ("Errors: none", []),
        ("{not JSON", []),
    ],
)
def test_an_error_can_be_returned(tmp_path, returned, expected):
    tools = f"def pay(db):\n    db['tries'] = 1\n    return {returned!r}"
    assert heard(replayed(tmp_path, job(call("pay")), tools=tools)) == expected


def test_a_failing_lookup_is_no_defect(tmp_path):
    assert heard(replayed(tmp_path, job(call("get_order", order_id="A9"), CANCEL))) == []


@pytest.mark.parametrize(
    ("task", "severity"),
    [
        (job(CANCEL, CANCEL), "warning"),
        (job(CANCEL, call("set_status", order_id="A1", status="open"), CANCEL, initial=SHIPPED), "warning"),
        (job(CANCEL, initial=SHIPPED, reward_basis=["ACTION"]), "error"),
        (job(CANCEL, initial=SHIPPED, reward_basis=["COMMUNICATE"]), "warning"),
        (job(CANCEL, call("archive", order_id="A1"), initial=SHIPPED), "error"),
        (
            job(
                CANCEL,
                OTHER,
                initial=SHIPPED,
                reward_basis=["ENV_ASSERTION"],
                env_assertions=[env_call("assert_status", order_id="A2", status="cancelled")],
            ),
            "warning",
        ),
    ],
    ids=["repeated", "redone", "call graded", "neither graded", "same id, other tool", "assertions hold"],
)
def test_a_failure_is_an_error_only_if_the_target_lacks_it(tmp_path, task, severity):
    report = replayed(tmp_path, task, tools="def archive(db, order_id): db['archive'] = [order_id]")
    assert [finding.severity for finding in found(report.task("t"), "replay-fails")] == [severity]


def test_set_up_calls_and_earlier_messages_come_first_and_are_not_the_change(tmp_path):
    ship = {"order_id": "A1", "status": "shipped"}
    history = [{"role": "assistant", "tool_calls": [{"id": "1", "name": "set_status", "arguments": ship}]}]
    report = replayed(
        tmp_path,
        job(CANCEL, OTHER, initial={"initialization_actions": [env_call("set_status", **ship)]}),
        job(CANCEL, OTHER, id="history", initial={"message_history": history}),
        job(CANCEL, id="broken", initial={"initialization_actions": [env_call("cancel_order", order_id="A9")]}),
    )
    assert heard(report) == heard(report, "history") == heard(report, "broken") == ERROR
    assert report.task("t").changes == report.task("history").changes == ["orders.A2.status: open -> cancelled"]
    assert "cannot start" in found(report.task("broken"), "replay-fails")[0].message


@pytest.mark.parametrize(
    ("status", "wanted", "basis", "expected"),
    [
        ("cancelled", True, "ENV_ASSERTION", []),
        ("open", False, "ENV_ASSERTION", []),
        ("shipped", True, "ENV_ASSERTION", ERROR),
        ("shipped", True, "DB", WARNING),
    ],
)
def test_assertions_must_hold_after_the_actions(tmp_path, status, wanted, basis, expected):
    assertion = env_call("assert_status", order_id="A1", status=status) | {"assert_value": wanted}
    assert heard(replayed(tmp_path, job(CANCEL, env_assertions=[assertion], reward_basis=[basis]))) == expected


def test_a_call_by_the_user_gets_the_users_database(tmp_path):
    toggle = call("toggle_wifi") | {"requestor": "user"}
    report = replayed(
        tmp_path,
        job(toggle, CANCEL, initial={"initialization_data": {"user_data": {"wifi": True}}}),
        tools="def toggle_wifi(db): db['wifi'] = not db['wifi']",
        user_db_json={"wifi": False},
    )
    assert report.task("t").changes == [CANCELLED, "user's side.wifi: true -> false"]


def test_a_tool_that_the_benchmarks_own_code_lacks_is_a_defect(tmp_path):
    lookup = call("get_price")
    report = replayed(
        tmp_path,
        job(call("refund_order", order_id="A1"), CANCEL),
        job(lookup, CANCEL, id="skipped"),
        job(lookup, CANCEL, id="demanded", reward_basis=["ACTION"]),
    )
    assert [task.flagged for task in report.tasks] == [True, False, True]
    assert [task.findings[0].severity for task in report.tasks] == ["error", "warning", "error"]
    assert not report.incomplete and "version-mismatch" not in [finding.check for finding in report.findings]
    assert report.task("skipped").changes == [CANCELLED]


def test_what_a_tool_does_counts_for_more_than_its_name(tmp_path):
    tools = "def get_ticket(db): dict.update(db, tickets=1)\ndef ping(db, order_id): return 'pong'"
    pings = [job(call("ping", order_id=id), id=id) for id in DB["orders"]]
    folder = shop(tmp_path, job(call("get_ticket")), *pings, tools=tools)

    def idle(report):
        return [task.id for task in report.tasks if found(task, "inaction-passes")]

    assert idle(audit(folder)) == ["t"]
    report = audit(folder, replay=sys.executable)
    assert idle(report) == ["A1", "A2", "A3"]
    assert found(report.task("A1"), "inaction-passes")[0].witness == "checks"


def pack(require="true", writes="true", to="'cancelled'", enforced="true"):
    changes = f'changes = [{{ at = "orders.{{args.order_id}}.status", to = "{to}" }}]' if writes == "true" else ""
    return f"""
format_version = 1
name = "shop"
[tools.cancel_order]
writes = {writes}
{changes}
[[rules]]
id = "open-only"
tools = ["cancel_order"]
quote = "{POLICY}"
require = "{require}"
message = "It is not open."
enforced = {enforced}
passes = {{ args = {{ order_id = "A1" }} }}
fails = {{ args = {{ order_id = "A2" }} }}
"""


@pytest.mark.parametrize(
    ("rules", "initial", "message"),
    [
        (pack(), None, None),
        (pack(require="false"), SHIPPED, None),
        (pack(require="false", enforced="false"), None, None),
        (pack(require="false"), None, "Rule open-only says that the tool refuses this call"),
        (pack(), SHIPPED, "The rules allow this call, but cancel_order refuses it"),
        (pack(writes="false"), None, "does not write, but it changes orders.A1.status"),
        (pack(to="'void'"), None, "sets orders.A1.status to void, but cancel_order sets it to cancelled"),
    ],
    ids=["both allow", "both refuse", "policy only", "pack refuses", "tool refuses", "writes", "other value"],
)
def test_the_pack_is_held_against_the_tools(tmp_path, rules, initial, message):
    report = replayed(tmp_path, job(CANCEL, initial=initial), rules_toml=rules)
    assert [message in f.message for f in found(report.task("t"), "rule-mismatch")] == ([True] if message else [])


def test_the_changes_reach_people_scripts_and_judges(cli, tmp_path):
    folder, requests = shop(tmp_path / "shop", job(CANCEL)), tmp_path / "requests.jsonl"
    replay = ("--replay", sys.executable)
    assert CANCELLED in cli("show", folder, "t", *replay).out
    assert cli("show", folder, "t", *replay, "--format", "json").json["changes"] == [CANCELLED]
    assert cli("run", folder, *replay, "--format", "json").json["tasks"][0]["changes"] == [CANCELLED]
    assert cli("run", folder, "--format", "json").json["tasks"][0].get("changes") is None
    assert cli("run", folder, *replay, "--export-requests", requests).status == 3
    (about_task,) = (line for line in requests.read_text(encoding="utf-8").splitlines() if '"Judgement"' in line)
    assert CANCELLED in str(json.loads(about_task))
