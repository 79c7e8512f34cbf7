import pytest
from checks.library import ADA
from support import audited, call, found, task


def hints(report):
    return [finding.message for finding in found(report, "argument-shape") if "Did you mean" in finding.message]


@pytest.mark.parametrize(("argument", "is_a_slip"), [("loan_id", True), ("member_id", False)])
def test_a_plural_is_a_slip_only_with_the_same_arguments(library, argument, is_a_slip):
    usual = [task(ADA, library.returning(), id=name) for name in "ab"]
    odd = call("return_loans", **{argument: library.loan if is_a_slip else library.ada})
    assert bool(hints(library.report(task(ADA, odd), *usual).tasks[0])) == is_a_slip


def test_a_handoff_one_letter_off_the_policys(data):
    report = audited(data / "domains/vacation_rental")
    assert [one.id for one in report.tasks if hints(one)] == ["31"]
