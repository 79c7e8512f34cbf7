from regrade.picnic import packing, played, wanting


def rewards(trials):
    return {trial["task"]: trial["reward"] for trial in trials}


def test_a_mended_outcome_moves_old_trials_and_blames_nobody(picnic):
    picnic.run([wanting(0), wanting(1)], [played(0, 0, packing(0, "pie")), played(1, 1, packing(1))])
    mended = [wanting(0, packing(0, "pie")), wanting(1, packing(1, "pie"))]
    report = picnic.regrade(mended)
    assert rewards(report["trials"]) == {"0": 1, "1": 0}
    assert [trial["cause"] for trial in report["trials"]] == [None, None]
    assert (report["runs"][0]["now_pass"], report["runs"][0]["now_fail"]) == (["0"], ["1"])
    assert "1 newly pass and 1 newly fail" in picnic.command(mended).out


def test_a_renumbered_task_keeps_its_trials_and_another_start_loses_them(picnic):
    picnic.run([wanting(0), wanting(1)], [played(0, 1, packing(0)), played(1, 1, packing(1))])
    start = {"initialization_data": {"agent_data": {"baskets": {"B101": {"foods": ["pie"]}}}}}
    report = picnic.regrade([wanting(0) | {"id": "new"}, wanting(1) | {"initial_state": start}])
    assert rewards(report["trials"]) == {"new": 1}
    assert "left out 1 trial" in report["conclusions"][-1]


def test_a_trial_on_other_wording_is_graded_apart_and_counts_only_when_asked(picnic):
    picnic.run([wanting(0), wanting(1)], [played(0, 1, packing(0)), played(1, 0, packing(1, "pie"))])
    tasks = [wanting(0), wanting(1, packing(1, "pie")) | {"user_scenario": {"instructions": "Ask for pie."}}]
    report = picnic.regrade(tasks)
    assert (rewards(report["reworded"]), report["shared_tasks"]) == ({"1": 1}, ["0"])
    counted = picnic.regrade(tasks, "--count-reworded")
    assert [trial["reworded"] for trial in counted["trials"]] == [False, True]
    assert (counted["runs"][0]["recorded"], counted["runs"][0]["corrected"]) == (0.5, 1)


def test_a_run_of_another_benchmark_with_the_same_ids_is_refused(picnic):
    picnic.run([wanting(0) | {"user_scenario": {"instructions": "Book a flight."}}], [played(0, 1)])
    result = picnic.command([wanting(0)])
    assert result.status == 2
    assert "--count-reworded" in result.err


def test_without_tools_a_reward_is_unknown_unless_the_words_fail_it(picnic):
    picnic.run([wanting(n) for n in range(3)], [played(n, 1, packing(n)) for n in range(3)])
    tasks = [wanting(0), wanting(1, communicate_info=["42"]), wanting(2, packing(2, "pie"))]
    report = picnic.regrade(tasks, replay=False)
    assert rewards(report["trials"]) == {"0": None, "1": 0, "2": None}
    assert [trial["corrected"] for trial in report["trials"]] == [1, 0, None]
    assert "give --replay" in report["trials"][0]["reason"]
    # Keeping the task that is known to fail, and not the one that may pass, would lower the score.
    assert report["ungraded_tasks"] == ["1", "2"]
    assert any("--replay" in line for line in report["conclusions"])


def test_a_recorded_verdict_serves_only_the_same_statement(picnic):
    def stating(n, statement):
        return wanting(n, nl_assertions=[statement], reward_basis=["DB", "NL_ASSERTION"])

    def judged(n, met):
        verdicts = [{"nl_assertion": "It is polite.", "met": met}]
        return played(n, met, packing(n), reward_info={"reward": int(met), "nl_assertions": verdicts})

    old = [stating(n, "It is polite.") for n in range(3)]
    picnic.run(old, [judged(0, True), judged(1, False), judged(2, True)])
    assert rewards(picnic.regrade([*old[:2], stating(2, "It is brief.")])["trials"]) == {"0": 1, "1": 0, "2": None}


def test_a_missing_conversation_is_no_failure_unless_it_was_cut_short(picnic):
    assert picnic.one(wanting(0), played(0, 1, messages=None))["reward"] is None
    assert picnic.one(wanting(0), played(0, 0, messages=None, termination_reason="agent_error"))["reward"] == 0


def test_a_public_run_on_the_mended_airline_tasks(cli, data, tau):
    run = data / "runs/airline/claude-opus-4-6.json"
    report = cli("regrade", "tau3/airline", "--runs", run, "--replay", tau, "--format", "json").json
    assert (set(report["runs"][0]["now_pass"]), report["runs"][0]["now_fail"]) == ({"9", "33", "35", "37"}, ["38"])
    assert not any(trial["cause"] for trial in report["trials"])


def test_without_tools_the_few_settled_failures_do_not_stand_for_the_run(picnic):
    tasks = [wanting(0), wanting(1), wanting(2, communicate_info=["42"])]
    hung_up = played(2, 0, says="Shall I pack B102?", answer="Yes. ###STOP###")
    picnic.run(tasks, [played(0, 1, packing(0)), played(1, 1, packing(1)), hung_up])
    [run] = picnic.regrade(tasks, replay=False)["runs"]
    assert (run["examined"], run["unfair_share"]) == (1, None)
    assert picnic.command(tasks, replay=False).out.startswith("1 of 3 trials")


def test_tasks_are_listed_in_order_whenever_their_trials_ended(picnic):
    tasks = [wanting(0) | {"id": "10"}, wanting(9)]
    picnic.run(tasks, [played(10, 0, packing(0)), played(9, 0, packing(9))])
    assert "9, 10" in picnic.command(tasks).out
