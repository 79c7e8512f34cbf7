import pytest

from auditor.benchmark import Action, Benchmark
from auditor.evidence.index import Index
from auditor.evidence.usage import Usage


def writes(name, **declared):
    return Usage(Benchmark("library", ()), Index({}), declared).writes(Action(name))


@pytest.mark.parametrize(
    "name", "cancel_hold renewLoan library_update_member check_out_book transfer_funds order_copy".split()
)
def test_writes_by_name(name):
    assert writes(name)


@pytest.mark.parametrize(
    "name", "get_order listLoans order_lookup check_status buscar_libro transfer_to_human_agents verify_member".split()
)
def test_lookups_by_name(name):
    assert not writes(name)


def test_an_unknown_verb_is_neither_a_write_nor_a_lookup():
    usage, action = Usage(Benchmark("library", ()), Index({}), {}), Action("ausleihe_abrufen")
    assert (usage.effect(action), usage.writes(action), usage.may_write(action)) == (None, False, True)


def test_a_rule_pack_overrules_the_name():
    assert writes("get_card", get_card=True) and not writes("send_list", send_list=False)
