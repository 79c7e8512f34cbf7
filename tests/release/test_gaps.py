"""The gate never passes, and the diff never calls fixed, what was not checked."""

import csv
import json
import shutil
from io import StringIO

import pytest
from support import DEMO, audited, read_tasks, with_tasks, write_benchmark

from auditor import audit, gate, load
from auditor.benchmark import Policy
from auditor.checks.case import Check
from auditor.release.diff import Version, compare

VOUCHER = "A voucher can be used only if its balance covers the whole charge."
BROKEN, SOUND = "book-mountain-trail", "cancel-early"


@pytest.fixture
def demo(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "next")


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def retype_dates(folder):
    tasks = read_tasks(folder)
    for task in tasks:
        for action in task["evaluation_criteria"]["actions"] if task["id"] == BROKEN else ():
            action["arguments"].update({name: "10/07/2026" for name in action["arguments"] if name.endswith("_date")})
    write_benchmark(folder, tasks)


def changes(old, new):
    return compare(Version(old), Version(new)).findings


DAMAGE = {
    "no database": ("database", lambda folder: (folder / "db.json").unlink()),
    "empty database": ("database", lambda folder: (folder / "db.json").write_text("{}")),
    "empty policy": ("policy", lambda folder: (folder / "policy.md").write_text("\n")),
    "changed word": ("stale-rule", lambda folder: edit(folder / "policy.md", "whole charge", "first charge")),
    "typed date": ("undecided-rule", retype_dates),
    "renamed field": ("undecided-rule", lambda folder: edit(folder / "db.json", '"balance"', '"credit"')),
}


@pytest.mark.parametrize(("kind", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_a_gap_is_named_stops_the_gate_and_fixes_nothing(demo, kind, damage):
    damage(demo)
    report = audit(demo)
    assert {gap.kind for gap in report.gaps} == {kind}
    assert kind == "policy" or any(BROKEN in gap.tasks for gap in report.gaps)
    assert not gate(report, baseline=report).passed
    assert gate(report, baseline=report, accept=[kind]).passed
    found = changes(audited(DEMO), report)
    assert not found.fixed and BROKEN in {entry.task for entry in found.unchecked if entry.reason}


def test_a_gap_exits_3_until_it_is_accepted(cli, demo):
    (demo / "db.json").unlink()
    result = cli("check", demo, "--task", SOUND)
    assert result.status == 3 and "Passed" not in result.out and SOUND in result.out
    assert cli("check", demo, "--task", SOUND, "--accept", "split").status == 3
    assert cli("check", demo, "--task", SOUND, "--accept", "db").status == 2
    assert cli("check", demo, "--task", SOUND, "--accept", "database").status == 0
    assert cli("check", demo, "--task", "cancel-august").status == 1
    ran = cli("run", demo, "--task", SOUND)
    assert ran.status == 0 and "Not checked: The database is missing" in ran.out
    (demo / "audit.toml").write_text('accept = ["database"]')
    assert "accepted" in cli("check", demo, "--task", SOUND).out


def test_a_call_that_another_finding_reports_is_no_gap():
    assert audited(DEMO).gaps == audit(DEMO, ignore=["unknown-id"]).gaps == []


def test_a_split_that_lists_unknown_ids(cli, demo):
    write_benchmark(demo, None, split_tasks_json={"a": [SOUND, "ghost"], "b": ["add-panniers"], "c": ["gone"]})
    result = cli("check", demo, "--split", "a")
    assert result.status == 3 and "ghost" in result.out
    assert cli("check", demo, "--split", "b").status == 0
    assert "only ids that no task has" in cli("check", demo, "--split", "c").err
    assert [gap.tasks for gap in audit(demo).gaps] == [["ghost"], ["gone"]]


def test_a_table_needs_a_database_only_if_it_has_one(tmp_path):
    write_benchmark(tmp_path, None, tasks_csv="id,scenario,expected_actions\n1,Cancel L1.,cancel(id='L1')\n")
    assert audit(tmp_path / "tasks.csv").gaps == []
    write_benchmark(tmp_path, None, db="{}")
    assert [gap.kind for gap in audit(tmp_path / "tasks.csv").gaps] == ["database"]


@pytest.mark.parametrize("name", ["tau2/retail", "tau2/airline", "tau3/retail", "tau3/airline"])
def test_the_catalog_has_no_gap(data, name):
    assert audited(name).gaps == [] and not load(name).unmatched_ids


def test_a_shipped_pack_that_lost_its_quotes_is_not_dropped_in_silence(demo):
    (demo / "rules.toml").unlink()
    (demo / "policy.md").write_text(f"# Rules\n\n- {VOUCHER}\n")
    assert [gap.kind for gap in audit(demo).gaps] == ["stale-rule"]
    (demo / "policy.md").write_text("# Rules\n\n- You must be kind.\n")
    assert [gap.kind for gap in gate(audit(demo), baseline=audited(DEMO)).gaps] == ["stale-rule"]


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("- You can't book over 14 days\n- or else", True),
        ("You can't book over 14 days Ask first.", True),
        ("You **can\u2019t** Book over\n_14_ days.", True),
        ("You can't book over 140 days.", False),
        ("You can't book over 1.4 days.", False),
        ("You can book over 14 days.", False),
        ("You can't book over 14 days, unless you are a member.", False),
    ],
)
def test_a_quote_outlives_typography_and_nothing_else(text, holds):
    assert Policy(text).contains("You can't book over 14 days.") is holds


def test_a_quote_in_a_script_without_spaces():
    assert Policy("规则。订单**只能**取消一次").contains("订单只能取消一次。")
    assert not Policy("订单只能取消两次。").contains("订单只能取消一次。")


def test_a_rule_still_finds_its_error_after_a_change_of_typography(demo):
    edit(demo / "policy.md", "whole charge.", "**Whole** charge")
    report = audit(demo)
    assert not report.gaps and report.task(BROKEN).findings[0].check == "policy-rule"
    assert report.policy.without_rule == audited(DEMO).policy.without_rule


@pytest.mark.parametrize(("task", "status"), [(BROKEN, 1), (SOUND, 3)])
def test_a_dry_run_never_passes(cli, task, status):
    assert cli("check", "demo", "--task", task, "--judge", "offline/x", "--dry-run").status == status


@pytest.mark.parametrize("entry", [None, {"id": BROKEN, "user_scenario": 3, "evaluation_criteria": 3}])
def test_a_task_that_became_unreadable_is_not_fixed(tasks, version, entry):
    found = changes(audited(DEMO), audit(version((tasks | {BROKEN: entry}).values())))
    assert not found.fixed and [entry.task for entry in found.unchecked] == [BROKEN]


@pytest.mark.parametrize("level", ["off", "note"])
def test_a_check_that_was_switched_off_fixes_nothing(level):
    found = changes(audited(DEMO), audit(DEMO, checks={"unknown-id": level}))
    assert not found.fixed and [entry.check for entry in found.unchecked] == ["unknown-id"]


@pytest.mark.parametrize("cause", ["retired", "English", "replayed"])
def test_a_finding_that_nothing_looked_for_again(cause):
    old, new = (audited(DEMO).model_copy(deep=True) for _ in range(2))
    finding, new.task(BROKEN).findings = old.task(BROKEN).findings[0], []
    assert changes(old, new).fixed
    if cause == "retired":
        old.task(BROKEN).findings = [finding.model_copy(update={"check": "request-mismatch"})]
    elif cause == "English":
        note = {"check": "not-checked", "severity": "note", "subject": "language", "tasks": (BROKEN,)}
        cited = finding.evidence[0].model_copy(update={"at": finding.check})
        new.findings.append(finding.model_copy(update=note | {"evidence": (cited,)}))
    else:
        old.task(BROKEN).changes = []
    found = changes(old, new)
    assert not found.fixed and cause in found.unchecked[0].reason


def test_only_a_model_can_tell_whether_an_edited_outcome_serves_the_request(cli, data, tmp_path):
    task = next(task for task in read_tasks(data / "tau3/retail") if task["id"] == "105")
    old = with_tasks(data / "tau3/retail", tmp_path / "old", [task])
    products = json.loads((old / "db.json").read_bytes())["products"].values()
    kettles = next(product for product in products if product["name"] == "Tea Kettle")["variants"].values()
    cheapest = min((kettle for kettle in kettles if kettle["available"]), key=lambda kettle: kettle["price"])
    arguments = task["evaluation_criteria"]["actions"][-1]["arguments"]
    arguments["new_item_ids"] = [cheapest["item_id"]] * len(arguments["new_item_ids"])
    out = cli("diff", old, with_tasks(old, tmp_path / "new", [task])).out
    assert "Only a model judge can tell whether the outcome still serves the request after the edits to 105" in out


def test_null_actions_that_become_an_empty_list_change_the_grading(cli, tasks, version):
    criteria = tasks[SOUND]["evaluation_criteria"]
    old, new = (
        version([tasks[SOUND] | {"evaluation_criteria": criteria | {"actions": actions}}], str(actions))
        for actions in (None, [])
    )
    found = cli("diff", old, new, "--format", "json").json
    assert not found["comparable"]
    assert found["tasks"]["changed"] == [{"id": SOUND, "kind": "grading", "edits": {"end state": ["[-not-] compared"]}}]


def decide(file, task, broken):
    file.write_text(f"task_id,broken,task_fingerprint\n{task},{broken},{audited(DEMO).task(task).fingerprint}\n")
    return file


def test_a_flag_is_counted_and_fails_on_request(cli, tmp_path, baseline):
    check = ["check", "demo", "--task", "add-panniers"]
    result = cli(*check)
    assert result.status == 0 and "Flagged for review, but not failing: 1 task" in result.out
    check += ["--fail-on", "flagged"]
    assert cli(*check).status == 1
    assert cli(*check, "--baseline", baseline).status == 0
    assert cli(*check, "--decisions", decide(tmp_path / "d.csv", "add-panniers", "no")).status == 0


def test_a_confirmation_is_counted_and_fails_on_request(cli, tmp_path, baseline):
    check = ["check", "demo", "--baseline", baseline, "--decisions", decide(tmp_path / "d.csv", SOUND, "yes")]
    result = cli(*check)
    assert result.status == 0 and f"Confirmed broken by a reviewer, but not failing: 1 task ({SOUND})" in result.out
    result = cli(*check, "--fail-on", "flagged", "--format", "csv")
    assert result.status == 1 and f"{SOUND},0.0,warning,confirmed" in result.out


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_every_summary_says_what_was_done_and_what_is_next(cli, command, format):
    out = cli(command, "demo", "--task", SOUND, "--format", format).out
    assert "Tools not run; policy checked; no model read the scenarios." in out
    assert "Run its own tools" in out


def test_an_unassessed_task_cannot_be_taken_for_clean(cli, tmp_path):
    write_benchmark(tmp_path, None, tasks_csv="id,scenario,outcome\n1,Plan a trip to Rome.,The plan has a museum.\n")
    table = tmp_path / "tasks.csv"
    for command in ("run", "check"):
        result = cli(command, table)
        assert result.status == 0 and "outcome was assessed" in result.out and "o error" not in result.out
    assert cli("run", table, "--format", "json").json["tasks"][0]["assessed"] is False
    rows = csv.DictReader(StringIO(cli("run", table, "--format", "csv").out))
    assert [(row["task_id"], row["risk"], row["check"]) for row in rows] == [("1", "", "not-assessed")]


def test_a_verdict_says_which_checks_could_not_read_the_scenario(cli, tasks, version, monkeypatch):
    monkeypatch.setattr("auditor.witnesses.checks.CHECKS", [Check("hedge", "A hedge", reads_english="a hedge")])
    spanish = {"instructions": "Quieres cancelar tu reserva de la semana que viene porque tus planes han cambiado."}
    folder = version((tasks | {SOUND: tasks[SOUND] | {"user_scenario": spanish}}).values())
    for command in ("run", "check"):
        assert "Not English, so not fully checked in 1 task: hedge." in cli(command, folder).out
