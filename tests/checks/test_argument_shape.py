import pytest
from checks.library import ADA, cited
from support import call, found, task

SCHEMA = {"type": "object", "properties": {"loan_id": {"type": "string"}, "days": {"type": "integer"}}}
TOOLS = [{"name": name, "parameters": SCHEMA | {"required": ["loan_id"]}} for name in ("extend_loan", "get_loan")]


def among(library, others, action):
    usual = call("extend_loan", loan_id=library.loan, days=7)
    crowd = [task(ADA + f"Extend Emma, take {n}.", usual, id=str(n)) for n in range(others)]
    odd, *rest = library.report(task(ADA + "Extend Emma.", action), *crowd).tasks
    assert not any(found(other, "argument-shape") for other in rest)
    return odd


@pytest.mark.parametrize(
    ("arguments", "words"),
    [({}, "required"), ({"loan_id": "L702", "days": "7"}, "integer"), ({"loan_id": "L702", "x": 1}, "does not take")],
)
@pytest.mark.parametrize(("tool", "flags"), [("extend_loan", True), ("get_loan", False)])
def test_a_call_that_breaks_the_schema_flags_if_graded(library, tool, flags, arguments, words):
    [report] = library.report(task(ADA, call(tool, **arguments)), tools_json=TOOLS).tasks
    [finding] = found(report, "argument-shape")
    assert (finding.severity, report.flagged) == ("warning", flags)
    assert words in finding.message and "days, loan_id" in cited(finding, "tools")


def test_an_optional_argument_may_be_left_out(library):
    assert library.report(task(ADA, call("extend_loan", loan_id="L702")), tools_json=TOOLS).tasks[0].findings == []


def test_a_tool_that_is_not_listed(library):
    [report] = library.report(task(ADA, call("extend_lone", loan_id="L702")), tools_json=TOOLS).tasks
    assert "extend_loan" in found(report, "argument-shape")[0].message


@pytest.mark.parametrize("rest", [{}, {"days": None}, {"days": "7"}, {"days": [7]}])
@pytest.mark.parametrize(("others", "reported", "flagged"), [(2, 0, False), (3, 1, False), (10, 1, True)])
def test_with_no_schema_the_other_tasks_are_the_standard(library, rest, others, reported, flagged):
    report = among(library, others, call("extend_loan", loan_id=library.loan, **rest))
    assert (len(found(report, "argument-shape")), report.flagged) == (reported, flagged)


@pytest.mark.parametrize(("name", "reported"), [("exten_loan", 1), ("extend_loans", 0), ("unextend_loan", 0)])
def test_a_misspelt_tool_is_told_from_a_different_one(library, name, reported):
    assert len(found(among(library, 2, call(name, loan_id=library.loan)), "argument-shape")) == reported
