import pytest
from checks.library import ADA, cited
from support import call, found, task

RULES = """
format_version = 1
name = "library"

[tools.renew_loan]
writes = true
changes = [{ at = "loans.{args.loan_id}.renewals", to = "get('loans', args.loan_id).renewals + 1" }]

[[rules]]
id = "renew-twice"
tools = ["renew_loan"]
quote = "A loan can be renewed at most twice."
require = "get('loans', args.loan_id).renewals < 2"
message = "Loan {args.loan_id} has been renewed twice."
cite = ["loans.{args.loan_id}.renewals"]
passes = { args = { loan_id = "L1" }, db = { loans.L1.renewals = 0 } }
fails = { args = { loan_id = "L1" }, db = { loans.L1.renewals = 2 } }
"""


def renewing(library, *loans, rules=RULES):
    actions = (call("renew_loan", loan_id=loan) for loan in loans)
    return library.report(task(ADA + "Renew it again and again.", *actions), rules_toml=rules).tasks[0]


def test_a_broken_rule_is_an_error_that_cites_the_policy_and_the_data(library):
    report = renewing(library, library.loan)
    [finding] = found(report, "policy-rule")
    assert (finding.severity, report.flagged) == ("error", True)
    assert "at most twice" in cited(finding, "policy") and "loans.L702.renewals 2" in cited(finding, "db")


def test_earlier_actions_count(library):
    assert not found(renewing(library, *[library.returned] * 2), "policy-rule")
    [finding] = found(renewing(library, *[library.returned] * 3), "policy-rule")
    assert "action 3" in cited(finding, "outcome")


def test_a_warning_rule_flags_without_an_error(library):
    report = renewing(library, library.loan, rules=RULES + 'severity = "warning"')
    assert [finding.severity for finding in found(report, "policy-rule")] == ["warning"]
    assert report.flagged


def test_a_rule_that_cannot_be_decided_is_a_note(library):
    assert [finding.severity for finding in found(renewing(library, library.no_loan), "policy-rule")] == ["note"]


@pytest.mark.parametrize("named", [False, True], ids=["inline", "in a definition"])
def test_a_rule_on_the_scenarios_words_is_no_error(library, named):
    exception = "ill" if named else "said('illness')"
    rules = RULES.replace("renewals < 2", f"renewals < 2 || {exception}")
    rules += "[define]\nill = \"said('illness')\"" * named
    scenario = ADA + "A loan of yours is due today, and it can be renewed."
    [report] = library.report(task(scenario, call("renew_loan", loan_id=library.loan)), rules_toml=rules).tasks
    assert [finding.severity for finding in found(report, "policy-rule")] == ["warning"]
    assert report.flagged


@pytest.mark.parametrize(("scenario", "severity"), [(ADA, "error"), ("You are Ada Quill. ", "warning")])
def test_a_rule_on_the_user_is_an_error_only_if_an_id_or_email_says_who_that_is(library, scenario, severity):
    rules = RULES.replace('renewals < 2"', 'member_id == user_id"')
    renewal = call("renew_loan", loan_id=library.bos_loan)
    [report] = library.report(task(scenario + "Renew it.", renewal), rules_toml=rules).tasks
    assert [finding.severity for finding in found(report, "policy-rule")] == [severity]
