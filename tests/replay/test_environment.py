"""Live environments on a τ domain."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from replay.boathouse import DB, checkout
from support import call, task

from auditor.benchmark import Action
from auditor.benchmark.environment import Lost
from auditor.replay.session import Session
from auditor.sources import load

LOOK, CANCEL = Action("get_hire", {"hire_id": "H101"}), Action("cancel_hire", {"hire_id": "H101"})
PATIENCE = 3


@pytest.fixture(scope="module")
def benchmark(tau, tmp_path_factory):
    afloat = {"initialization_data": {"agent_data": {"hires": {"H101": {"status": "afloat"}}}}}
    plain = task("Cancel H101.", call("cancel_hire", hire_id="H101"))
    tasks = [plain, plain | {"id": "afloat", "initial_state": afloat}]
    return load(checkout(tmp_path_factory.mktemp("checkout"), tau, tasks))


@pytest.fixture(scope="module")
def toolbox(tau, benchmark):
    with Session(tau, benchmark, PATIENCE) as session:
        yield session


@pytest.fixture
def fresh(toolbox, benchmark):
    return lambda number=0: toolbox.open(benchmark.tasks[number])


def hire_in(environment):
    return json.loads(environment.call(LOOK).text)


def test_the_state_holds_between_calls_and_ends_with_the_environment(fresh):
    is_cancelled = Action("assert_status", {"hire_id": "H101", "status": "cancelled"})
    with fresh() as environment:
        assert environment.check([is_cancelled])[0].truth is False
        change = (("hires", "H101", "status"), "booked", "cancelled")
        assert environment.call(CANCEL).changes == (change,)
        assert environment.call(CANCEL).raised
        assert environment.state().changes == (change,)
        assert environment.check([is_cancelled])[0].truth is True
    with fresh() as environment:
        assert hire_in(environment) == DB["hires"]["H101"]


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (LOOK, json.dumps(DB["hires"]["H101"])),
        (Action("issue_receipt", {"hire_id": "H101"}), "R-H101"),
        (Action("get_rebate", {"hire_id": "H101"}), '{"percent": "0"}'),  # τ turns a dict's numbers into strings
        (Action("cancel_hire", {"hire_id": "H102"}), "Error: The hire has begun"),
        (Action("assert_status"), "Error: Tool 'assert_status' not found."),
        (Action("open_locker"), "Error: Tool 'open_locker' not found."),
        (Action("open_locker", requestor="user"), "It is open"),
    ],
)
def test_a_reply_is_worded_as_tau_words_it(fresh, action, text):
    with fresh() as environment:
        assert environment.call(action).text == text


def test_schemas_and_marks(toolbox):
    lookup = toolbox.tools["get_hire"]
    assert lookup.description == "Look a hire up."
    assert lookup.schema["properties"]["hire_id"]["description"] == "The number on the ticket."
    assert toolbox.tools["rig_boat"].schema["required"] == ["hire_id"]
    assert [toolbox.tools[name].writes for name in ("get_hire", "cancel_hire", "drift")] == [False, True, False]
    assert not {"assert_status", "open_locker"} & toolbox.tools.keys()
    assert {name: tool.writes for name, tool in toolbox.user_tools.items()} == {"open_locker": True}


def test_open_environments_do_not_share_state(fresh):
    with fresh() as one, fresh() as two, fresh(1) as afloat:
        assert hire_in(two)["status"] == "booked"
        one.run([CANCEL, Action("open_locker", requestor="user")])
        assert [hire_in(each)["status"] for each in (one, two, afloat)] == ["cancelled", "booked", "afloat"]
        assert [len(each.state().changes) for each in (one, two, afloat)] == [2, 0, 0]


def test_threads_each_have_their_own(fresh):
    amounts = [1.5, 2.5, 3.5, 4.5]
    all_written = Barrier(len(amounts), timeout=60)

    def refunded(amount):
        with fresh() as environment:
            environment.call(Action("refund_hire", {"hire_id": "H101", "amount": amount}))
            all_written.wait()
            return hire_in(environment)["details"]["refunded"]

    with ThreadPoolExecutor(len(amounts)) as pool:
        assert list(pool.map(refunded, amounts)) == amounts


@pytest.mark.parametrize("tool", ["sink", "drift"])
def test_a_crash_or_a_hang_costs_only_its_own_environment(fresh, tool):
    with fresh() as bystander, fresh() as victim:
        bystander.call(CANCEL)
        with pytest.raises(Lost):
            victim.call(Action(tool))
        assert hire_in(bystander)["status"] == "cancelled"
        assert len(bystander.state().changes) == 1
