from fake_vendor import REFUSAL, claim, content, judgement
from llm.shop import by_good

PANEL = ("openai/a", "--judge", "anthropic/b", "--judge", "openai/c")


def on_kettle(**answers):
    def answer(call):
        return answers[call.model] if "kettle" in call.prompt and call.schema == "Judgement" else content(call)

    return answer


def test_a_panel_gives_each_score_the_median_and_the_tasks_that_split_it(judge, server):
    server.answer = on_kettle(a=judgement(fit=2, deciding_items=[1, 2]), b=judgement(fit=9), c=judgement(fit=10))
    result = judge(*PANEL)
    task, panel = by_good(result)["kettle"], result.json["panel"]
    assert [task["by_judge"][name]["fit"] for name in panel["judges"]] == [2, 9, 10]
    assert (task["scores"]["fit"], len(task["items"]), result.json["metrics"]["fit"]) == (9, 1, 9.667)
    assert panel["agreement"] == {"fit": 0.667, "policy": 1, "clarity": 1, "flagged": 1}
    assert panel["split"] == ["task-kettle"]


def test_a_defect_that_two_judges_find_is_listed_once(judge, server):
    found = {name: judgement(claim("the kettle", action=1, problem=f"As {name} puts it.")) for name in "ab"}
    server.answer = on_kettle(**found, c=judgement())
    result = judge(*PANEL)
    [finding] = by_good(result)["kettle"]["findings"]
    assert {finding["witness"], *finding["confirmed_by"]} == {"openai/a", "anthropic/b"}
    assert result.json["panel"]["agreement"]["flagged"] == 0.667


def test_findings_that_all_judges_fail_to_back_do_not_add_up_to_a_flag(judge, server):
    server.answer = on_kettle(**dict.fromkeys("abc", judgement(claim("never said"), fit=1)))
    assert not by_good(judge(*PANEL))["kettle"]["flagged"]


def test_a_judge_that_fails_is_left_out_of_the_median_and_reported(judge, server):
    server.answer = on_kettle(a=judgement(fit=8), b=REFUSAL, c=judgement(fit=10))
    result = judge(*PANEL)
    assert (result.status, by_good(result)["kettle"]["scores"]["fit"]) == (3, 9)
    assert result.json["incomplete"] == ["anthropic/b, 1 task: the model refused to answer"]


def test_one_judge_named_twice_is_no_panel(judge, server):
    assert (judge("openai/a", "--judge", "openai/a").json["panel"], len(server.calls)) == (None, 4)
