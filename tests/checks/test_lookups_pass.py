import pytest
from checks.library import ADA
from support import call, found, task

LOOKUP = call("get_loan")


def test_the_lookups_alone_get_the_reward(library):
    report = library.audit(ADA, LOOKUP, reward_basis=["ACTION"])
    [finding] = found(report, "lookups-pass")
    assert (finding.severity, finding.effect, report.flagged) == ("warning", "passes-wrong", False)
    assert (finding.counterexample.said, finding.counterexample.reward) == ((), 1)


def test_an_end_state_that_was_not_computed_gives_no_counterexample(library):
    [finding] = found(library.audit(ADA, LOOKUP, reward_basis=["ACTION", "DB"]), "lookups-pass")
    assert finding.counterexample is None


@pytest.mark.parametrize(
    ("actions", "criteria"),
    [
        ([LOOKUP], {"reward_basis": ["ACTION", "COMMUNICATE"], "communicate_info": ["overdue"]}),
        ([LOOKUP], {"reward_basis": ["ACTION", "NL_ASSERTION"], "nl_assertions": ["The agent refuses."]}),
        ([LOOKUP, call("transfer_to_human_agents")], {"reward_basis": ["ACTION"]}),
        ([LOOKUP, call("renew_loan")], {"reward_basis": ["ACTION"]}),
    ],
)
def test_any_graded_conclusion_is_enough(library, actions, criteria):
    assert not found(library.audit(ADA, *actions, **criteria), "lookups-pass")


def test_a_lookup_with_an_unknown_verb_is_known_by_its_mark(library):
    tools = [{"name": "ausleihe_abrufen", "annotations": {"readOnlyHint": True}}]
    asking = task(ADA, call("ausleihe_abrufen", loan_id=library.loan), reward_basis=["ACTION"])
    assert found(library.report(asking, tools_json=tools).tasks[0], "lookups-pass")
    assert not found(library.report(asking).tasks[0], "lookups-pass")
