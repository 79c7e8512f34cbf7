import pytest
from bfcl_single import answers_of, entry, write
from support import found

from auditor import audit


@pytest.fixture
def file(tmp_path):
    return write(tmp_path, *(entry(words=f"Oslo, {when}?") for when in ("today", "at noon", "tonight")))


def test_a_mistyped_id_warns_on_the_task_that_it_grades(file):
    answers_of(file).write_text(answers_of(file).read_text().replace("python_1", "pyton_1"))
    first, second, third = audit(file).tasks
    [finding] = found(second, "unmatched-answer")
    assert (finding.severity, finding.evidence[0].text, second.flagged) == ("warning", "simple_pyton_1", False)
    assert not found(first, "unmatched-answer") and not found(third, "unmatched-answer")


def test_answers_whose_questions_are_gone_are_one_warning_on_the_set(file):
    file.write_text(file.read_text().splitlines()[1])
    [finding] = found(audit(file), "unmatched-answer")
    assert "2 answers" in finding.message and [cited.text[-1] for cited in finding.evidence] == ["0", "2"]


def test_the_answer_to_an_unreadable_question_is_not_blamed(file):
    file.write_text(file.read_text().rstrip()[:-9])
    report = audit(file)
    assert found(report.tasks[2], "malformed-task")
    assert not any(found(one, "unmatched-answer") for one in (report, *report.tasks))
