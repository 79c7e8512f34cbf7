import pytest
from checks.library import ADA, cited
from support import call, found


@pytest.mark.parametrize(
    ("field", "stated", "right", "wrong"),
    [
        ("phone", "(303) 555-0111", "3035550111", "3035550999"),
        ("email", "A.Quill@example.net", "a.quill@example.net", "quill@example.net"),
        ("dob", "3 May 1991", "1991-05-03", "1991-03-05"),
        ("address", "12 Elm St", "12 Elm Street", "14 Elm Street"),
    ],
)
def test_a_personal_detail_must_come_from_somewhere(shaped, field, stated, right, wrong):
    def audit(value):
        update = call("update_member", member_id=shaped.ada, **{field: value})
        return shaped.audit(ADA + f"Your new {field} is {stated}.", update)

    assert audit(right).findings == []
    [finding] = found(audit(wrong), "ungrounded-value")
    assert finding.weight == 0.7 and wrong in cited(finding, "outcome")


def test_an_invented_date_flags_the_task(shaped):
    report = shaped.audit(ADA + "Keep Emma a week longer.", call("set_due", loan_id=shaped.loan, due="2025-04-19"))
    [finding] = found(report, "ungrounded-value")
    assert (finding.severity, report.flagged) == ("warning", True)


def test_a_name_with_another_persons_birth_date(library):
    def audit(name):
        return library.audit(ADA + "Sign up Ivy Quill.", call("add_reader", reader={"name": name, "dob": "1990-04-17"}))

    [finding] = found(audit("Ivy Quill"), "ungrounded-value")
    assert finding.weight == 0.7 and "belongs to Ada Quill" in finding.message
    assert audit("Ada Quill").findings == []


@pytest.mark.parametrize("text", ["31.50", "$43.75", "19.25", "you owe 43.75 EUR", "2", "overdue"])
def test_a_lookup_sum_difference_or_count_may_be_said(shaped, text):
    assert not found(shaped.audit(ADA + "Ask what you owe.", communicate_info=[text]), "ungrounded-value")


@pytest.mark.parametrize("text", ["47.10", "$47.10", "you owe 47.10 EUR"])
def test_another_amount_to_say_is_a_warning_that_does_not_flag(shaped, text):
    report = shaped.audit(ADA + "Ask what you owe.", communicate_info=[text])
    [finding] = found(report, "ungrounded-value")
    assert (finding.severity, report.flagged) == ("warning", False)
    assert text in cited(finding, "outcome")


def test_free_text_codes_and_lookups_are_left_alone(library):
    note = call("add_note", loan_id=library.loan, kind="water_damage", note="Cover is warped", urgent=True)
    assert library.audit(ADA + "Report the book.", call("find_member", phone="3035550999"), note).findings == []
