"""A failing verdict names the measure that fails, with its figure and the bar."""

import pytest

from perturbations.agreement_verdict import shortfall_on_broken, shortfall_on_scores

STRONG, WEAK = {"kendall_tau": 0.6, "kendall_p": 0.001}, {"kendall_tau": 0.19, "kendall_p": 0.16}
FLAT = {"kendall_tau": None, "kendall_p": None}
FINDS = {"recall": 0.5, "cohen_kappa": 0.4}


@pytest.mark.parametrize(
    ("by_flag", "own", "words"),
    [
        (STRONG | {"recall": 0, "cohen_kappa": 0}, None, "flags none"),
        (STRONG | {"recall": 0.2, "cohen_kappa": -0.1}, None, "than of the fine ones (Cohen's κ -0.10)"),
        (WEAK | FINDS, STRONG, "risk is not shown to rank the broken tasks first (Kendall τ-b 0.19, p = 0.16; a pass"),
        (STRONG | FINDS, WEAK, "the model's own scores are not shown"),
        (STRONG | FINDS, FLAT, "do not vary"),
    ],
)
def test_the_failing_measure_is_named(by_flag, own, words):
    assert words in shortfall_on_broken(by_flag, own)


def test_several_metrics_share_the_level():
    narrow = {"kendall_tau": 0.4, "kendall_p": 0.04}
    assert shortfall_on_scores({"fit": narrow}) is None
    words = shortfall_on_scores({"fit": narrow, "policy": WEAK})
    assert "fit: Kendall τ-b 0.40, p = 0.04" in words and words.endswith("p < 0.025)")
