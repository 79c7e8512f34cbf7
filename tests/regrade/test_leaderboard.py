import pytest
from regrade.picnic import packing, played, wanting

from auditor.stats import holm

TASKS = [wanting(n) for n in range(10)]


def passing(first, tasks=10):
    return [played(n, 1, packing(n)) if n < first else played(n, 0) for n in range(tasks)]


def test_a_void_trial_is_neither_a_pass_nor_a_failure(picnic):
    hung_up = played(3, 0, says="Shall I pack B103?", answer="Yes. ###STOP###")
    picnic.run(TASKS, [*passing(2, tasks=3), hung_up])
    [run] = picnic.regrade(TASKS)["runs"]
    assert (run["recorded"], run["corrected"], run["corrected_bounds"]) == (0.5, 0.6667, [0.5, 0.75])
    assert (run["unfair"], run["examined"], run["read"], run["unfair_share"]) == (1, 4, 0, 0.25)


def test_scores_are_on_the_tasks_that_all_runs_share(picnic):
    picnic.run(TASKS, passing(4), "long")
    picnic.run(TASKS, passing(3, tasks=4), "short")
    runs = picnic.regrade(TASKS)["runs"]
    assert [(run["name"], run["corrected"], run["corrected_rank"]) for run in runs] == [
        ("long", 1, 1),
        ("short", 0.75, 2),
    ]


def test_a_difference_must_survive_the_number_of_comparisons(picnic):
    for name, passes in {"best": 10, "middle": 4, "worst": 0}.items():
        picnic.run(TASKS, passing(passes), name)
    pairs = {(pair["ahead"], pair["behind"]): pair for pair in picnic.regrade(TASKS)["comparisons"]}
    assert [names for names, pair in pairs.items() if pair["supported"]] == [("best", "worst")]
    assert pairs["best", "middle"]["p_value"] == pytest.approx(2 / 2**6, abs=1e-4)


def test_holm_never_ranks_a_larger_p_value_below_a_smaller():
    assert holm([0.04, 0.01, 0.03, 0.6]) == [0.09, 0.04, 0.09, 0.6]
