from pathlib import Path

import pytest

from auditor.guidelines.gain import measure_gain
from auditor.guidelines.model import Guideline
from auditor.report.gain_study import with_gain
from auditor.report.study import Study
from auditor.runs.model import Run, Trial


def run(rewards):
    """One word for each task, one digit for each graded trial; `-` is a task with none."""
    trials = [
        Trial(str(task), number, float(reward), turns=5)
        for task, word in enumerate(rewards.split())
        for number, reward in enumerate(word.strip("-"))
    ]
    return Run("run", Path(), tuple(trials))


def compared(before, after):
    gain = measure_gain({"none": run(before), "full": run(after)}, list(map(str, range(len(before.split())))))
    study = with_gain(Study("", "", {}, [], []), gain, {"none": [], "full": [Guideline(id="g", text="Ask.")]}, [])
    return gain, {change.measure: change for change in gain.changes}, " ".join(study.conclusions)


@pytest.mark.parametrize(
    ("before", "after", "claim"),
    [
        ("0", "1", "shows no gain"),
        ("0 0 0", "1 1 1", "shows no gain"),
        ("0 0 0 0 1 1 1 1", "1 1 1 1 1 1 1 1", "Too few tasks changed"),
        ("0 0 0 0 0 0 0 1", "1 1 1 1 1 1 1 1", "raises"),
        ("1 1 1 1 1 1 1 1", "0 0 0 0 0 0 0 1", "lowers"),
    ],
)
def test_a_change_is_claimed_only_where_enough_tasks_show_it(before, after, claim):
    _, changes, said = compared(before, after)
    assert claim in said
    assert changes["reward"].shown is (claim in ("raises", "lowers"))


def test_equal_changes_get_no_interval_of_zero_width():
    assert compared("0 0 0", "1 1 1")[1]["reward"].interval is None


def test_a_lost_trial_is_no_failure_and_its_task_leaves_every_condition():
    gain, changes, _ = compared("11 00 10 00", "1 - 11 00")
    assert (gain.left_out, gain.still_failing) == (["1"], ["3"])
    assert [c.mean_reward for c in gain.conditions] == pytest.approx([1 / 2, 2 / 3])
    assert changes["reward"].difference == pytest.approx(1 / 6, abs=1e-6)
    assert (changes["Pass^2"].tasks, changes["Pass^2"].difference) == (2, 0.5)
    assert "cost" not in changes


def test_nothing_is_concluded_with_no_shared_task():
    gain, changes, said = compared("1 -", "- 1")
    assert (changes, gain.left_out) == ({}, ["0", "1"])
    assert "still fail" not in said
