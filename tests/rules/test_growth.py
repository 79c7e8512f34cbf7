"""A rule's cost follows neither the size of a table nor the number of calls before it."""

from hypothesis import given
from hypothesis import strategies as st

from auditor.benchmark import Action
from auditor.benchmark.values import dig, replaced
from auditor.evidence.text import Text
from auditor.rules.evaluate import evaluate
from auditor.rules.pack import Pack
from auditor.rules.select import Rulebook
from auditor.rules.state import State
from auditor.sources.policy import split_policy

QUOTE = "The library makes few loans."


class Watched(dict):
    """A table that refuses to be gone through."""

    def __iter__(self):
        raise AssertionError("the whole table was read")

    keys = items = values = __or__ = __repr__ = __iter__


def lend(require, database, calls):
    rule = {"id": "r", "tools": ["lend"], "quote": QUOTE, "require": require, "message": "No."}
    changes = [{"at": "loans.L{size(get('loans'))}", "to": "{'open': true}"}]
    tools = {"lend": {"writes": True, "changes": changes}}
    book = Rulebook(Pack(name="p", tools=tools, rules=[rule | {"passes": {}, "fails": {}}]), split_policy(QUOTE))
    return evaluate(book, database, [Action("lend")] * calls, Text(""), None)


def test_a_table_is_counted_without_being_read():
    steps = lend("get('loans').size() - size(initial('loans')) < 2", {"loans": Watched(L0={"open": False})}, 3)
    assert [step.rulings[0].verdict for step in steps] == ["kept", "kept", "broken"]
    assert [step.changes[0][0] for step in steps] == [("loans", "L1"), ("loans", "L2"), ("loans", "L3")]


def test_a_missing_table_has_no_size():
    [ruling] = lend("size(get('loans')) == 0", {}, 1)[0].rulings
    assert (ruling.verdict, ruling.message) == ("undecided", "a value is null, or of a type that does not fit")


def test_a_lookup_compares_no_more_keys_after_more_calls():
    compared = []

    class Key(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            compared.append(other)
            return str.__eq__(self, other)

    state = State({}).after([(("loans", Key(f"L{n}")), n) for n in range(500)])
    compared.clear()
    assert state.get("loans", "L7") == 7
    assert len(compared) < 5


PATHS = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple)


@given(st.lists(st.tuples(PATHS, st.sampled_from([1, None, {}, {"a": {"b": 2}}]))), PATHS)
def test_a_state_is_the_database_with_each_change_made_in_turn(changes, path):
    expected = database = {"a": {"a": 0, "b": {"c": 1}}, "b": 5}
    for place, value in changes:
        expected = replaced(expected, place, value)
    state = State(database).after(changes)
    assert (state.get(), state.get(*path)) == (expected, dig(expected, path))
    if isinstance(table := dig(expected, path), dict):
        assert state.size(*path) == len(table)
