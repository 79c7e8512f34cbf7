import json

import pytest
from regrade.picnic import packing, played, wanting

ASKING = "I will pack B100 with jam and a bun. Do you confirm?"


@pytest.mark.parametrize(
    ("says", "answer", "cause"),
    [
        (ASKING, "Yes, thank you!", "user"),
        (ASKING, "Please go ahead.", "user"),
        ("Pondré mermelada en B100. ¿Lo confirma?", "Sí, gracias.", "user"),
        ("我将为 B100 装果酱，请确认。", "好的，谢谢。", "user"),
        (ASKING, "Thanks, bye.", None),
        (ASKING, "", None),
        (ASKING, "No, do not go ahead.", None),
        (ASKING, "Okay, but I won't do it today.", None),
        ("B100 is packed. Is that all?", "Yes, thanks.", None),
        ("I will cancel B109. Do you confirm?", "Yes.", None),
    ],
)
def test_a_hang_up_is_a_yes_to_what_was_still_to_do(picnic, says, answer, cause):
    trial = picnic.one(wanting(0), played(0, 0, says=says, answer=f"{answer} ###STOP###"), replay=False)
    assert (trial["cause"], trial["void"]) == (cause, bool(cause))


@pytest.mark.parametrize("replay", [True, False])
def test_a_hang_up_excuses_no_earlier_mistake(picnic, replay):
    ending = {"says": ASKING, "answer": "Yes. ###STOP###"}
    spoiled = picnic.one(wanting(0), played(0, 0, **ending), replay)
    assert (spoiled["evidence"]["turn"], spoiled["corrected"]) == (3, None)
    assert picnic.one(wanting(0), played(0, 0, packing(5), **ending), replay)["cause"] is None


@pytest.mark.parametrize("foods", [["jam", "bun"], ["jam", "bun", "pie"]])
def test_a_list_in_another_order_deserves_a_pass(picnic, foods):
    trial = picnic.one(wanting(0, packing(0, *foods)), played(0, 0, packing(0, *reversed(foods))))
    assert (trial["reward"], trial["cause"], trial["corrected"]) == (0, "grader", 1)
    assert trial["evidence"]["place"] == "baskets.B100.foods"


@pytest.mark.parametrize(
    ("task", "made"),
    [
        (wanting(0, packing(0, stops=["park", "pier"])), [packing(0, stops=["pier", "park"])]),
        (wanting(0), [packing(0, "bun", "pie")]),
        (wanting(0), [packing(0, "bun", "jam"), packing(1)]),
        (wanting(0, communicate_info=["42"]), [packing(0, "bun", "jam")]),
    ],
    ids=["a sequence", "other entries", "another write too", "words missing too"],
)
def test_more_than_an_idle_order_is_a_fair_failure(picnic, task, made):
    trial = picnic.one(task, played(0, 0, *made))
    assert (trial["cause"], trial["corrected"]) == (None, 0)


@pytest.mark.parametrize(("recorded", "calls"), [(0, [packing(0)]), (1, [])])
def test_a_reward_that_does_not_follow_is_the_graders(picnic, recorded, calls):
    trial = picnic.one(wanting(0), played(0, recorded, *calls))
    assert (trial["cause"], trial["evidence"]["kind"], trial["corrected"]) == ("grader", "misgraded", 1 - recorded)


def test_the_grader_is_not_blamed_when_the_calls_now_go_otherwise(picnic):
    trial = picnic.one(wanting(0), played(0, 0, packing(0), result=json.dumps({"foods": ["ham", "bun"]})))
    assert (trial["reward"], trial["cause"]) == (1, None)
