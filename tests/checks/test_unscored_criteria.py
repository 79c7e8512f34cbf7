import pytest
from checks.library import ADA, assertion, cited
from support import found


@pytest.mark.parametrize(
    ("key", "value", "part", "severity"),
    [
        ("communicate_info", "overdue", "COMMUNICATE", "note"),
        ("nl_assertions", "The agent apologises.", "NL_ASSERTION", "note"),
        ("env_assertions", assertion("assert_open"), "ENV_ASSERTION", "warning"),
    ],
)
def test_criteria_count_only_inside_the_basis(library, key, value, part, severity):
    report = library.audit(ADA, library.returning(), reward_basis=["DB"], **{key: [value]})
    [finding] = found(report, "unscored-criteria")
    assert (finding.severity, report.flagged) == (severity, False)
    assert key in cited(finding, "outcome")
    graded = library.audit(ADA, library.returning(), reward_basis=["DB", part], **{key: [value]})
    assert not found(graded, "unscored-criteria") and not graded.flagged


@pytest.mark.parametrize(("basis", "expected"), [("COMMUNICATE", ["warning"]), ("ACTION", []), ("DB", [])])
def test_writes_that_nothing_grades(library, basis, expected):
    report = library.audit(ADA, library.returning(), reward_basis=[basis])
    assert [finding.severity for finding in found(report, "unscored-criteria")] == expected
