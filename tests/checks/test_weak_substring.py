import pytest
from checks.library import ADA, cited
from support import found


@pytest.mark.parametrize(("text", "example"), [("2", "L702"), ("702", "L702"), ("oa", "loan")])
def test_a_short_string_as_the_only_test(library, text, example):
    report = library.audit(ADA + "Ask about loan L702.", communicate_info=[text])
    [finding] = found(report, "weak-substring")
    assert (finding.severity, finding.effect, report.flagged) == ("warning", "passes-wrong", False)
    assert example in finding.message and text in cited(finding, "outcome")


def test_beside_a_write_it_is_a_note(library):
    [finding] = found(library.audit(ADA, library.returning(), communicate_info=["12"]), "weak-substring")
    assert finding.severity == "note"


def test_no_agent_can_say_a_comma(library):
    report = library.audit(ADA, communicate_info=["March 20, 2025"])
    assert [finding.severity for finding in found(report, "weak-substring")] == ["error"]


@pytest.mark.parametrize(("text", "basis"), [("31.50", "COMMUNICATE"), ("overdue", "COMMUNICATE"), ("1,2", "DB")])
def test_long_or_ungraded_strings_are_silent(library, text, basis):
    assert not found(library.audit(ADA, communicate_info=[text], reward_basis=[basis]), "weak-substring")
