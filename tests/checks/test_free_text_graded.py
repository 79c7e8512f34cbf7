import pytest
from checks.knowledge import wrapped
from checks.library import ADA
from support import call, found

TEXT = "The member disputes the fine on her loan"
TRANSFER = call("transfer_to_human_agents", summary=TEXT)


@pytest.mark.parametrize(
    ("action", "severity"),
    [
        (TRANSFER | {"compare_args": ["summary"]}, "warning"),
        (TRANSFER, "warning"),
        (call("transfer_to_human_agents", summary=""), "warning"),
        (wrapped("book_room", seats=2, hours=3), "warning"),
    ],
)
def test_compared_text_flags_the_task(library, action, severity):
    report = library.audit(ADA, action, reward_basis=["ACTION"])
    assert report.flagged and [finding.severity for finding in found(report, "free-text-graded")] == [severity]


@pytest.mark.parametrize(
    ("scenario", "action", "basis"),
    [
        (ADA, TRANSFER, "DB"),
        (ADA, TRANSFER | {"compare_args": []}, "ACTION"),
        (f'{ADA}Have them note "{TEXT}".', TRANSFER, "ACTION"),
        (ADA, call("transfer_to_human_agents", reason="member_disputes_the_fine_on_a_loan"), "ACTION"),
        (ADA, wrapped("book_room", seats=2, hours=3) | {"compare_args": ["agent_tool_name"]}, "ACTION"),
    ],
)
def test_text_that_is_not_compared_or_is_given_is_fine(library, scenario, action, basis):
    assert found(library.audit(scenario, action, reward_basis=[basis]), "free-text-graded") == []
