import pytest

from auditor.benchmark import Action
from auditor.evidence.text import Text
from auditor.rules import reads
from auditor.rules.evaluate import evaluate
from auditor.rules.expression import Scope, Undecided, cel
from auditor.rules.memo import Memo
from auditor.rules.pack import Pack
from auditor.rules.rewrite import SIZES
from auditor.rules.select import Rulebook
from auditor.rules.state import State
from auditor.sources.policy import split_policy

ROW = {"a": 1, "b": {"c": 2, "d": [3]}, "e": None}
VALUES = [ROW, [ROW, ROW | {"a": 5}], [ROW, {"z": 1}], [[ROW]], [], {}, {"k": ROW}, "text", None]
EXPRESSIONS = [
    "x.a",
    "x.b.c + x.b.d[0]",
    "has(x.e) && !has(x.z)",
    "x.a == 1 && size(x) == 3",
    "x.a == 1 && x.size() == 3",
    "x.a == 1 && 'b' in x",
    "x.a + x['b'].c",
    "x[0].a + x[1].b.c",
    "x[0][0].a",
    "x.map(r, 1)",
    "x.map(k, x[k])",
    "x.map(r, r.a > 1, r.b)",
    "x.filter(r, r.a > 1)",
    "x.filter(r, r.a > 1)[0].b",
    "x\n  .filter(r, r.a > 1)\n  .map(s, s.b.c)",
    "x.filter(r, r.a > 1).size()",
    "x.map(r, r.b).map(r, r.c)",
    "x.map(r, r.map(r, r.a))",
    "x.exists(r, ')' != '' && r.b.c == 2)",
    "x.exists(r, '\\')' != '' && r.b.c == 2)",
    "x.exists(r, // it's )\n r.b.c == 2)",
    "x.all(r, x.exists(s, s.a == r.b.c - 1))",
    "[x].map(y, y.a)",
    "x",
    "size(x)",
    "x.b.d + [x.a, 2]",
    "x.b.c + [1]",
    "x.b.d + [x.z]",
    "x.size() == 0",
]


@pytest.mark.parametrize("looked_up", [False, True])
@pytest.mark.parametrize("source", EXPRESSIONS)
def test_handing_over_less_never_changes_an_answer(source, looked_up):
    if looked_up:
        source = source.replace("exists", "EXISTS").replace("x", "get('k')").replace("EXISTS", "exists")
    for value in VALUES:

        def get(key, value=value):
            return value

        functions = {"get": (get, 0), SIZES["get"]: (State({"k": value}).size, 0)}
        scope = Scope({"x": value}, {}, functions, Memo())
        try:
            expected = cel.compile(source).execute(cel.Context(variables={"x": value}, functions={"get": get}))
        except Exception:
            with pytest.raises(Undecided):
                scope.value(source)
        else:
            found = scope.value(source)
            if isinstance(value, dict) and isinstance(expected, list):  # a table's keys come in no fixed order
                assert len(found) == len(expected) and all(entry in expected for entry in found)
            else:
                assert found == expected


def test_only_what_is_read_is_kept():
    parts = reads.of_variable("x.filter(r, r.a > 0).map(r, r.b.c)", "x")
    assert reads.narrowed([ROW], parts) == [{"a": 1, "b": {"c": 2}}]
    assert reads.narrowed(ROW, reads.of_result("get('t', lower(id)).a", "get")) == {"a": 1}


@pytest.mark.parametrize("require", ["args.n != 0", "!later.exists(c, c.args.n == 9)", "get('n') < 3"])
@pytest.mark.parametrize("position", range(4))
def test_reusing_known_steps_gives_what_a_new_walk_does(require, position):
    quote = "The count must stay small."
    rule = {"id": "r", "tools": ["add"], "quote": quote, "require": require, "message": "No.", "enforced": True}
    tools = {"add": {"writes": True, "changes": [{"at": "n", "to": "get('n') + args.n"}]}}
    book = Rulebook(Pack(name="p", tools=tools, rules=[rule | {"passes": {}, "fails": {}}]), split_policy(quote))
    database, actions = {"n": 0}, [Action("add", {"n": n}) for n in (1, 0, 2)]
    known = evaluate(book, database, actions, Text(""), None)
    actions[position : position + 1] = [Action("add", {"n": 9})]
    anew = evaluate(book, database, actions, Text(""), None)
    assert evaluate(book, database, actions, Text(""), None, known) == anew
    assert evaluate(book, database, actions, Text(""), None, known, position + 1) == anew[: position + 1]
