import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.benchmark import Finding, Weight
from auditor.report.risk import risk


def finding(weight, effect="fails-correct", check="a", witness="checks"):
    severity = "error" if weight == Weight.ERROR else "warning" if weight else "note"
    return Finding(check=check, severity=severity, effect=effect, message="", advice="", weight=weight, witness=witness)


def test_the_bands():
    assert risk([]) == risk([finding(0)]) == 0
    assert 0 < risk([finding(Weight.MINOR)]) < risk([finding(Weight.WEAK)]) < 0.5
    assert 0.5 <= risk([finding(Weight.FIRM)]) < 0.9 <= risk([finding(Weight.ERROR)]) <= 1


def test_two_weak_witnesses_flag_a_task_and_one_witness_cannot():
    assert risk([finding(Weight.WEAK), finding(Weight.WEAK, witness="runs")]) >= 0.5
    assert risk([finding(Weight.WEAK, check=str(number)) for number in range(50)]) < 0.5


FINDINGS = st.builds(
    finding,
    st.sampled_from([0, Weight.MINOR, Weight.WEAK, Weight.FIRM, Weight.ERROR]),
    st.sampled_from(["fails-correct", "passes-wrong", "none"]),
    st.sampled_from("abc"),
    st.sampled_from(["checks", "runs", "judge"]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(FINDINGS), FINDINGS)
def test_any_findings_stay_in_their_band_and_one_more_never_lowers_the_risk(findings, more):
    rank = risk(findings)
    assert (rank >= 0.9) == any(f.severity == "error" for f in findings)
    assert rank < 0.5 or any(f.severity == "error" or f.effect == "fails-correct" for f in findings)
    assert 0 <= rank <= risk([*findings, more]) <= 1


@settings(derandomize=True, deadline=None)
@given(st.lists(FINDINGS), st.floats(1, 10), st.floats(0, 1))
def test_scores_and_failures_never_move_a_task_to_another_band(findings, score, failure_rate):
    alone, ranked = risk(findings), risk(findings, {"fit": score}, failure_rate)
    assert (ranked >= 0.5, ranked >= 0.9) == (alone >= 0.5, alone >= 0.9)


@pytest.mark.parametrize("weight", [0, Weight.WEAK, Weight.FIRM, Weight.ERROR])
def test_scores_and_failures_order_the_tasks_of_every_band(weight):
    found = [finding(weight)]
    assert risk(found, {"fit": 10}, 0) < risk(found, {"fit": 10}, 0.5) < risk(found, {"fit": 10, "clarity": 6}, 0.5)


def test_a_task_that_agents_fail_ranks_above_one_that_a_wrong_agent_could_pass():
    lenient = [finding(Weight.WEAK, effect="passes-wrong")]
    assert risk([], failure_rate=0) < risk(lenient, failure_rate=0) < risk([], failure_rate=0.25)
