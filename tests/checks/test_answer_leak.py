from checks.library import ADA
from support import found, task


def leaks(library, data):
    state = {"initialization_data": {"agent_data": data}}
    return found(library.report(task(ADA, library.returning()) | {"initial_state": state}).tasks[0], "answer-leak")


def fees(owner, *ids):
    return {"fees": {name: {"fee_id": name, "member_id": owner, "amount": 2} for name in ids}}


def test_an_id_that_marks_the_wrong_record(library):
    (finding,) = leaks(library, fees(library.ada, "fee_1", "fee_2_err", "fee_3"))
    assert (finding.severity, finding.effect) == ("warning", "passes-wrong")
    assert "fee_2_err" in finding.message and "fee_1" not in finding.message


def test_a_prefix_of_all_ids_and_another_customers_ids_say_nothing(library):
    assert leaks(library, fees(library.ada, "ERR-1", "ERR-2")) == []
    assert leaks(library, fees(library.bo, "fee_1", "fee_2_err", "fee_3")) == []
