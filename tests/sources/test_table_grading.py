import json

import pytest

from auditor import AuditError, audit, grade, load
from auditor.benchmark import Action, Attempt, Edit
from auditor.cli.reading import ReadingFlags
from auditor.judges.dossier import shared_part
from auditor.pipeline import open_context
from auditor.repair.verify_copy import repaired
from auditor.report.scope import scope_lines

NOTE = "The customer was unhappy with the late delivery"
ASK = "You are Ann Lee. Cancel order A100."
CANCEL = "cancel_order(order_id='A100')"


def tool(name, *required, optional=()):
    properties = {key: {"type": "string"} for key in (*required, *optional)}
    return {"name": name, "inputSchema": {"type": "object", "properties": properties, "required": list(required)}}


@pytest.fixture
def table(tmp_path):
    def write(*rows):
        tools = [tool("get_order", "order_id"), tool("cancel_order", "order_id", optional=["message"])]
        (tmp_path / "tools.json").write_text(json.dumps(tools))
        file = tmp_path / "cases.jsonl"
        file.write_text("".join(json.dumps({"scenario": ASK} | row) + "\n" for row in rows))
        return file

    return write


def findings(file, **reading):
    report = audit(load(file, **reading))
    return [(finding.check, finding.severity) for task in report.tasks for finding in task.findings]


@pytest.mark.parametrize(("ways", "right", "other", "idle"), [("calls", 1, 0, 0), ("names", 1, 1, 0)])
def test_calls_are_compared_as_stated(table, ways, right, other, idle):
    [task] = load(table({"expected": CANCEL}), grading=ways).tasks
    made = [(Action("cancel_order", {"order_id": order}),) for order in ("A100", "B200")]
    assert [grade(task, Attempt(calls)).reward for calls in (*made, ())] == [right, other, idle]


def test_the_end_state_does_not_demand_the_calls(table):
    [task] = load(table({"expected": CANCEL}), grading="state").tasks
    assert grade(task, Attempt()).parts == {"DB": None}


def test_words_keep_their_commas_and_get_no_greeting(table):
    file = table({"expected": "1,200 Euros"}, {"expected": "help you"})
    amount, greeting = load(file, grading="words").tasks
    assert grade(amount, Attempt(said=("It is 1,200 euros.",))).reward == 1
    assert grade(amount, Attempt(said=("It is 900 euros.",))).reward == 0
    assert grade(greeting, Attempt()).reward == 0
    assert "weak-substring" not in dict(findings(file, grading="words"))


@pytest.mark.parametrize(
    "cell", ["get_order, cancel_order", ["get_order", "cancel_order"], "get_order(); cancel_order()"]
)
def test_names_need_no_arguments(table, cell):
    file = table({"expected": cell})
    assert [a.name for a in load(file, grading="names").tasks[0].criteria.actions] == ["get_order", "cancel_order"]
    assert findings(file, grading="names") == []


@pytest.mark.parametrize("cell", ["state,words", "State + Words", "words; state", ["state", "words"]])
def test_a_rows_own_grading_wins(table, cell):
    file = table({"expected": [CANCEL, "cancelled"], "grading": cell}, {"expected": CANCEL})
    bases = [task.criteria.basis for task in load(file, grading="calls,statements").tasks]
    assert bases == [{"DB", "COMMUNICATE"}, {"ACTION"}]


def test_a_wrong_value_is_told_the_right_ones(table):
    listed = r"'stat' is no way of grading.*state .*calls .*names .*words .*statements "
    file = table({"expected": CANCEL, "grading": "stat"}, {"expected": CANCEL, "grading": "state"})
    with pytest.raises(AuditError, match=listed):
        load(file, grading="stat")
    with pytest.raises(AuditError, match="one of the two"):
        load(file, grading="calls,names")
    with pytest.raises(AuditError, match="--grading is for a plain table"):
        load("demo", grading="state")
    assert "names (call names only)" in load(file).tasks[0].malformed
    (file.parent / "audit.toml").write_text('grading = "stat"')
    with pytest.raises(AuditError, match=f"audit.toml, grading: {listed}"):
        ReadingFlags().settled(str(file))


def test_a_grading_column_that_holds_a_rubric_is_left_out(table):
    benchmark = load(table({"expected": CANCEL, "grading": "Full marks for a polite tone"}))
    assert benchmark.tasks[0].criteria.basis == {"DB", "ACTION"}
    assert "the column 'grading' is not read" in benchmark.remarks[0]


@pytest.mark.parametrize(
    ("expected", "check"),
    [
        (f"cancel_order(order_id='A100', message='{NOTE}')", "free-text-graded"),
        (f"get_order(); {CANCEL}", "argument-shape"),
    ],
)
def test_a_guessed_grading_carries_no_error(table, expected, check):
    file = table({"expected": expected})
    assert findings(file) == [(check, "warning")]
    assert findings(file, grading="calls") == [(check, "error")]
    assert "error" not in dict(findings(file, grading="state")).values()
    assert findings(file, grading="names") == []


def test_the_flag_wins_over_the_settings_and_is_passed_on(table):
    file = table({"expected": CANCEL})
    (file.parent / "audit.toml").write_text('grading = ["names"]')
    source, how, _ = ReadingFlags().settled(str(file))
    assert how.load(source).tasks[0].criteria.actions[0].compare_args == ()
    source, how, _ = ReadingFlags(grading=["state"]).settled(str(file))
    assert how.load(source).tasks[0].criteria.basis == {"DB"}
    assert how.reading_options() == ["--grading", "state"]


def test_a_repaired_copy_is_graded_alike(table):
    benchmark = load(table({"expected": CANCEL}), grading="names")
    [task] = benchmark.tasks
    [again] = repaired(benchmark, [Edit("set", task.places["scenario"], "Cancel A100.")]).tasks
    assert (again.scenario.text, again.criteria) == ("Cancel A100.", task.criteria)


def test_a_judge_is_told_the_stated_grading(table):
    file = table({"expected": [CANCEL, "cancelled"]})
    stated, guessed = (shared_part("", open_context(load(file, grading=ways))) for ways in ("state,words", None))
    assert "COMMUNICATE: each" in stated
    assert "ACTION: every" not in stated
    assert "does not say how it grades" not in stated
    assert "does not say how it grades" in guessed


@pytest.mark.parametrize("ways", [None, "words"])
@pytest.mark.parametrize("nested", [True, False])
def test_rows_that_other_columns_grade_are_not_assessed(table, nested, ways):
    cells = [{"answer": "Blue mug", "url": ""}, {"answer": None, "url": "/cart"}, {"answer": None, "url": "/help"}]
    file = table(*({"site": "shop"} | ({"eval": one} if nested else one) for one in cells))
    benchmark = load(file, columns={"outcome": "eval.answer" if nested else "answer"}, grading=ways)
    report = audit(benchmark)
    [note] = [finding for finding in report.findings if finding.subject == "outcome"]
    assert note.tasks == ("row-2", "row-3")
    assert note.message.endswith(": eval.url." if nested else ": url.")
    assert [(task.findings, task.assessed) for task in report.tasks[1:]] == [([], False)] * 2
    assert note.message in scope_lines(report)
    assert report.summary.do_nothing == 0
    assert grade(benchmark.tasks[1], Attempt()).reward is None


@pytest.mark.parametrize("row", [{"expected": "", "topic": "b"}, {"expected": [], "topic": "b", "url": "/cart"}])
def test_a_row_that_expects_nothing_still_passes_by_inaction(table, row):
    assert findings(table({"expected": CANCEL, "topic": "a"}, row)) == [("inaction-passes", "warning")]


def test_a_text_that_is_dictated_with_escapes_is_no_free_text(table):
    body = r"Dear Bo,\n\nThe order came far too late.\nAnn"
    row = {
        "scenario": f"Cancel order A100 saying '{body}'",
        "expected": f'cancel_order(order_id="A100", message="{body}")',
    }
    # An agent that copies the escapes as they are typed fails, which is the one thing to report.
    assert findings(table(row)) == [("dictated-text", "warning")]


def test_quotations_that_a_missing_space_joins_are_each_dictated(table):
    row = {"scenario": f"Cancel 'A100'saying '{NOTE}'.", "expected": f"cancel_order(order_id='A100', message='{NOTE}')"}
    assert findings(table(row)) == []
