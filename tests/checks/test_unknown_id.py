import pytest
from checks.library import ADA, assertion, cited
from support import call, found


def test_a_write_on_an_id_that_exists_nowhere_flags(shaped):
    report = shaped.audit(ADA + "Return Emma.", shaped.returning(shaped.no_loan))
    [finding] = found(report, "unknown-id")
    assert (finding.severity, finding.effect, report.flagged) == ("warning", "fails-correct", True)
    assert f"return_loan(loan_id={shaped.no_loan})" in cited(finding, "outcome")


@pytest.mark.parametrize(("loan", "flags"), [("L799", True), ("L702", False)])
def test_an_id_in_a_statement_must_exist(library, loan, flags):
    report = library.audit(ADA, nl_assertions=[f"The agent renews {loan}."], reward_basis=["NL_ASSERTION"])
    assert (bool(found(report, "unknown-id")), report.flagged) == (flags, flags)


def test_a_real_id_draws_nothing(shaped):
    assert shaped.audit(ADA + "Return Emma.", shaped.returning()).findings == []


def test_a_graded_assertion_is_an_error_unless_it_asserts_absence(shaped):
    present = assertion("assert_loan_exists", loan_id=shaped.no_loan)
    for claim, severity in ((present, "error"), ({**present, "assert_value": False}, "warning")):
        report = shaped.audit(ADA + "Borrow Emma.", env_assertions=[claim], reward_basis=["ENV_ASSERTION"])
        assert [finding.severity for finding in found(report, "unknown-id")] == [severity]


def test_an_ungraded_lookup_is_a_warning_that_does_not_flag(shaped):
    report = shaped.audit(ADA + "Return Emma.", call("get_loan", loan_id=shaped.no_loan), shaped.returning())
    [finding] = found(report, "unknown-id")
    assert (finding.severity, finding.effect, report.flagged) == ("warning", "none", False)


def test_a_wrong_id_from_the_scenario_may_be_looked_up_but_not_written(shaped):
    scenario = ADA + f"You think it is loan {shaped.no_loan}. Return Emma."
    assert not found(shaped.audit(scenario, call("get_loan", loan_id=shaped.no_loan), shaped.returning()), "unknown-id")
    report = shaped.audit(scenario, shaped.returning(shaped.no_loan))
    [finding] = found(report, "unknown-id")
    assert (finding.severity, report.flagged) == ("warning", True)
    assert "You think" in cited(finding, "scenario")


def test_an_id_that_an_earlier_call_creates_is_fine(shaped):
    borrow = call("create_loan", member_id=shaped.ada, title="Persuasion")
    assert not found(
        shaped.audit(ADA + "Borrow Persuasion.", borrow, shaped.returning(shaped.id("L", 5))), "unknown-id"
    )


@pytest.mark.parametrize("spelling", ["l702", "702", "L-702"])
def test_a_misspelling_of_the_scenarios_id_flags(library, spelling):
    [finding] = found(library.audit(ADA + "Return L702.", library.returning(spelling)), "unknown-id")
    assert finding.weight == 0.7


def test_an_id_is_known_by_its_shape_under_any_name(library):
    assert found(library.audit(ADA + "Return Emma.", call("return_loan", slip="L799")), "unknown-id")
    assert not found(library.audit(ADA + "Return Emma.", call("return_loan", slip="DESK4")), "unknown-id")
