import pytest
from fake_vendor import judgement, review
from guidelines.scripted import conversations, decide, learn, numbered, reviewing, rounds, task_in
from runs.recordings import IDS, SAID, Bench, finding, results, task_of, trial

from auditor.judges.schema import Judgement

pytestmark = pytest.mark.usefixtures("plots_drawn_once")

CHECK, OWN = "Check the loan first.", "Ask which book is meant."
LESSONS = {"0": [CHECK, OWN], "1": [CHECK], "2": [CHECK]}


@pytest.fixture
def bench(tmp_path):
    """Three agents always fail task 0, of the train split, and task 9, which is held out."""
    bench = Bench(tmp_path)
    for name in "abc":
        bench.agent(name, "09")
    return bench


def guided(bench):
    return "--guidelines", bench.folder / "out" / "guidelines.json"


def diagnosed(cli, bench, *options, **changes):
    def answer(prompt):
        usual = {"explanation": "It hurried.", "turn": 1, "quote": SAID, "cause": "agent", "guideline": 1}
        usual |= {"scenario_quote": "", "wording_invites": False, "remedy": ""}
        diagnoses = [{"conversation": n, **usual, **changes} for n in conversations(prompt)]
        return {"diagnoses": diagnoses, "careful_passes": 9}

    script = {"Diagnoses": answer, Judgement.__name__: lambda _: judgement(), "PolicyReview": lambda _: review()}
    return rounds(cli, bench.folder, "run", bench.source, "--runs", bench.runs, *options, **script)


def test_failures_get_a_cause_with_the_turn_quoted(cli, bench):
    result, prompts = diagnosed(cli, bench, cause="grader")
    assert sorted(map(task_in, prompts["Diagnoses"])) == ["0", "9"]
    runs = task_of(result.json, "0")["runs"]
    causes = [(cause["run"], cause["cause"], cause["turn"], cause["verified"]) for cause in runs["causes"]]
    assert causes == [(name, "grader", 2, True) for name in "abc"] and runs["sorted_as"] is None


def test_a_task_is_hard_when_a_guideline_would_have_saved_it(cli, bench):
    learn(cli, bench, LESSONS)
    report = diagnosed(cli, bench, *guided(bench))[0].json
    assert (report["runs"]["hard"], report["runs"]["suspect"]) == (["0", "9"], [])
    assert task_of(report, "0")["runs"]["causes"][0]["guideline"] == CHECK
    assert finding(report, "0", "always-fails")["severity"] == "note" and not task_of(report, "0")["flagged"]


@pytest.mark.parametrize(
    "changes",
    [
        {"quote": "words nobody said"},
        {"quote": "take back my book"},
        {"guideline": 0},
        {"guideline": 9},
        {"cause": "task"},
    ],
    ids=["invented quote", "the user's words", "no guideline", "unlisted guideline", "not the agent's fault"],
)
def test_otherwise_it_is_suspect(cli, bench, changes):
    learn(cli, bench, LESSONS)
    report = diagnosed(cli, bench, *guided(bench), **changes)[0].json
    assert (report["runs"]["hard"], report["runs"]["suspect"]) == ([], ["0", "9"])
    assert finding(report, "0", "suspect-task")["weight"] == (0.6 if "cause" in changes else 0.3)


@pytest.mark.parametrize(
    ("support", "offered"), [(1, {"0": [CHECK], "9": [CHECK, OWN]}), (3, {"0": [], "9": [CHECK]})], ids=["1", "3"]
)
def test_support_is_counted_without_the_task(cli, bench, support, offered):
    learn(cli, bench, LESSONS)
    result, prompts = diagnosed(cli, bench, *guided(bench), "--min-support", support)
    assert {task_in(prompt): [text for _, text in numbered(prompt)] for prompt in prompts["Diagnoses"]} == offered
    assert result.json["runs"]["hard"] == [n for n in offered if offered[n]]


def test_a_task_that_teaches_a_violation_is_flagged(cli, bench):
    objection = {"contradicts_policy": True, "policy_quote": "renewed at most twice"}
    learn(cli, bench, {"3": [OWN]}, review=reviewing({OWN: objection}))
    report = diagnosed(cli, bench, *guided(bench))[0].json
    assert [n for n in IDS if finding(report, n, "teaches-violation")] == ["3"] and task_of(report, "3")["flagged"]


def test_a_task_with_no_conversation_is_said_to_be_unsorted(cli, bench):
    learn(cli, bench, LESSONS)
    for name in "abc":
        bench.agent(name, "0", trial("9", 0, messages=None))
    result, _ = diagnosed(cli, bench, *guided(bench))
    assert task_of(result.json, "9")["runs"]["sorted_as"] is None
    assert "Neither hard nor suspect" in result.err and ": 9." in result.err


def side_by_side(cli, bench, *options):
    plain = bench.agent("plain", "0789", trials=2, folder="other", agent_cost=0.01)
    compact = bench.agent("compact", "189", trials=2, folder="other", agent_cost=0.02)
    full = bench.agent("full", "9", trial("8", 1), trial("8", 0, number=1), trials=2, folder="other")
    runs = ("--runs", plain, "--runs-compact", compact, "--runs-full", full)
    return cli("run", bench.source, *runs, *guided(bench), *options)


def test_the_sets_stand_side_by_side_on_held_out_tasks(cli, bench):
    learn(cli, bench, LESSONS)
    report = side_by_side(cli, bench, "--format", "json").json
    assert [tuple(row.values()) for row in report["runs"]["held_out"]] == [
        ("none", 4, 0.25, {"1": 0.25, "2": 0.25}, 0.01, 1.25),
        ("compact", 4, 0.5, {"1": 0.5, "2": 0.5}, 0.02, 1.5),
        ("full", 4, 0.625, {"1": 0.625, "2": 0.5}, None, 1.625),
    ]
    assert [n for n in IDS if finding(report, n, "still-fails")] == ["9"] and task_of(report, "9")["flagged"]
    assert "full 4 0.625 0.625 0.500 n/a" in " ".join(side_by_side(cli, bench).out.split())


def test_a_task_behind_a_guideline_kept_from_an_earlier_study_is_not_held_out(cli, bench):
    learn(cli, bench, {"7": [OWN]}, "--split", "all")
    assert "No held-out task" in side_by_side(cli, bench).err
    decide(bench, {OWN: "approved"})
    learn(cli, bench, {})
    assert {row["tasks"] for row in side_by_side(cli, bench, "--format", "json").json["runs"]["held_out"]} == {3}


def test_options_that_need_each_other(cli, bench):
    learn(cli, bench, LESSONS)
    runs = ("--runs", bench.runs)
    on_train = ("--runs-full", results(bench.folder / "train.json", [trial("0", 1)]))
    for options, cause in (
        (guided(bench), "needs --runs"),
        ((*runs, *on_train), "need both"),
        ((*runs, *guided(bench)), "needs a model"),
        ((*runs, *guided(bench), *on_train), "No held-out task"),
    ):
        result = cli("run", bench.source, *options)
        assert result.status == 2 and cause in result.err


def test_a_newer_file_is_refused(cli, bench):
    file = bench.folder / "new.json"
    file.write_text('{"format_version": 2}', encoding="utf-8")
    result, _ = diagnosed(cli, bench, "--guidelines", file)
    assert result.status == 2 and "Upgrade" in result.err
