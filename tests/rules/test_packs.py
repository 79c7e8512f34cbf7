"""Reading, choosing and testing packs. The pack under test is the example in the docs."""

import re

import pytest
from support import DEMO, ROOT, call, found, read_tasks, task, with_tasks, write_benchmark

from auditor import audit
from auditor.pipeline import open_context

PACK = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "rule-packs.md").read_text(encoding="utf-8"), re.DOTALL)[0]
POLICY = "A loan can be renewed\nat most twice.\n\nMembers must show a card."
TAU = ["tau3/retail", "tau3/airline", "tau2/retail", "tau2/airline"]


def library(folder, pack=PACK, policy=POLICY):
    tasks = [task(f"Renew loan {id}.", call("renew_loan", loan_id=id), id=id) for id in ("L1", "L2")]
    db = {"loans": {"L1": {"renewals": 0}, "L2": {"renewals": 2}}}
    return write_benchmark(folder, tasks, db, policy, rules_toml=pack)


def edited(old, new):
    assert old in PACK
    return PACK.replace(old, new, 1)


def test_the_example_in_the_docs_passes_and_finds_a_defect(cli, tmp_path):
    result = cli("rules", "test", library(tmp_path), "--format", "json")
    assert (result.status, result.json["rules"][0]["rejects"]) == (0, ["L2"])
    report = audit(tmp_path)
    (finding,) = found(report.task("L2"), "policy-rule")
    assert finding.message == "Loan L2 has already been renewed 2 times."
    assert (finding.evidence[0].at, finding.evidence[0].text) == ("loans.L2.renewals", "2")
    assert report.policy.without_rule == [report.policy.items[1].id]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version = 1", "format_version = 2\nnovelty = 1", "format version 2, and this release reads up to 1"),
        ("format_version = 1", 'format_version = "2"', "Upgrade benchmark-auditor"),
        ('name = "library"', "name = library", "not valid TOML: Invalid value (at line 2"),
        ("require =", "requires =", "rules[0].require: missing; rules[0].requires: unknown key"),
        ("renewals < 2", "renewals <", "rules[0].require: not valid CEL: mismatched input '<EOF>' at line 1, column"),
        ("renewals < 2", "renewals < 2" + " " * 4000, "longer than the limit"),
        ("{loan.renewals}", "{loan.}", "rules[0].message: not valid CEL"),
        ("loan.renewals < 2", "loans.renewals < 2", "'renew-twice-at-most': 'loans' is not defined. Did you mean"),
        ("loan.renewals + 1", "lona.renewals + 1", "tools.renew_loan.changes: 'lona' is not defined"),
        ("loan = ", 'a = "b"\nb = "a"\nloan = ', "go round in a circle"),
        ("loan = ", 'args = "1"\nloan = ', "define.args: every expression already has this name"),
        ('["renew_loan"]', '["renew"]', "governs 'renew', which is not under [tools]"),
        ('["renew_loan"]', "[]", "governs no tool"),
        ('["renew_loan"]', '"renew_loan"', "rules[0].tools: should be a list"),
        ("require =", 'severity = "fatal"\nrequire =', "should be 'error' or 'warning', not 'fatal'"),
        ("[[rules]]", PACK[PACK.index("[[rules]]") :] + "[[rules]]", "2 rules have the id"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pack_exits_2_with_the_place_and_the_cause(cli, tmp_path, old, new, message):
    result = cli("run", library(tmp_path, edited(old, new)))
    assert result.status == 2 and result.err.count("\n") == 1
    assert str(tmp_path / "rules.toml") in result.err and message in result.err


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("renewals < 2", "renewals < 3", "its `fails` example passes"),
        ("renewals < 2", "renewals < 0", "its `passes` example fails"),
        ("renewals < 2", "renewed < 2", "it cannot be evaluated on its `passes` example"),
        ("require =", 'when = "false"\nrequire =', "it does not apply to its `passes` example"),
        ("at most twice.", "at most once.", "its quote is not in the policy"),
    ],
)
def test_rules_test_fails_a_bad_rule(cli, tmp_path, old, new, problem):
    result = cli("rules", "test", library(tmp_path, edited(old, new)))
    assert result.status == 1 and problem in " ".join(result.out.split())


def test_rules_test_needs_a_pack(cli, tmp_path):
    result = cli("rules", "test", library(tmp_path, None))
    assert result.status == 2 and "No rule pack fits" in result.err


def test_rules_test_says_that_a_fresh_pack_tests_nothing(cli, tmp_path):
    pack = tmp_path / "rules.toml"
    cli("rules", "init", "demo", "--out", pack)
    result = cli("rules", "test", "demo", "--rules", pack)
    assert result.status == 0 and result.out.startswith("Nothing was tested: the pack has no rules")
    result = cli("rules", "test", "demo", "--rules", pack, "--format", "json")
    assert result.json["rules"] == [] and "Nothing was tested" in result.err


def test_the_demo_pack_passes(cli):
    assert cli("rules", "test", "demo").status == 0


@pytest.mark.parametrize("name", TAU)
def test_the_tau_packs_pass(cli, data, name):
    result = cli("rules", "test", name)
    assert result.status == 0, result.out


def test_the_given_pack_wins_over_the_one_beside_the_tasks(cli, tmp_path):
    other = library(tmp_path / "other", edited('"library"', '"other"')) / "rules.toml"
    assert audit(library(tmp_path), rules=other).policy.rule_pack == "other"
    assert "gone.toml: No such file" in cli("run", tmp_path, "--rules", tmp_path / "gone.toml").err


def test_a_stale_rule_is_switched_off_and_reported(tmp_path):
    report = audit(library(tmp_path, policy="A loan can be renewed at most three times."))
    assert [finding.subject for finding in report.findings if finding.check == "stale-rule"] == ["renew-twice-at-most"]
    assert not found(report.task("L2"), "policy-rule")


def test_a_shipped_pack_follows_the_policy_and_not_the_name(tmp_path):
    folder = with_tasks(DEMO, tmp_path / "retail", read_tasks(DEMO)[:1])
    (folder / "rules.toml").unlink()
    assert open_context(folder).rules.pack.name == "demo"
    (folder / "policy.md").write_text(POLICY)
    assert open_context(folder).rules is None


@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_a_tau_pack_outlives_an_edit_to_its_policy(data, tmp_path, domain):
    policy = (data / "tau3" / domain / "policy.md").read_text(encoding="utf-8")
    whole = open_context(write_benchmark(tmp_path, [task("Hello.")], policy=policy)).rules
    assert (whole.pack.name, whole.stale) == (f"τ {domain}", ())
    rule = whole.active[-1]
    rules = open_context(write_benchmark(tmp_path, None, policy=policy.replace(rule.quote, "Anything goes."))).rules
    assert rule in rules.stale and rules.active


@pytest.mark.parametrize(
    ("name", "without_item"),
    [("tau3/retail", []), ("tau3/airline", ["cabin-exists", "enough-seats", "payments-cover-fares"])],
)
def test_rules_quote_policy_items(data, name, without_item):
    assert [rule for rule, items in open_context(name).rules.items.items() if not items] == without_item
