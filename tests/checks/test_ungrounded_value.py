import pytest
from checks.library import ADA, cited
from support import audited, call, found, task, write_benchmark

from auditor import load
from auditor.evidence.gather import Gatherer
from auditor.evidence.model import Origin
from auditor.evidence.text import Text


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


@pytest.mark.parametrize("text", ["47.10", "$47.10", "47.10 EUR"])
def test_another_amount_to_say_is_a_warning_that_does_not_flag(shaped, text):
    report = shaped.audit(ADA + "Ask what you owe.", communicate_info=[text])
    [finding] = found(report, "ungrounded-value")
    assert (finding.severity, report.flagged) == ("warning", False)
    assert text in cited(finding, "outcome")


def test_an_amount_in_a_sentence_is_traced_and_only_the_wording_flags(library):
    report = library.audit(ADA + "Ask what you owe.", communicate_info=["you owe 47.10 EUR"])
    flags = {finding.check: finding.weight >= 0.5 for finding in report.findings}
    assert flags == {"ungrounded-value": False, "described-answer": True}


PROVEN_WRITE = """
format_version = 1
name = "library"
tools.update_member.writes = true
tools.renew_loan.writes = true

[[rules]]
id = "renew-twice"
tools = ["renew_loan"]
quote = "A loan can be renewed at most twice."
require = "args.times <= 2"
message = "Too often."
passes = { args = { times = 1 } }
fails = { args = { times = 3 } }
"""


@pytest.mark.parametrize(
    ("field", "value", "severity"),
    [
        ("phone", "+1 303 555 0999", "error"),
        ("rufnummer", "+1 303 555 0999", "error"),
        ("rufnummer", "0303 5550999", "error"),
        ("phone", "1741600999", "warning"),  # as it is written, it could be a time or an amount
        ("limit", "150 000 999", "warning"),
        ("email", "quill@example.net", "warning"),  # a user can spell it out, or say how it differs from the old one
        ("rufnummer", "+1 303 555 0111", None),
    ],
)
def test_an_error_rests_on_the_value_and_not_on_its_field(library, field, value, severity):
    update = call("update_member", member_id=library.ada, **{field: value})
    [report] = library.report(task(ADA + "Your new number is 3035550111.", update), rules_toml=PROVEN_WRITE).tasks
    severities = [finding.severity for finding in found(report, "ungrounded-value")]
    assert severities == [severity] if severity else "error" not in severities


@pytest.mark.parametrize(
    ("looked_up", "reply", "is_grounded"),
    [
        ({}, "Call +1 303 555 0999.", True),
        ({}, "Call the desk.", False),
        ({"near": "+1 303 555 0999"}, "Nothing near +1 303 555 0999.", False),
    ],
    ids=["returned", "not returned", "echoed"],
)
def test_a_value_that_an_earlier_call_returned_is_grounded(library, looked_up, reply, is_grounded):
    update = call("update_member", member_id=library.ada, phone="+1 303 555 0999")
    benchmark = load(library.write(task(ADA + "Use the branch's number.", call("get_branch", **looked_up), update)))
    # The write's own reply comes too late to be a source.
    gather = Gatherer(benchmark, {}, replies=lambda _: [Text(reply), Text("Saved +1 303 555 0999.")])
    origin = gather(benchmark.tasks[0]).arguments[-1].origin
    assert origin is (Origin.EARLIER_CALL if is_grounded else Origin.NOWHERE)


def test_free_text_codes_and_lookups_are_left_alone(library):
    note = call("add_note", loan_id=library.loan, kind="water_damage", note="Cover is warped", urgent=True)
    assert library.audit(ADA + "Report the book.", call("find_member", phone="3035550999"), note).findings == []


def test_an_address_in_a_row_that_is_no_customers_can_be_looked_up(tmp_path):
    users = {f"U{n}": {"user_id": f"U{n}", "name": f"Ann {n}", "email": f"ann{n}@example.org"} for n in (1, 2)}
    staff = [{"desk": n, "email": f"clerk{n}@example.org"} for n in range(100)]
    addresses = ("clerk7@example.org", "clerk700@example.org", "ann2@example.org")
    tasks = [task("You are U1. Invite the clerk.", call("create_invite", email=one), id=one) for one in addresses]
    report = audited(write_benchmark(tmp_path, tasks, {"users": users, "staff": staff}))
    assert [bool(found(one, "ungrounded-value")) for one in report.tasks] == [False, True, True]
