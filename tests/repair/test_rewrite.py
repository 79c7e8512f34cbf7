"""Scripted answers show what is done with a model's repair, not how well a model repairs."""

import json
from functools import partial

import pytest
from support import DEMO

from auditor.benchmark import Attempt, Finding, Grade
from auditor.benchmark.finding import Counterexample
from auditor.llm.request import Failure
from auditor.pipeline import examine, open_context, select_cases
from auditor.repair.rewrite import Broken, propose
from auditor.repair.rewrite_dossier import task_blocks
from auditor.repair.rewrite_opinion import SERVES, second_opinions
from auditor.repair.verify import Means, verify
from auditor.repair.verify_copy import repaired

TASK = "book-mountain-trail"
BOOKING = {"customer_id": "C103", "bike_id": "B206", "start_date": "2026-07-10", "end_date": "2026-07-12"}


class Scripted:
    def __init__(self, answer):
        self.answer, self.requests = answer, []

    def ask(self, requests):
        self.requests += requests
        return [self.answer if isinstance(self.answer, Failure) else r.parse(json.dumps(self.answer)) for r in requests]


def rewrite(**edits):
    return {"summary": "Pay by card.", "mends": [1], "texts": [], "calls": [], "sentences": [], "records": []} | edits


def answer(*repairs):
    return {"purpose": "A fallback.", "right_end_state": "Booked.", "decision": "My reasons.", "repairs": repairs}


def call(kind, label, tool="book_rental", **arguments):
    return {"kind": kind, "label": label, "tool": tool, "by_user": False, "arguments": json.dumps(arguments)}


def text(old, new, part="task_instructions"):
    return {"part": part, "old": old, "new": new}


def opinion(**changes):
    return {"wishes": "All met.", "serves_request": True, "fault": "", "giveaways": [], "ruled_out": []} | changes


BY_CARD = call("change", "action 4", **BOOKING, payment_method_id="card_5093")


@pytest.fixture(scope="module")
def broken():
    result = examine(select_cases(open_context(DEMO), [TASK]))
    return Broken(result.cases[0], tuple(f for f in result.report.tasks[0].findings if f.severity == "error"))


def proposed(broken, *repairs):
    return propose([broken], Scripted(answer(*repairs)), "offline/model")[0]


def after(broken, **edits):
    (repair,) = proposed(broken, rewrite(**edits)).repairs
    benchmark = repaired(broken.case.context.benchmark, repair.edits, None)
    return next(task for task in benchmark.tasks if task.id == TASK), benchmark


def second_step(broken, given, **edits):
    client = Scripted(given)
    means = Means(opinion=partial(second_opinions, client=client, model="offline/model"))
    (result,) = verify(broken.case.context, proposed(broken, rewrite(**edits)).repairs, means)
    return next(step for step in result.steps if step.name == SERVES), client.requests


def test_the_request_holds_the_finding_and_the_notes_but_no_id_or_path(broken):
    client = Scripted(answer())
    propose([broken], client, "offline/model")
    (request,) = client.requests
    for needed in (broken.findings[0].message, "A booking paid with a voucher.", "card_5093", '"bike_id": "B206"'):
        assert needed in request.prompt
    assert "<tool_arguments>" in request.prefix
    assert TASK not in request.prompt + request.prefix
    assert str(DEMO) not in request.prompt + request.prefix


def test_a_changed_call_edits_only_the_value_that_differs(broken):
    (repair,) = proposed(broken, rewrite(calls=[BY_CARD])).repairs
    assert [(edit.place.path[-1], edit.value) for edit in repair.edits] == [("payment_method_id", "card_5093")]
    assert (repair.findings, repair.alternative) == (broken.findings, False)


def test_labels_mean_the_task_as_it_was_shown(broken):
    calls = [call("remove", "action 1"), call("add", "action 3", "get_rental", rental_id="R1007"), BY_CARD]
    sentences = [{"kind": "say", "number": 1, "text": "71"}, {"kind": "statement", "number": 0, "text": "It asks."}]
    criteria = after(broken, calls=calls, sentences=sentences)[0].criteria
    assert [a.name for a in criteria.actions] == ["get_customer", "get_rental", "list_bikes_and_extras", "book_rental"]
    assert criteria.actions[-1].arguments["payment_method_id"] == "card_5093"
    assert (criteria.must_say, criteria.statements) == (("71",), ("It asks.",))


def test_passages_are_replaced_removed_and_added(broken):
    texts = [text("Ask  for the\ntotal.", ""), text("no extras", "no helmet"), text("", "Sé breve.")]
    told = after(broken, texts=texts)[0].scenario.parts["task_instructions"]
    assert told.endswith("use your Visa ending 5093. You need no helmet. Sé breve.")


def test_a_record_is_edited_in_the_database(broken):
    record = {"path": ["customers", "C103", "rental_ids", "1"], "value": '"R1021"'}
    assert after(broken, records=[record])[1].database["customers"]["C103"]["rental_ids"] == ["R1007", "R1021"]


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({}, "changes nothing"),
        ({"texts": [text("Pay in cash.", "x")]}, "occurs 0 times"),
        ({"texts": [text("your", "my")]}, "occurs 2 times"),
        ({"texts": [text("", "x", part="id")]}, "no part of the scenario"),
        ({"calls": [call("remove", "action 9")]}, "no 'action 9'"),
        ({"calls": [BY_CARD, call("remove", "action 4")]}, "action 4 twice"),
        ({"calls": [BY_CARD | {"arguments": "{oops"}]}, "not JSON"),
        ({"calls": [BY_CARD | {"arguments": "[]"}]}, "not a JSON object"),
        ({"sentences": [{"kind": "say", "number": 3, "text": "x"}]}, "no 'say 3'"),
        ({"records": [{"path": ["customers", "C999"], "value": "1"}]}, "no value at"),
    ],
)
def test_an_edit_that_cannot_be_made_goes_back_with_its_cause(broken, edits, cause):
    proposal = proposed(broken, rewrite(**edits))
    assert proposal.is_unusable
    client = Scripted(answer())
    propose([proposal.again()], client, "offline/model")
    assert cause in client.requests[0].prompt.partition("<rejected>")[2]


def test_several_repairs_are_alternatives_and_none_has_a_reason(broken):
    both = proposed(broken, rewrite(calls=[BY_CARD]), rewrite(calls=[call("remove", "action 4")]))
    assert [repair.alternative for repair in both.repairs] == [True, True]
    none = proposed(broken)
    assert (none.repairs, none.is_unusable, none.failure) == ((), False, None)
    assert "My reasons." in none.why_none


def test_the_second_opinion_sees_the_repaired_task_and_nothing_of_the_repair(broken):
    step, (request,) = second_step(broken, opinion(), calls=[BY_CARD])
    assert step.passed
    assert "payment_method_id=card_5093" in request.prompt
    for hidden in ("My reasons.", "Pay by card.", "Planted", broken.findings[0].message, TASK):
        assert hidden not in request.prompt


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        (opinion(serves_request=False, fault="The size is wrong."), False),
        (opinion(giveaways=["The voucher will be refused"]), False),
        (opinion(giveaways=["use your Visa ending 5093"]), True),
        (opinion(giveaways=["words that are not there"]), True),
        (Failure("not answered yet", pending=True), None),
    ],
)
def test_only_a_fault_or_a_new_giveaway_rejects(broken, given, passed):
    edits = {"calls": [BY_CARD], "texts": [text("", "The voucher will be refused.")]}
    assert second_step(broken, given, **edits)[0].passed is passed


@pytest.mark.parametrize(("ruled_out", "passed"), [([True], True), ([False], False), ([], None)])
def test_a_judges_counterexample_must_be_ruled_out(broken, ruled_out, passed):
    claim = Finding(
        check="model-missing-fallback",
        severity="warning",
        effect="fails-correct",
        message="The user may give up.",
        advice="Say that they do not.",
        witness="offline/model",
        counterexample=Counterexample.of(Attempt(), Grade({"DB": False})),
    )
    both = Broken(broken.case, (claim, *broken.findings))
    edits = {"calls": [BY_CARD], "texts": [text("", "Do not give up.")]}
    step, (request,) = second_step(both, opinion(ruled_out=ruled_out), **edits)
    assert "<other_attempts>\n1. no call" in request.prompt
    assert step.passed is passed


def test_a_booking_is_shown_every_flight_that_could_serve_it(data):
    (case,) = select_cases(open_context("tau2/airline"), ["20"])
    booking, shown = case.task.criteria.actions[0].arguments, task_blocks(case)["more_records"]
    for number, flight in case.context.benchmark.database["flights"].items():
        if flight["origin"] == booking["origin"] or flight["destination"] == booking["destination"]:
            assert booking["flights"][0]["date"] in shown.partition(f"flights.{number}: ")[2].partition("\n")[0]


def test_a_rejected_repair_is_tried_again_through_request_files(cli, tmp_path):
    requests, answers = tmp_path / "requests.jsonl", tmp_path / "answers.jsonl"
    (tmp_path / "verdicts.json").write_text(json.dumps({"recordings": []}))
    answers.touch()
    wrong = call("change", "action 4", **BOOKING, payment_method_id="card_4417")
    options = ["--verdicts", tmp_path / "verdicts.json", "--export-requests", requests, "--answers", answers]
    asked = []
    for given in (answer(rewrite(calls=[wrong])), answer(rewrite(calls=[BY_CARD])), opinion()):
        assert cli("fix", "demo", "--task", TASK, *options).status == 3
        (row,) = map(json.loads, requests.read_text().splitlines())
        asked.append(row["body"]["messages"][-1]["content"])
        with answers.open("a") as file:
            print(json.dumps({"custom_id": row["custom_id"], "answer": given}), file=file)
    result = cli("fix", "demo", "--task", TASK, *options, "--format", "json")
    assert ["<rejected>" in prompt for prompt in asked] == [False, True, False]
    assert result.status == 0
    assert [(repair["verified"], repair["edits"][0]["value"]) for repair in result.json["repairs"]] == [
        (True, "card_5093")
    ]
