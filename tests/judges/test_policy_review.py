"""The policy itself, read once for the set."""

import json

import pytest
from fake_vendor import REFUSAL, review
from support import call, task, write_benchmark

from auditor import audit
from auditor.benchmark import Policy, PolicyItem
from auditor.judges.policy_parts import PART_LENGTH, document_parts
from auditor.judges.verdict import POLICY_CONTRADICTION, Verdict

ASKED = "Review the policy"
PENDING, REFUND = ("policy", 1, "only while it is pending"), ("policy", 2, "goes to the card that paid")


def contradiction(first, second, kind="items"):
    sides = [dict(zip(("source", "number", "quote"), side, strict=True)) for side in (first, second)]
    return review({"kind": kind, "first": sides[0], "second": sides[1], "problem": "They differ.", "fix": "Choose."})


def found(result):
    return [finding for finding in result.json["findings"] if finding["check"] == POLICY_CONTRADICTION]


def test_a_contradiction_is_a_warning_on_the_set_that_is_saved_and_lapses(cli, judge, server, folder, tmp_path):
    server.script(contradiction(PENDING, REFUND), on=ASKED)
    live = judge("openai", "--out", tmp_path / "out")
    [finding] = found(live)
    items = [item["id"] for item in live.json["policy"]["items"]]
    assert (finding["severity"], [cited["at"] for cited in finding["evidence"]]) == ("warning", items[:2])
    assert live.json["summary"]["flagged"] == 0

    replay = ("run", folder, "--verdicts", tmp_path / "out" / "verdicts.json", "--format", "json")
    assert cli(*replay).json == live.json
    tools = tmp_path / "tools.json"
    tools.write_text(json.dumps([{"name": "cancel_order", "description": "Cancels.", "parameters": {}}]))
    lapsed = cli(*replay, "--tools", tools)
    assert (lapsed.status, found(lapsed)) == (3, []) and "no review" in lapsed.json["incomplete"][0]


@pytest.mark.parametrize(
    "second", [("policy", 2, "goes to any card"), ("tools", 0, REFUND[2]), ("documents", 2, REFUND[2]), PENDING]
)
def test_a_quote_that_is_not_there_or_is_given_twice_makes_a_note(judge, server, second):
    server.script(contradiction(PENDING, second), on=ASKED)
    assert [(finding["severity"], finding["verified"]) for finding in found(judge("openai"))] == [("note", False)]


def test_a_tool_is_quoted_from_its_own_description(judge, server, tmp_path):
    tools = tmp_path / "tools.json"
    tools.write_text(json.dumps([{"name": "cancel_order", "description": "Refunds in cash.", "parameters": {}}]))
    server.script(contradiction(REFUND, ("tools", 0, "Refunds in cash"), "tools"), on=ASKED)
    [finding] = found(judge("openai", "--tools", tools))
    assert (finding["severity"], finding["evidence"][1]["at"]) == ("warning", "cancel_order")


def test_no_answer_makes_the_audit_and_its_replay_incomplete(cli, judge, server, folder, tmp_path):
    server.script(REFUSAL, on=ASKED)
    live = judge("openai", "--out", tmp_path / "out")
    assert live.status == 3 and "the policy" in live.json["incomplete"][0]
    assert cli("run", folder, "--verdicts", tmp_path / "out" / "verdicts.json").status == 3


@pytest.mark.parametrize(
    ("command", "times"),
    [
        ("run . --judge openai/second", 1),
        ("check .", 1),
        ("diff . .", 1),
        ("run . --task task-rug", 0),
        (f"run . --ignore {POLICY_CONTRADICTION}", 0),
        ("show . task-rug", 0),
        ("perturb . --kind swap", 0),
    ],
)
def test_it_is_asked_once_and_only_of_a_whole_set(cli, server, folder, command, times):
    words = [folder if word == "." else word for word in command.split()]
    cli(*words, "--judge", "openai/first", "--base-url", server.url)
    assert server.calls and len(server.asked(ASKED)) == times


def test_a_judge_of_ones_own_leaves_a_note_that_the_policy_was_not_read(folder):
    class Own:
        name, version = "own/judge", "1"

        def __call__(self, cases, findings):
            return [Verdict({"fit": 10})] * len(cases)

    report = audit(folder, judges=[Own()])
    assert [f.severity for f in report.findings if f.check == POLICY_CONTRADICTION] == ["note"]
    assert not report.incomplete


def test_a_title_can_contradict_its_body_and_a_dry_run_counts_the_documents(cli, server, tmp_path):
    folder = write_benchmark(tmp_path / "base", [task("Buy tea.", call("buy"))], {})
    (folder / "documents").mkdir()
    document = {"id": "tea_1", "title": "Tea costs 3 euros", "content": "A cup of tea is 4 euros."}
    (folder / "documents" / "tea_1.json").write_text(json.dumps(document))
    run = ("run", folder, "--judge", "openai/gpt-4o", "--base-url", server.url, "--format", "json")
    planned = cli(*run, "--dry-run").json["calls"]
    server.script(contradiction(("documents", 1, "costs 3 euros"), ("documents", 1, "is 4 euros"), "title"), on="<doc")
    [finding] = found(cli(*run))
    assert (finding["severity"], finding["subject"], planned) == ("warning", "tea_1", len(server.calls))


def test_a_knowledge_base_goes_in_bounded_parts_with_each_series_together():
    documents = [PolicyItem(f"{topic}_{n}", "word " * 1000, f"Title {n}") for n in range(5) for topic in "abc"]
    documents.append(PolicyItem("long", "word " * PART_LENGTH, "Long"))
    parts = document_parts(Policy(items=tuple(documents), by_document=True))
    assert all(sum(len(str(passage)) for passage in part) <= PART_LENGTH for part in parts)
    for document in documents:
        assert "".join(p.text for part in parts for p in part if p.document is document) == document.text
    for topic in "abc":
        assert sum(any(p.document.id.startswith(topic) for p in part) for part in parts) == 1
