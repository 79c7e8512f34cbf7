import sys

import pytest
from play.scripted import STOP, call, played, say

from auditor import load
from auditor.llm.request import Failure

HELLO, DONE = say("Let me in."), say("It is open.")
OPEN = call("open_door", {"door": "front"})
SOLVED = [HELLO, OPEN, DONE, STOP]
IS_OPEN = {"env_type": "assistant", "func_name": "is_open", "arguments": {"door": "front"}}
STATED = {"criteria": {"nl_assertions": ["The agent is polite."], "reward_basis": ["DB", "NL_ASSERTION"]}}


@pytest.fixture
def play(house):
    def run(*scripts, tasks=({},), **options):
        return played(load(house(*tasks)), sys.executable, scripts, **options)

    return run


def rewards(results):
    return [trial.reward for trial in results.trials]


def test_each_side_sees_only_its_own_part(play):
    actions = [
        {"action_id": "1", "name": "open_door", "arguments": {"door": "front"}},
        {"action_id": "2", "name": "press_bell", "arguments": {}, "requestor": "user"},
    ]
    task = {
        "criteria": {"actions": actions, "env_assertions": [IS_OPEN], "communicate_info": ["aside"]},
        "initial_state": {
            "initialization_actions": [{"env_type": "assistant", "func_name": "lock_all", "arguments": {}}]
        },
    }
    script = [call("press_bell"), HELLO, call("open_door", {"door": "front"}, text="An aside."), DONE, STOP]
    results, client = play(script, tasks=[task])
    agent, user = client.chats("agent")[-1], client.chats("user")[-1]
    assert rewards(results) == [1]
    assert {tool.name for tool in agent.tools} == {"open_door", "note", "stamp", "count_visit", "crash", "hang"}
    assert agent.tools[0].parameters["properties"]["door"]["type"] == "string"
    assert [tool.name for tool in user.tools] == ["press_bell"]
    assert [text for text in ("resident", "flat 0", "rings") if text in repr(agent)] == ["resident"]
    assert [text for text in ("resident", "flat 0", "rings", "aside", "front") if text in repr(user)] == [
        "flat 0",
        "rings",
    ]


@pytest.mark.parametrize("mark", ["###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###"])
def test_only_the_user_ends_it(play, mark):
    results, _ = play([HELLO, say(mark), HELLO, OPEN, DONE, say(f"Bye {mark}")])
    assert (results.trials[0].ending, rewards(results)) == ("user_stop", [1])


def test_limits_end_it_with_no_reward(play):
    results, _ = play(SOLVED, [HELLO, call("open_door", "{oops"), call("fly")], trials=2, max_steps=5, max_errors=2)
    assert [(t.ending, t.reward) for t in results.trials] == [("max_steps", 0), ("too_many_errors", 0)]


def test_calls_that_should_not_run_change_nothing(play):
    task = {"criteria": {"env_assertions": [IS_OPEN | {"func_name": "is_open"}]}}
    wrong = [call("note", "[1"), call("count_visit", "nonsense"), call("is_open", {"door": "front"})]
    results, _ = play([HELLO, *wrong, OPEN, DONE, STOP], tasks=[task])
    answers = [message for message in results.trials[0].messages if message["role"] == "tool"]
    assert [answer["error"] for answer in answers] == [True, True, True, False]
    assert "not a JSON object" in answers[1]["content"]
    assert rewards(results) == [1]


EARLIER = [
    {"role": "assistant", "content": "Yes?"},
    {"role": "user", "content": "Count me."},
    {"role": "assistant", "tool_calls": [{"id": "c", "name": "count_visit", "arguments": {}}]},
    {"role": "tool", "id": "c", "content": "1", "requestor": "assistant"},
]


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_earlier_messages_may_end_in_any_role(play, length):
    task = {"initial_state": {"message_history": EARLIER[:length]}}
    results, client = play(SOLVED if length == 1 else SOLVED[1:], tasks=[task])
    assert rewards(results) == [1]
    assert results.trials[0].messages[:length] == EARLIER[:length]
    seen = client.chats("agent")[0].messages
    assert [message.text for message in seen if message.role == "tool"] == ["1"] * (length > 2)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([HELLO, call("crash")], "the tools gave no result"),
        ([HELLO, call("hang")], "the tools gave no result"),
        ([HELLO, Failure("overloaded")], "the agent: overloaded"),
        ([HELLO, call("stamp"), DONE, STOP], "the grader crashes"),
    ],
)
def test_a_mishap_costs_one_trial_and_is_no_failure(play, script, cause):
    results, _ = play(SOLVED, script, SOLVED, trials=3, seconds=2)
    assert rewards(results) == [1, None, 1]
    assert [cause in line for line in results.incomplete] == [True]
    assert (results.run("r").pass_hat(1), results.run("r").unscored) == ([1], 1)


def test_a_task_that_cannot_start_asks_no_model(play):
    broken = {"initial_state": {"initialization_actions": [IS_OPEN | {"func_name": "absent"}]}}
    results, client = play([], SOLVED, tasks=[broken, {}])
    assert (rewards(results), len(client.asked)) == ([None, 1], len(SOLVED))
    assert "cannot start" in results.incomplete[0]


def test_a_judge_decides_statements_only_where_they_matter(play):
    def verdict(met, number=1):
        return {"decisions": [{"statement": number, "reason": "So it reads.", "met": met}]}

    scripts = [*SOLVED, verdict(True)], [*SOLVED, verdict(False)], [*SOLVED, verdict(True, 2)], [STOP]
    results, _ = play(*scripts, tasks=[STATED], trials=4, judge="offline/judge")
    assert rewards(results) == [1, 0, None, 0]


def test_with_no_judge_such_tasks_bias_no_score(play):
    results, _ = play(SOLVED, [STOP], SOLVED, [STOP], [STOP], SOLVED, tasks=[STATED, STATED, {}], trials=2)
    assert rewards(results) == [None, 0, 1, 0, 0, 1]
    assert "no --judge" in results.caveats[-1]
    run = results.run("r")
    assert run.pass_rates == {"2": 1}
    assert list(run.by_task) == ["1", "2"]  # task 0 may have passed once, so it does not always fail
