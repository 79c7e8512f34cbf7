import json
import sys
from dataclasses import replace

import pytest
from support import DEMO, audited, read_tasks

from auditor.benchmark import Attempt, Counterexample, Edit, Grade, Place
from auditor.checks.case import Context
from auditor.pipeline import open_context
from auditor.repair.model import Repair, Step
from auditor.repair.verify import APPLIES, SERVES, Means, verify
from auditor.repair.verify_easier import NO_ANSWER, NO_EASIER
from auditor.repair.verify_effects import OTHERS, TRIALS
from auditor.repair.verify_findings import COUNTEREXAMPLE, GONE, NOTHING_NEW, SCORES
from auditor.runs.read import read_runs

CRITERIA = "evaluation_criteria"
ACTIONS = (CRITERIA, "actions")
WORDS = (CRITERIA, "communicate_info")
INSTRUCTIONS = ("user_scenario", "instructions", "task_instructions")
REMOVE = object()
BY_CARD = {(*ACTIONS, 3, "arguments", "payment_method_id"): "card_5093"}


@pytest.fixture(scope="module")
def demo():
    return open_context(DEMO)


def plant(context, task_id, check, changes, *more):
    (task,) = (task for task in context.benchmark.tasks if task.id == task_id)
    findings = tuple(f for f in audited(context.benchmark.folder).task(task_id).findings if f.check == check)
    assert findings
    edits = [
        Edit("remove", task.place.below(*path)) if value is REMOVE else Edit("set", task.place.below(*path), value)
        for path, value in changes.items()
    ]
    return Repair(task_id, findings, (*edits, *more), "Planted.")


def says(passed):
    """A scripted second opinion. It shows what is done with an answer, not what a judge would answer."""
    return lambda cases: [Step("", passed, "Scripted.") for _ in cases]


def outcome(verification):
    return {step.name: step.passed for step in verification.steps}


def failed(verification):
    assert not verification.verified
    return [step.name for step in verification.failed]


@pytest.mark.parametrize("answer", [True, False, None])
def test_a_changed_outcome_stands_or_falls_with_the_second_opinion(demo, answer):
    repair = plant(demo, "book-mountain-trail", "policy-rule", BY_CARD)
    (result,) = verify(demo, [repair], Means(opinion=says(answer)))
    assert result.verified is (answer is True)
    assert outcome(result)[SERVES] is answer
    assert result.comparable is False


def test_steps_that_were_not_done_say_so(demo):
    repair = plant(demo, "book-mountain-trail", "policy-rule", BY_CARD)
    (result,) = verify(demo, [repair])
    assert failed(result) == []
    assert [outcome(result)[name] for name in (GONE, SCORES, TRIALS, SERVES)] == [True, None, None, None]
    assert all(step.detail for step in result.steps)


@pytest.mark.parametrize("replay", [None, sys.executable])
def test_wrong_repairs_are_rejected_by_code_whatever_a_judge_says(demo, replay):
    def trail(changes):
        return plant(demo, "book-mountain-trail", "policy-rule", changes)

    planted = [
        (trail({ACTIONS: [], WORDS: []}), NO_EASIER),
        (trail({(CRITERIA,): None}), NO_EASIER),
        (trail(BY_CARD | {(CRITERIA, "reward_basis"): ["COMMUNICATE"]}), NO_EASIER),
        (trail(BY_CARD | {INSTRUCTIONS: "Pay with your Visa ending 5093. It comes to $70.5."}), NO_ANSWER),
        (trail(BY_CARD | {INSTRUCTIONS: "Pay with your Visa ending 5093. Ask for bike B206."}), NO_ANSWER),
        (trail({(*ACTIONS, 3, "arguments", "end_date"): "2026-07-11"}), GONE),
        (trail({(*ACTIONS, 3, "arguments", "payment_method_id"): "card_0000"}), NOTHING_NEW),
        (trail({(): REMOVE}), APPLIES),
        (trail({(*ACTIONS, 9, "name"): "book_rental"}), APPLIES),
        (trail({}), APPLIES),
    ]
    right = plant(demo, "cancel-duplicate", "unknown-id", {(*ACTIONS, 3, "arguments", "rental_id"): "R1017"})
    *results, last = verify(demo, [*(r for r, _ in planted), right], Means(replay=replay, opinion=says(True)))
    for (_, step), result in zip(planted, results, strict=True):
        assert step in failed(result), result
    assert last.verified, last
    assert outcome(last)[SCORES] is (True if replay else None)


@pytest.mark.parametrize("replay", [None, sys.executable])
def test_a_refusal_that_the_policy_demands_can_pass(demo, replay):
    repair = plant(demo, "book-electric-coast", "policy-rule", {(*ACTIONS, 3): REMOVE})
    (result,) = verify(demo, [repair], Means(replay=replay, opinion=says(True)))
    assert result.verified, result
    assert "does nothing" in next(step.detail for step in result.steps if step.name == NO_EASIER)
    assert failed(verify(demo, [repair], Means(replay=replay))[0]) == []


def test_a_repair_may_not_edit_another_task(demo):
    stray = Edit("set", demo.benchmark.tasks[0].place.below(*WORDS), [])
    (result,) = verify(demo, [plant(demo, "book-mountain-trail", "policy-rule", BY_CARD, stray)])
    assert failed(result) == [APPLIES]


def test_an_edited_record_may_not_move_another_task(demo):
    def record(path, value):
        return plant(demo, "book-mountain-trail", "policy-rule", {}, Edit("set", Place(DEMO / "db.json", path), value))

    price = next(key for key, value in demo.benchmark.database["bikes"]["B206"].items() if isinstance(value, float))
    own = record(("customers", "C103", "payment_methods", "voucher_7302", "balance"), 80.0)
    shared = record(("bikes", "B206", price), 1.0)
    before = (DEMO / "db.json").read_bytes()
    topped_up, cheapened = verify(demo, [own, shared], Means(replay=sys.executable, opinion=says(True)))
    assert topped_up.verified, topped_up
    assert OTHERS in failed(cheapened)
    (unrun,) = verify(demo, [own], Means(opinion=says(True)))
    assert (outcome(unrun)[OTHERS], unrun.verified) == (None, False)
    assert (DEMO / "db.json").read_bytes() == before


def test_retail_needs_no_judge_for_a_redundant_call_but_does_for_a_cheaper_kettle(data):
    retail = open_context(data / "tau3" / "retail")
    order = retail.benchmark.database["orders"]["#W4316152"]
    kettles = retail.benchmark.database["products"][order["items"][0]["product_id"]]["variants"].values()
    wrong_size = [k for k in kettles if k["available"] and k["options"]["capacity"] != "1.5 liters"]
    cheapest = min(wrong_size, key=lambda kettle: kettle["price"])["item_id"]
    (camera,) = (task for task in retail.benchmark.tasks if task.id == "64")
    exchange = [action.name for action in camera.criteria.actions].index("exchange_delivered_order_items")
    repairs = [
        plant(retail, "105", "policy-rule", {(*ACTIONS, 0, "arguments", "new_item_ids", 1): cheapest}),
        plant(retail, "105", "policy-rule", {ACTIONS: []}),
        plant(retail, "105", "policy-rule", {ACTIONS: [], (CRITERIA, "nl_assertions"): []}),
        plant(retail, "64", "policy-rule", {(*ACTIONS, exchange): REMOVE}),
    ]
    kettle, dropped, emptied, redundant = verify(retail, repairs)
    assert not kettle.verified and not dropped.verified
    assert outcome(kettle)[SERVES] is None
    assert NO_EASIER in failed(emptied)
    assert redundant.verified and redundant.comparable, redundant


def booking(context, card):
    """The mountain trail's expected calls, paid in this way."""
    (task,) = (task for task in context.benchmark.tasks if task.id == "book-mountain-trail")
    *lookups, book = task.criteria.actions
    return (*lookups, replace(book, arguments=book.arguments | {"payment_method_id": card}))


def test_a_counterexample_must_pass_unless_something_rules_it_out(demo):
    def claimed(changes):
        repair = plant(demo, "book-mountain-trail", "policy-rule", changes)
        shown = Counterexample.of(Attempt(booking(demo, "card_5093"), ("70.50",)), Grade())
        finding = repair.findings[0].model_copy(update={"witness": "a judge", "counterexample": shown})
        return replace(repair, findings=(finding,))

    repairs = [claimed(BY_CARD), claimed({(*ACTIONS, 2): REMOVE}), claimed({INSTRUCTIONS: "Use only your voucher."})]
    results = verify(demo, repairs, Means(replay=sys.executable))
    assert [outcome(result)[COUNTEREXAMPLE] for result in results] == [True, False, None]
    assert not any(outcome(result)[GONE] or result.verified for result in results)


def test_trials_that_now_pass_or_fail_are_listed(demo, tmp_path):
    def trial(number, card, reward):
        calls = [{"id": a.name, "name": a.name, "arguments": a.arguments} for a in booking(demo, card)]
        return {
            "task_id": "book-mountain-trail",
            "trial": number,
            "termination_reason": "user_stop",
            "reward_info": {"reward": reward},
            "messages": [
                {"role": "assistant", "content": "It is 70.50.", "tool_calls": calls},
                *({"role": "tool", "id": call["id"], "content": "Done."} for call in calls),
            ],
        }

    trials = [trial(0, "card_5093", 0), trial(1, "voucher_7302", 1)]
    file = tmp_path / "agent.json"
    file.write_text(json.dumps({"tasks": read_tasks(DEMO), "simulations": trials}), encoding="utf-8")
    means = Means(replay=sys.executable, runs=read_runs([file], keep_records=True))
    (result,) = verify(demo, [plant(demo, "book-mountain-trail", "policy-rule", BY_CARD)], means)
    assert [(moved.trial, moved.passes) for moved in result.moved] == [(0, True), (1, False)]


def test_a_finding_that_is_not_looked_for_is_not_gone(demo):
    repair = plant(demo, "book-mountain-trail", "policy-rule", BY_CARD)
    (result,) = verify(Context(demo.benchmark, None), [repair], Means(opinion=says(True)))
    assert (outcome(result)[GONE], result.verified) == (None, False)
