import json

import pytest
from guidelines.scripted import decide, learn, lesson, numbered, reviewing, task_in
from runs.recordings import IDS, POLICY, TRAIN, Bench

pytestmark = pytest.mark.usefixtures("plots_drawn_once")

CHECK, ASK, BEND = "Check the loan first.", "Ask which book is meant.", "Renew whenever asked."
FORBIDDEN = {"contradicts_policy": True, "policy_quote": "renewed at most twice"}


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    bench.agent("strong", "0")
    bench.agent("weak", "012")
    return bench


def by_text(result):
    return {guideline["text"]: guideline for guideline in result.json["guidelines"]}


def written(bench, name):
    return (bench.folder / "out" / name).read_text(encoding="utf-8")


def test_only_the_train_split_is_studied_by_default(cli, bench):
    _, prompts = learn(cli, bench, {})
    shown = {task_in(prompt): prompt for prompt in prompts["Lessons"]}
    assert sorted(shown) == TRAIN
    assert all(part in shown["1"] for part in ("1, reward 1", "2, reward 0", "The loan is updated."))
    assert len(learn(cli, bench, {}, "--split", "all")[0].json["learned_from"]) == len(IDS)


def test_support_counts_distinct_tasks_and_selects_without_deleting(cli, bench):
    result, _ = learn(
        cli, bench, {"0": [CHECK, CHECK], "1": [CHECK], "2": [CHECK], "3": [ASK, ASK]}, "--min-support", 3
    )
    found = by_text(result)
    assert (found[CHECK]["support"], sorted(found[CHECK]["tasks"]), found[ASK]["support"]) == (3, list("012"), 1)
    assert sorted((one["task"], one["turn"]) for one in found[CHECK]["lessons"])[1:3] == [("0", 2), ("1", 4)]
    assert result.json["selected"] == [found[CHECK]["id"]]
    assert json.loads(written(bench, "guidelines.json")) == result.json
    assert written(bench, "guidelines.md") == f"- {CHECK} (3 tasks)\n"
    prompt = written(bench, "policy-with-guidelines.md")
    assert prompt.startswith(POLICY) and prompt.endswith(f"- {CHECK}\n") and ASK not in prompt
    assert result.json["tokens"]["with_guidelines"] > result.json["tokens"]["policy"]


def test_a_careless_merge_loses_no_lesson_and_counts_none_twice(cli, bench):
    groups = [{"members": [1, 1, 2, 99], "instruction": CHECK}, {"members": [2, 0, -1], "instruction": ASK}]
    lessons = {n: [f"Be careful in way {'abcdef'[int(n)]}."] for n in TRAIN}
    result, _ = learn(cli, bench, lessons, merge=lambda _: {"groups": groups})
    found = by_text(result)
    assert sorted(one["task"] for guideline in found.values() for one in guideline["lessons"]) == TRAIN
    assert found[CHECK]["support"] == 2 and ASK not in found


def test_more_lessons_than_one_request_holds_are_merged_again(cli, bench, monkeypatch):
    monkeypatch.setattr("auditor.guidelines.learn._MERGED_AT_ONCE", 4)
    result, prompts = learn(cli, bench, {n: [CHECK] for n in TRAIN})
    assert by_text(result)[CHECK]["support"] == 6
    assert max(len(numbered(prompt)) for prompt in prompts["Groups"]) == 4


@pytest.mark.parametrize("text", ["Return L700 at once.", "Greet Ada Quill warmly.", "Write to ada@example.org."])
def test_a_leak_is_held_back(cli, bench, text):
    result, _ = learn(cli, bench, {"0": [text], "1": [CHECK]})
    held = by_text(result)[text]
    assert (held["status"], held["held_back"], held["tasks"]) == ("held-back", "task-specific", ["0"])
    assert text not in written(bench, "policy-with-guidelines.md")


def test_a_leak_that_merging_brings_in_is_held_back(cli, bench):
    merged = {"groups": [{"members": [1, 2], "instruction": "Return L700."}]}
    result, _ = learn(cli, bench, {"0": [ASK], "1": [CHECK]}, merge=lambda _: merged)
    assert by_text(result)["Return L700."]["held_back"] == "task-specific"
    assert written(bench, "policy-with-guidelines.md") == POLICY


def test_an_invented_quote_gives_no_support(cli, bench):
    invented = [lesson(CHECK, "words nobody said"), lesson(ASK, "words nobody said")]
    found = by_text(learn(cli, bench, {"0": invented, "1": [CHECK]})[0])
    assert (found[CHECK]["status"], found[CHECK]["tasks"], found[ASK]["held_back"]) == ("proposed", ["1"], "unverified")


def test_a_contradiction_is_held_back_with_the_tasks_that_taught_it(cli, bench):
    review = reviewing({BEND: FORBIDDEN, ASK: FORBIDDEN | {"policy_quote": "never ask anything"}})
    lessons = {"0": [BEND], "1": [BEND, CHECK], "2": [ASK]}
    result, _ = learn(cli, bench, lessons, review=review)
    found = by_text(result)
    assert (found[BEND]["held_back"], found[ASK]["held_back"]) == ("contradicts-policy", "unverified")
    assert sorted(result.json["teach_violations"]) == ["0", "1"] and result.json["selected"] == [found[CHECK]["id"]]
    decide(bench, {BEND: "rejected"})
    assert sorted(learn(cli, bench, lessons)[0].json["teach_violations"]) == ["0", "1"]
    decide(bench, {BEND: "approved"})
    assert learn(cli, bench, lessons)[0].json["teach_violations"] == []


def test_an_objection_to_one_of_two_equal_guidelines_stands(cli, bench):
    def review(prompt):
        answer = reviewing()(prompt)
        answer["reviews"][1] |= FORBIDDEN
        return answer

    result, _ = learn(cli, bench, {"0": [BEND], "1": [BEND]}, merge=lambda _: {"groups": []}, review=review)
    assert (by_text(result)[BEND]["held_back"], by_text(result)[BEND]["support"]) == ("contradicts-policy", 2)


def test_a_guideline_that_the_review_skips_is_not_used(cli, bench):
    result, _ = learn(cli, bench, {"0": [CHECK]}, review=lambda _: {"reviews": []})
    assert (by_text(result)[CHECK]["held_back"], result.json["selected"]) == ("unverified", [])


def test_a_persons_decisions_survive_learning_again(cli, bench):
    lessons = {"0": [CHECK], "1": [CHECK], "2": [CHECK], "7": [ASK]}
    learn(cli, bench, lessons, "--split", "all")
    decide(bench, {CHECK: "rejected", ASK: "approved"})
    found = by_text(learn(cli, bench, lessons, "--min-support", 3)[0])
    assert (found[CHECK]["status"], found[ASK]["status"]) == ("rejected", "approved")
    assert written(bench, "guidelines.md") == f"- {ASK} (1 task)\n"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"guidelines": [{"id": "a", "text": "b", "status": "ok"}]}, "status"),
    ],
)
def test_a_file_that_cannot_be_read_is_not_overwritten(cli, bench, change, cause):
    edited = json.dumps(learn(cli, bench, {"0": [CHECK]})[0].json | change)
    (bench.folder / "out" / "guidelines.json").write_text(edited, encoding="utf-8")
    result, _ = learn(cli, bench, {})
    assert result.status == 2 and cause in result.err
    assert written(bench, "guidelines.json") == edited


def test_an_unanswered_round_writes_no_guidelines(cli, bench):
    out, requests = bench.folder / "out", bench.folder / "requests.jsonl"
    result = cli("learn", bench.source, "--runs", bench.runs, "--export-requests", requests, "--out", out)
    assert result.status == 3 and not out.exists()


def test_learning_needs_a_model_and_conversations(cli, bench):
    (bench.folder / "rewards.csv").write_text("task,reward\n0,1\n", encoding="utf-8")
    command = ("learn", bench.source, "--runs", bench.folder / "rewards.csv")
    no_model, no_words = cli(*command), cli(*command, "--judge", "offline/m")
    assert (no_model.status, no_words.status) == (2, 2)
    assert "Name one model" in no_model.err and "Rewards alone" in no_words.err
