import json

import pytest
from regrade.picnic import packing, played, wanting
from support import call

FLYING = [call(name) for name in ("find_flight", "book_flight", "add_bags")]


@pytest.mark.parametrize("replay", [True, False])
def test_a_run_with_no_tasks_is_refused_if_its_tools_are_another_benchmarks(picnic, replay):
    picnic.run([], [played(0, 1, *FLYING)])
    result = picnic.command([wanting(0)], replay=replay)
    assert result.status == 2
    assert "another benchmark" in result.err
    assert "book_flight" in result.err


def test_counting_reworded_trials_does_not_let_another_benchmark_in(picnic):
    picnic.run([wanting(0) | {"user_scenario": {"instructions": "Book a flight."}}], [played(0, 1, *FLYING)])
    assert picnic.command([wanting(0)], "--count-reworded").status == 2


def test_an_agent_that_invents_tools_is_still_of_this_benchmark(picnic):
    picnic.run([], [played(0, 0, *FLYING, result="Error: no such tool")])
    assert picnic.regrade([wanting(0)])["trials"][0]["reward"] == 0


def test_a_match_by_id_alone_is_said(picnic):
    picnic.run([], [played(0, 1, packing(0))])
    assert "by task id alone" in picnic.regrade([wanting(0)])["conclusions"][-1]


def test_a_table_of_rewards_is_not_passed_off_as_graded_again(picnic):
    picnic.run([wanting(0)], [played(0, 1, packing(0))])
    table = picnic.folder / "runs" / "other.csv"
    table.write_text("task_id,reward\n0,1\n", encoding="utf-8")
    assert [run["name"] for run in picnic.regrade([wanting(0)])["runs"]] == ["agent"]
    named = picnic.cli("regrade", picnic.folder / "picnic", "--runs", table)
    assert named.status == 2
    assert "no conversation" in named.err


def test_results_written_among_the_runs_do_not_stop_the_next_regrade(picnic):
    picnic.run([wanting(0)], [played(0, 1, packing(0))])
    first = picnic.regrade([wanting(0)], "--out", picnic.folder / "runs" / "regraded", replay=False)
    assert picnic.regrade([wanting(0)], replay=False) == first


def test_a_run_of_the_first_tau_bench_is_refused_for_its_format(picnic):
    picnic.run([], [])
    trials = [{"task_id": 0, "reward": 1, "traj": [{"role": "user", "content": "Hello."}]}]
    (picnic.folder / "runs" / "agent.json").write_text(json.dumps(trials), encoding="utf-8")
    assert "first τ-bench's format" in picnic.command([wanting(0)], replay=False).err
