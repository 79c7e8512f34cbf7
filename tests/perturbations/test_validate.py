import csv
import io

import pytest
from support import DEMO, audited, call, read_tasks, task, with_tasks, write_benchmark

from auditor.pipeline import examine, open_context
from perturbations.agreement import agreement_study
from perturbations.labels import Label, read_labels


@pytest.fixture
def ids():
    """The demo's flagged tasks, and its tasks with no risk."""
    tasks = audited(DEMO).tasks
    return [t.id for t in tasks if t.flagged], [t.id for t in tasks if not t.risk]


@pytest.fixture
def validate(cli, tmp_path):
    def run(header, rows, *more, source="demo"):
        file = tmp_path / "labels.csv"
        file.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return cli("validate", source, "--labels", file, "--format", "json", *more)

    return run


@pytest.mark.parametrize(("domain", "totals"), [("airline", [12, 15, 23]), ("retail", [7, 18, 87])])
def test_a_later_version_gives_the_known_classes(data, cli, domain, totals):
    study = cli("validate", f"tau2/{domain}", "--fixed-in", f"tau3/{domain}", "--format", "json").json
    assert [study["classes"][name]["total"] for name in ("outcome", "wording", "untouched")] == totals
    assert study["auroc"] > 0.5 and study["kendall_tau"] > 0


def test_figures_on_a_known_table(validate, ids, tmp_path):
    flagged, clean = ids
    rows = [*zip(flagged, ["yes"] * 3 + ["no"], strict=False), *zip(clean, ["yes"] * 2 + ["no"] * 4, strict=False)]
    study = validate("task_id,broken", rows, "--out", tmp_path / "out").json
    # 3 hits, 1 false alarm, 2 misses, 4 rightly left alone. They agree on 0.7, and by chance on 0.5.
    assert (study["precision"], study["recall"], study["f1"], study["cohen_kappa"]) == (0.75, 0.6, 0.6667, 0.4)
    assert study["flag_everything"] == {"precision": 0.5, "recall": 1, "f1": 0.6667}
    assert study["classes"] == {"broken": {"total": 5, "flagged": 3}, "fine": {"total": 5, "flagged": 1}}
    assert {row["task_id"] for row in study["disagreements"]} == {flagged[3], *clean[:2]}
    assert {"validate.json", "validate.svg", "validate-classes.csv"} <= {f.name for f in (tmp_path / "out").iterdir()}


def test_several_raters_vote_and_are_compared(validate, ids):
    (a, b, *_), (c, d, *_) = ids
    rows = [(a, "Ann", "yes", 1), (b, "Ann", "yes", 2), (c, "Ann", "no", 9), (d, "Ann", "no", 10)]
    rows += [(a, "Bo", "yes", 2), (b, "bo", "no", 3), (c, "BO", "no", 7), (d, "Bo", "no", 8)]
    study = validate("task_id,rater,broken,fit", rows).json
    # They agree on 0.75, and by chance on 0.5.
    assert study["raters"] == {"count": 2, "cohen_kappa": 0.5, "fit_kendall_tau": 1}
    assert (study["ties"], study["classes"]["broken"]["total"]) == (1, 1)


def test_scores_alone_are_enough(validate, tmp_path):
    rows = [(t.id, t.scores["fit"]) for t in audited(DEMO).tasks if t.scores["fit"]]
    study = validate("task_id,fit", rows, "--out", tmp_path / "out").json
    assert (study["metrics"]["fit"]["kendall_tau"], study["auroc"], study["passed"]) == (1, None, True)


def test_a_saved_report_gives_the_figures_of_a_new_audit(cli, validate, ids, tmp_path):
    report = tmp_path / "report.json"
    report.write_text(cli("run", "demo", "--format", "json").out, encoding="utf-8")
    rows = [(name, "broken") for name in ids[0]] + [(name, "fine") for name in ids[1]]
    fresh = validate("id,label", rows).json
    assert fresh["passed"] and fresh["auroc"] == 1
    assert (
        validate("id,label", rows, source=report).json == validate("id,label", rows, "--report", report).json == fresh
    )


def test_a_random_judge_gets_no_credit_for_what_the_checks_find(random_judge, ids):
    labels = [Label(name, broken=name in ids[0]) for name in (*ids[0], *ids[1])]
    study = agreement_study([(examine(open_context(DEMO).cases, [random_judge]).report, labels)]).data
    assert study["auroc"] > 0.8 and study["passed"] is False


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("move-july-rental", "yes", ""), ("nope", "no", "")], "line 3: the benchmark has no task 'nope'"),
        ([("move-july-rental", "yes", ""), ("upcoming-rentals", "yes", "")], "all the same"),
        ([("move-july-rental", "", 5), ("upcoming-rentals", "", 5)], "all the same"),
        ([("move-july-rental", "yes", ""), ("move-july-rental", "no", "")], "fill in 'rater'"),
        ([("move-july-rental", "", 11)], "the scale is 1 to 10"),
        ([("move-july-rental", "", "")], "no labels"),
    ],
)
def test_unusable_labels_name_the_cause(validate, rows, message):
    result = validate("task_id,broken,fit", rows)
    assert result.status == 2 and message in " ".join(result.err.split())


def test_what_a_spreadsheet_does_to_labels_is_undone(tmp_path):
    file = tmp_path / "labels.csv"
    file.write_bytes("task_id,rater,fit\n7,Zoë,4\n12.0,Zoe\u0308,9\nTotal,,13\n".encode())
    labels, _ = read_labels(file, {"007": "a1", "12": "b2"})
    assert [(label.task_id, label.rater) for label in labels] == [("007", "zoë"), ("12", "zoë")]


@pytest.mark.parametrize("saved", [False, True], ids=["benchmark", "saved report"])
def test_a_decision_lapses_when_its_task_changes_and_follows_a_renumbered_one(cli, validate, tmp_path, saved):
    edited, removed, renumbered, same = read_tasks(DEMO)[:4]
    fingerprints = {t.id: f"fp_{t.fingerprint}" for t in audited(DEMO).tasks}
    decided = [(edited, "yes"), (removed, "yes"), (renumbered, "yes"), (same, "no")]
    rows = [(t["id"], broken, fingerprints[t["id"]]) for t, broken in decided]
    later = [edited | {"user_scenario": {"instructions": "Say hello."}}, renumbered | {"id": "moved"}, same]
    source = with_tasks(DEMO, tmp_path / "later", later)
    if saved:
        assert cli("run", source, "--out", tmp_path / "out").status == 0
        source = tmp_path / "out" / "report.json"

    study = validate("task_id,broken,task_fingerprint", rows, source=source).json
    assert (study["labelled"], study["lapsed"], study["classes"]["broken"]["total"]) == (2, 2, 1)
    assert "Labels left out because their tasks have changed or are gone: 2." in study["conclusions"]
    none_left = validate("task_id,broken,task_fingerprint", rows[:2], source=source)
    assert none_left.status == 2 and "every labelled task has changed" in " ".join(none_left.err.split())


def test_a_blind_sheet_is_filled_in_and_read_back(cli, tmp_path):
    tasks = [task("=HYPERLINK(1) Say hello.", id="=1+1"), task('Renew, "now".\nThanks.', call("renew"), id="-b")]
    source, sheet = write_benchmark(tmp_path / "set", tasks), tmp_path / "sheet.csv"
    assert cli("validate", source, "--sample", 2, "--out", sheet).status == 0
    rows = list(csv.DictReader(io.StringIO(sheet.read_text(encoding="utf-8-sig"))))
    assert not {"risk", "flagged", "findings"} & set(rows[0]) and {row["broken"] for row in rows} == {""}
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())

    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"broken": word} for row, word in zip(rows, ("yes", "no"), strict=True))
    assert cli("validate", source, "--labels", sheet, "--format", "json").json["labelled"] == 2
    assert "may hold labels" in " ".join(cli("validate", source, "--sample", 2, "--out", sheet).err.split())


def test_a_report_with_runs_is_also_scored_by_its_failure_rate_alone(cli, ids, tmp_path):
    clean = ids[1][:4]
    run = tmp_path / "agent.csv"
    run.write_text("task,reward\n" + "".join(f"{task},{int(n > 1)}\n" for n, task in enumerate(clean)))
    labels = tmp_path / "labels.csv"
    labels.write_text("task_id,broken\n" + "".join(f"{task},{int(n < 2)}\n" for n, task in enumerate(clean)))
    assert cli("run", "demo", "--runs", run, "--out", tmp_path).status == 0
    found = cli("validate", tmp_path / "report.json", "--labels", labels, "--format", "json").json
    assert found["failure_rate"]["auroc"] == found["auroc"] == 1
