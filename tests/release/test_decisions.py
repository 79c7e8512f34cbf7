import pytest
from support import DEMO, audited

from auditor import gate

CONFIRMED = "Ada,yes,at_1,"


@pytest.mark.parametrize(
    ("other", "fails", "disputed", "withdrawn"),
    [
        ("ada,no,at_2,yes_at_1", False, False, True),
        ("Ada,,at_2,yes_at_1", True, False, True),
        ("Ada,no,at_2,", True, True, False),
        ("Ben,no,at_2,yes_at_1", True, True, False),
        ("Ada,no,,yes_at_1", True, True, False),
    ],
)
def test_only_its_author_replaces_a_confirmation_and_only_by_naming_it(tmp_path, other, fails, disputed, withdrawn):
    report, file = audited(DEMO), tmp_path / "decisions.csv"
    for rows in ((CONFIRMED, other), (other, CONFIRMED)):
        lines = [f"new-phone,{report.task('new-phone').fingerprint},{row}" for row in rows]
        file.write_text("\n".join(["task_id,task_fingerprint,rater,broken,decided_at,replaces", *lines]))
        verdict = gate(report, decisions=file)
        assert any(entry.task == "new-phone" for entry in verdict.failing) == fails
        assert (verdict.disputed, verdict.withdrawn) == (["new-phone"] * disputed, ["new-phone"] * withdrawn)
