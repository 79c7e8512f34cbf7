"""What code makes of a model's answer on a task that is graded against prose."""

import pytest
from fake_vendor import rebuttal
from mcp_sets import RESULT, atlas, live, trajectory

from auditor.judges.excerpts import GAP, excerpt, share

LONG = trajectory("Nothing of note here. " * 3000 + RESULT + " More of the same." * 3000)


def answer(kind="wrong-statement", statements=(1, 2), quote=("reference", "412 m long, stone"), whole=()):
    defect = {"kind": kind, "problem": "It is otherwise.", "quotes": [{"source": quote[0], "text": quote[1]}]}
    defect |= {"statements": statements, "needs_whole_results": whole, "same_as_fact": 0}
    reasons = dict.fromkeys(("match", "support", "lasting", "other_answer"), "So.")
    return reasons | {"fit": 5, "clarity": 8, "findings": [defect | {"frequency": "often", "fix": "Mend it."}]}


@pytest.fixture
def judged(cli, server):
    def run(file, *answers):
        server.script(*answers, on="Old Bridge")
        result = cli("run", file, "--judge", "openai/gpt-4o", "--base-url", server.url, "--format", "json")
        (task,) = result.json["tasks"]
        return task, task["findings"][0]

    return run


@pytest.mark.parametrize("stands", [True, False])
def test_a_finding_flags_only_if_it_stands_its_rebuttal(tmp_path, judged, server, stands):
    task, finding = judged(atlas(tmp_path), answer(), rebuttal(stands))
    assert (task["flagged"], finding["rebutted"], finding["check"]) == (stands, not stands, "model-wrong-statement")
    assert (task["scores"]["fit"], task["scores"]["policy"]) == (5, None)
    assert "fails: coverage is 0.5" in server.asked("Old Bridge")[1].prompt


def test_a_claim_that_a_passing_answer_can_miss_does_not_flag(tmp_path, judged):
    task, finding = judged(atlas(tmp_path), answer(statements=[1]))
    assert (task["flagged"], finding["severity"]) == (False, "warning")
    assert "still passes" in finding["evidence"][-1]["text"]


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        (answer(quote=("reference", "500 m long")), "does not say"),
        (answer(statements=[9]), "no statement 9"),
        (answer("unsupported-statement"), "did not see all of result 1"),
        (answer(whole=[1]), "did not see all of result 1"),
    ],
)
def test_what_was_not_shown_is_no_evidence(tmp_path, judged, server, given, fault):
    task, finding = judged(atlas(tmp_path, TRAJECTORY=LONG), given)
    assert (task["flagged"], finding["severity"], fault in finding["message"]) == (False, "note", True)
    (asked,) = server.asked("Old Bridge")
    assert all(text in asked.prompt for text in ("result 1 (CUT", RESULT))


def test_steps_are_judged_with_the_tools_by_server(tmp_path, judged, server):
    task, _ = judged(live(tmp_path), answer("unasked", [1], ("outcome", "Find it")), rebuttal(True))
    assert task["flagged"]
    assert "maps: find" in server.asked("Old Bridge")[0].prefix


def test_short_results_stay_whole_and_leave_their_room_to_the_long():
    assert (share([10, 20], 100), share([10, 500, 900], 110)) == (20, 50)
    cut = excerpt("a b " * 5000, 2000, ["c"])
    assert (len(cut) < 2300, GAP in cut) == (True, True)
