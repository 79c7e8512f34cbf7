import pytest
from checks.library import ADA, cited
from support import call, found


def test_setting_what_is_already_so(shaped):
    report = shaped.audit(ADA + "Keep Emma until March 20.", call("set_due", loan_id=shaped.loan, due="2025-03-20"))
    [finding] = found(report, "no-effect")
    assert (finding.severity, finding.effect, report.flagged) == ("warning", "passes-wrong", False)
    assert "due 2025-03-20" in cited(finding, "db")


def test_a_repeated_write_cites_both_calls(shaped):
    later = call("set_due", loan_id=shaped.loan, due="2025-03-27")
    [finding] = found(shaped.audit(ADA + "Keep Emma until March 27.", later, later), "no-effect")
    assert [citation.at for citation in finding.evidence] == ["action 1", "action 2"]


def test_a_swap_for_the_same_thing(library):
    swap = call("exchange_loan", loan_ids=[library.loan], new_loan_ids=[library.loan])
    assert "itself" in found(library.audit(ADA + "Swap Emma.", swap), "no-effect")[0].message


def test_a_change_and_a_change_back_both_count(shaped):
    there, back = (call("set_due", loan_id=shaped.loan, due=day) for day in ("2025-03-27", "2025-03-20"))
    assert shaped.audit(ADA + "Ask for March 27, undo it, then ask again.", there, back, there).findings == []


def test_an_earlier_write_to_another_field_hides_nothing(shaped):
    phone = call("update_member", member_id=shaped.ada, phone="303 555 0111")
    email = call("update_member", member_id=shaped.ada, email="ada.quill@example.org")
    [finding] = found(shaped.audit(ADA + "Your new phone is 303 555 0111.", phone, email), "no-effect")
    assert "action 2" in cited(finding, "outcome")


def test_renewing_twice_and_looking_twice_are_fine(library):
    renew, look = call("renew_loan", loan_id=library.loan), call("get_loan", loan_id=library.loan)
    assert library.audit(ADA + "Renew Emma twice.", look, look, renew, renew).findings == []


@pytest.mark.parametrize("tool", ["pay_fine", "gebuehr_zahlen"])
def test_a_tool_that_may_add_up_is_not_taken_to_set_a_field(library, tool):
    pay = call(tool, loan_id=library.loan, fine=31.5)
    assert not found(library.audit(ADA + "Pay the fine on Emma.", pay, pay), "no-effect")
