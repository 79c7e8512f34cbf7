import pytest
from checks.library import ADA
from support import call, found, task


@pytest.mark.parametrize(
    ("name", "allowed", "reported", "flagged"),
    [
        ("reset_pin", ["read_pin"], 1, True),
        ("read_pin", [], 1, False),
        ("reset_pin", ["reset_pin"], 0, False),
        ("reset_pin", None, 0, False),
    ],
)
def test_the_user_calls_only_what_the_task_allows(library, name, allowed, reported, flagged):
    told = task(ADA, call(name) | {"requestor": "user"}, library.returning()) | {"user_tools": allowed}
    report = library.report(told).tasks[0]
    assert (len(found(report, "withheld-tool")), report.flagged) == (reported, flagged)
