from checks.library import ADA, cited
from support import audited, call, found, task


def test_a_write_on_another_members_loan_flags(shaped):
    report = shaped.audit(ADA + "Return Emma.", shaped.returning(shaped.bos_loan))
    [finding] = found(report, "foreign-record")
    assert (finding.severity, report.flagged) == ("warning", True)
    assert f"belongs to {shaped.bo}" in cited(finding, "db")
    assert "Ada Quill" in cited(finding, "scenario")


def test_a_host_is_no_stranger_and_a_share_of_a_price_is_grounded(data):
    tasks = audited(data / "domains" / "vacation_rental").tasks
    assert not any(found(one, "foreign-record") or found(one, "ungrounded-value") for one in tasks)


def test_an_inference_that_hits_most_of_a_set_is_doubted(library):
    report = library.report(*(task(ADA, library.returning(library.bos_loan), id=str(n)) for n in range(10)))
    assert not any(one.flagged for one in report.tasks)
    assert [len(finding.tasks) for finding in found(report, "foreign-record")] == [10]


def test_customers_whom_the_database_lacks_are_not_doubted(data):
    tasks = audited(data / "domains" / "kakaobank").tasks
    assert sum(any(f.weight >= 0.5 for f in found(one, "scenario-contradicts-db")) for one in tasks) >= 13


def test_a_lookup_of_it_does_not_flag(shaped):
    report = shaped.audit(ADA + "Return Emma.", call("get_loan", loan_id=shaped.bos_loan), shaped.returning())
    [finding] = found(report, "foreign-record")
    assert (finding.effect, report.flagged) == ("none", False)


def test_another_members_card_is_theirs(shaped):
    report = shaped.audit(ADA + "Pay the fine.", call("pay_fine", loan_id=shaped.loan, card_id="card_3300"))
    assert [finding.severity for finding in found(report, "foreign-record")] == ["warning"] and report.flagged


def test_a_recipient_whom_the_user_names_does_not_flag(shaped):
    hand_over = call("update_borrower", loan_id=shaped.loan, member_id=shaped.bo)
    assert not shaped.audit(ADA + "Pass Emma on to your friend Bo Marsh.", hand_over).flagged


def test_shared_records_belong_to_nobody(shaped):
    change = call("change_plan", member_id=shaped.ada, plan_id=shaped.scholar)
    assert shaped.audit(ADA + "Switch to Scholar.", change).findings == []


def test_a_new_member_must_not_act_as_an_old_one(shaped):
    scenario, join = "You are Cy Fenn, cy@example.org. Join and borrow Emma.", call("create_member", name="Cy Fenn")
    assert shaped.audit(scenario, join, call("create_loan", member_id=shaped.id("M", 3))).findings == []
    report = shaped.audit(scenario, join, call("create_loan", member_id=shaped.bo))
    assert found(report, "foreign-record") and report.flagged


def test_the_gate_says_that_it_doubted(library, cli):
    folder = library.write(*(task(ADA, library.returning(library.bos_loan), id=str(n)) for n in range(10)))
    assert "foreign-record would flag most of this set" in " ".join(cli("check", folder).out.split())
    assert cli("check", folder, "--fail-on", "flagged").status == 1
