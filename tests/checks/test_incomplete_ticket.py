import pytest
from checks.library import ADA
from support import call, found, task


@pytest.mark.parametrize(
    ("ticket", "missing"),
    [
        ("Ada Quill wants more time.", ["extend_loan until"]),
        ("Ada Quill wants to keep her book until May 17, 2025.", []),
        (None, []),
    ],
)
def test_a_graded_value_must_follow_from_the_ticket(library, ticket, missing):
    extending = call("extend_loan", loan_id=library.loan, until="2025-05-17")
    told = task(f"{ADA}Extend loan {library.loan} until 2025-05-17.", extending) | {"ticket": ticket}
    report = library.report(told).tasks[0]
    assert [finding.subject for finding in found(report, "incomplete-ticket")] == missing
    assert not report.flagged
