import csv

import pytest
from regrade.picnic import packing, played, wanting

pytestmark = pytest.mark.usefixtures("plots_drawn_once")

TASKS = [wanting(n) for n in range(3)]


@pytest.fixture
def out(picnic, tmp_path):
    hung_up = played(2, 0, says="Shall I pack B102?", answer="Yes. ###STOP###")
    picnic.run(TASKS, [played(0, 1, packing(0)), played(1, 0, packing(1, "bun", "jam")), hung_up])
    picnic.regrade(TASKS, "--out", tmp_path / "out")
    return tmp_path / "out"


def validate(cli, out, labels):
    (out / "labels.csv").write_text(labels, encoding="utf-8")
    return cli("validate", out / "regrade.json", "--labels", out / "labels.csv", "--format", "json")


def test_the_sheet_is_blind_is_kept_and_can_be_scored(picnic, cli, out):
    sheet = out / "grades-to-check.csv"
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True)))
    assert set(rows[0]) == {
        "run",
        "task_id",
        "trial",
        "rater",
        "passed",
        "scenario",
        "expected_outcome",
        "conversation",
    }
    assert [row["passed"] for row in rows] == ["", "", ""]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"passed": "void" if row["task_id"] == "2" else "Yes"} for row in rows)
    picnic.regrade(TASKS, "--out", out)
    found = cli("validate", out / "regrade.json", "--labels", sheet, "--format", "json").json
    assert (found["labels"], found["corrected"]["agree"], found["recorded"]["agree"]) == (3, 3, 1)


def test_a_task_id_is_enough_for_one_run_and_void_is_no_pass(cli, out):
    found = validate(cli, out, "task_id,passed\n0,true\n1,false\n2,true\n").json
    assert (found["corrected"]["agree"], found["corrected"]["wrong_passes"], found["recorded"]["agree"]) == (1, 1, 2)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("7,yes", "of other runs?\n"), ("0,maybe", "write yes or no"), ("0,", "no grades"), ("0,yes\n0,no", "same rater")],
)
def test_bad_labels_are_refused(cli, out, labels, cause):
    result = validate(cli, out, f"task_id,passed\n{labels}\n")
    assert result.status == 2
    assert cause in result.err


def test_a_label_that_fits_two_runs_is_refused(picnic, cli, out):
    picnic.run(TASKS, [played(0, 0)], "other")
    picnic.regrade(TASKS, "--out", out)
    assert "fill in 'run'" in validate(cli, out, "task_id,passed\n0,yes\n").err


def test_the_folder_that_regrade_wrote_stands_for_its_report(cli, out):
    of_file = validate(cli, out, "task_id,passed\n0,yes\n").json
    assert cli("validate", out, "--labels", out / "labels.csv", "--format", "json").json == of_file


@pytest.mark.parametrize(("first", "agree"), [("yes", 2), ("void", 0)])
def test_a_void_failure_is_a_failure_to_raters_who_never_say_void(cli, out, first, agree):
    assert validate(cli, out, f"task_id,passed\n0,{first}\n2,no\n").json["corrected"]["agree"] == agree
