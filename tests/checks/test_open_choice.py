import pytest
from checks.library import ADA, POLICY, cited
from support import call, found, task


def paying(library, words, card):
    return library.audit(ADA + "Pay the fine on Emma. " + words, call("pay_fine", loan_id=library.loan, card_id=card))


@pytest.mark.parametrize(("card", "flagged"), [("card_4417", False), ("card_9025", True)])
def test_an_unchosen_card_flags_unless_it_was_used_before(shaped, card, flagged):
    report = paying(shaped, "", card)
    [finding] = found(report, "open-choice")
    assert (finding.severity, report.flagged) == ("warning", flagged)
    assert "card_4417" in cited(finding, "db") and "card_9025" in cited(finding, "db")


@pytest.mark.parametrize(
    ("words", "card"),
    [
        ("Use your Amex.", "card_9025"),
        ("Use the card ending in 9025.", "card_9025"),
        ("Use your other card.", "card_9025"),
        ("Use the original payment method.", "card_4417"),
    ],
)
def test_a_chosen_card_is_silent(shaped, words, card):
    assert paying(shaped, words, card).findings == []


@pytest.mark.parametrize(
    ("words", "reason", "reported", "flagged"),
    [
        ("", "found elsewhere", True, False),
        ("It took ages.", "waited too long", True, False),
        ("You found it elsewhere.", "waited too long", True, True),
        ("You have waited for months.", "waited too long", False, False),
    ],
)
def test_a_reason_from_the_policys_list(library, words, reason, reported, flagged):
    report = library.audit(ADA + "Drop the hold. " + words, call("remove_hold", member_id=library.ada, reason=reason))
    assert (bool(found(report, "open-choice")), report.flagged) == (reported, flagged)


GERMAN = "Sie sind Ada Quill, E-Mail ada.quill@example.org. Sie möchten die Gebühr für das Buch heute begleichen. "


def test_a_scenario_in_another_language_may_choose_in_its_own_words(library):
    paid = call("pay_fine", loan_id=library.loan, card_id="card_9025")
    report = library.report(task(GERMAN + "Nehmen Sie dafür bitte die andere Karte.", paid))
    assert not found(report.tasks[0], "open-choice")
    assert any("open-choice" in finding.message for finding in found(report, "not-checked"))


def waiving(library, scenario, ids=("F81237", "F85519"), waived=1, policy=POLICY, **second):
    fees = {name: {"fee_id": name, "member_id": library.ada, "day": "2025-03-01", "amount": 2} for name in ids}
    fees[ids[1]] |= second
    waive = task(scenario, *(call("waive_fee", fee_id=name) for name in ids[:waived]))
    state = {"initial_state": {"initialization_data": {"agent_data": {"fees": fees}}}}
    return library.report(waive | state, policy=policy).tasks[0]


@pytest.mark.parametrize("scenario", [ADA + "You were charged twice.", GERMAN])
def test_one_of_two_records_that_differ_only_in_id_flags_in_any_language(shaped, scenario):
    report = waiving(shaped, scenario)
    [finding] = found(report, "open-choice")
    assert (finding.severity, report.flagged) == ("warning", True)
    assert "F81237" in cited(finding, "db") and "F85519" in cited(finding, "db")


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("", {"day": "2025-03-02"}),
        ("", {"waived": 2}),
        ("", {"ids": ("fee_desk", "fee_locker")}),
        ("", {"policy": "- Fees are listed oldest first. Of two like fees, waive the earlier."}),
        ("It is F81237.", {}),
        ("It ends in 1237.", {}),
        ("Keep F85519.", {}),
    ],
)
def test_records_that_can_be_told_apart_or_need_not_be_are_no_twins(library, words, change):
    assert not found(waiving(library, ADA + words, **change), "open-choice")
