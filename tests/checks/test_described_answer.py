import sys

import pytest
from checks.library import ADA, POLICY
from support import audited, call, found, task, write_benchmark

from auditor import audit

CHECK = "described-answer"


@pytest.mark.parametrize(
    "text", ["Due date of the loan", "Fine: 31.5 EUR", "Postal code", "Höhe der Gebühr", "还书日期"]
)
def test_a_phrase_about_a_value_flags(library, text):
    report = library.audit(ADA + "Ask about your loan and your postal code.", communicate_info=[text])
    [finding] = found(report, CHECK)
    assert (finding.severity, finding.subject, report.flagged) == ("warning", text, True)


@pytest.mark.parametrize(
    "text",
    ["31.5", "31.50 EUR", "March 20", "emma", "journals and archive", "found elsewhere", "at most twice", "31元"],
)
def test_a_value_in_hand_is_quiet(library, text):
    assert not found(library.audit(ADA, communicate_info=[text]), CHECK)


def test_words_that_the_policy_dictates_are_quiet_even_if_they_name_a_field(library):
    report = library.report(task(ADA, communicate_info=["Postal code"]), policy=POLICY + '- Say "postal code".\n')
    assert not found(report.tasks[0], CHECK)


@pytest.mark.parametrize(
    ("texts", "flagged"), [(["overdue"], False), (["Desk hours"], False), (["Desk hours", "Fees"], True)]
)
def test_what_an_agent_may_say_by_chance_only_warns(library, texts, flagged):
    report = library.audit(ADA + "Ask for the desk hours.", communicate_info=texts)
    assert (len(found(report, CHECK)), report.flagged) == (len(texts), flagged)


def test_an_ungraded_string_is_quiet(library):
    assert not found(library.audit(ADA, communicate_info=["Due date of the loan"], reward_basis=["DB"]), CHECK)


def test_a_tools_reply_gives_values_and_not_its_keys(tmp_path):
    tools = "def get_signal(db):\n    return {'signal strength': 'No Service'}\n"
    asking = task("Ask why you cannot call.", call("get_signal"), communicate_info=["no service", "signal strength"])
    report = audit(write_benchmark(tmp_path, [asking], {"lines": {}}, tools_py=tools), replay=sys.executable)
    assert [finding.subject for finding in found(report.tasks[0], CHECK)] == ["signal strength"]


def test_the_hotels_descriptions_flag(data):
    tasks = audited(data / "domains/hotel").tasks
    firm = {one.id for one in tasks if one.flagged and found(one, CHECK)}
    assert firm == {"0", "2", "3", "6", "7", "8", "9", "10", "13", "14"}


@pytest.mark.parametrize("name", ["tau2/retail", "tau3/airline", "domains/hospitality"])
def test_sets_that_require_values_are_quiet(data, name):
    assert not [one.id for one in audited(data / name).tasks if found(one, CHECK)]
