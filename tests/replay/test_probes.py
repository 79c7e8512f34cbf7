import pytest
from replay.shop import CANCEL, env_call, heard, job, replayed
from support import call, found

ORDER = [("order-sensitive", "warning")]
STORE = "def update_order(db, **values): db['orders']['A1'].update(values)\n"
PAIR = "def update_order(db, **lists): db['pairs'] = sorted(map(str, zip(*lists.values())))\n"
SORT = "def update_order(db, items): db['orders']['A1']['items'] = sorted(items)\n"
ITEMS = call("update_order", items=["pen", "ink"])


@pytest.mark.parametrize(
    ("tools", "arguments", "expected"),
    [
        (STORE, {"items": ["pen", "ink"]}, ORDER),
        (STORE, {"items": ["pen", "ink", "pen"]}, ORDER),
        (STORE, {"flights": [{"n": 1}, {"n": 2}], "payments": [{"n": 1}, {"n": 2}]}, ORDER),
        (STORE, {"items": ["pen", "pen"]}, []),
        (SORT, {"items": ["pen", "ink"]}, []),
        (PAIR, {"old": ["pen", "ink"], "new": ["nib", "pad"]}, []),
        (PAIR, {"people": [{"name": "Al"}, {"name": "Bo"}], "seats": ["1A", "1B"]}, []),
        (STORE, {"flights": ["F1", "F2"]}, []),
        (STORE, {"visits": [{"date": "2024-05-01"}, {"date": "2024-05-02"}]}, []),
        (STORE, {"stops": ["Rome", "Pisa"], "nights": [1, 2]}, []),
    ],
)
def test_a_set_is_reordered_with_its_partners_and_a_sequence_is_not(tmp_path, tools, arguments, expected):
    assert heard(replayed(tmp_path, job(call("update_order", **arguments)), tools=tools)) == expected


def test_the_evidence_shows_where_the_end_states_differ(tmp_path):
    (finding,) = found(replayed(tmp_path, job(ITEMS), tools=STORE).task("t"), "order-sensitive")
    assert (finding.evidence[0].at, finding.evidence[0].text) == (
        "reordered",
        "orders.A1.items[0] is ink; expected: pen",
    )
    assert (finding.counterexample.calls[0]["arguments"], finding.counterexample.reward) == (
        {"items": ["ink", "pen"]},
        0,
    )


def test_only_a_graded_state_that_the_expected_actions_reach_is_probed(tmp_path):
    never = [env_call("assert_status", order_id="A1", status="lost")]
    report = replayed(
        tmp_path,
        job(ITEMS, reward_basis=["COMMUNICATE"], communicate_info=["done"]),
        job(ITEMS, id="failing", reward_basis=["ENV_ASSERTION"], env_assertions=never),
        tools=STORE,
    )
    assert (heard(report), heard(report, "failing")) == ([], [("replay-fails", "error")])


def test_a_write_that_no_assertion_sees_is_unneeded(tmp_path):
    actions, assertions = (
        (CANCEL, call("cancel_order", order_id="A2")),
        [env_call("assert_status", order_id="A1", status="cancelled")],
    )
    report = replayed(
        tmp_path,
        job(*actions, reward_basis=["ENV_ASSERTION"], env_assertions=assertions),
        job(*actions, id="action", reward_basis=["ENV_ASSERTION", "ACTION"], env_assertions=assertions),
    )
    (finding,) = found(report.task("t"), "unneeded-write")
    assert (finding.effect, finding.evidence[0].at, heard(report, "action")) == ("passes-wrong", "action 2", [])


@pytest.mark.parametrize(
    "actions",
    [
        [call("set_status", order_id="A2", status=status) for status in ("held", "open")],
        [call("cancel_order", order_id="A2"), call("set_status", order_id="A2", status="open")],
    ],
    ids=["same tool", "another tool"],
)
def test_a_change_that_is_taken_back_is_no_defect(tmp_path, actions):
    assert heard(replayed(tmp_path, job(*actions, CANCEL))) == []


def test_a_write_that_changes_nothing(tmp_path):
    touch = call("touch_order", order_id="A2")
    tasks = job(touch), job(touch, CANCEL, id="part"), job(touch, id="say", communicate_info=["done"])
    report = replayed(tmp_path, *tasks, tools="def touch_order(db, order_id): pass")
    assert heard(report) == [("inaction-passes", "warning")]
    assert heard(report, "part") == heard(report, "say") == [("no-effect", "warning")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("db['note'] = note", [("free-text-state", "warning")]),
        ("db['noted'] = True", []),
        ("db['note'] = {'the parcel came too late': 1}[note]", []),
    ],
    ids=["stored", "dropped", "fixed list"],
)
def test_free_text_matters_if_any_wording_is_stored(tmp_path, body, expected):
    task = job(call("add_note", note="the parcel came too late"))
    assert heard(replayed(tmp_path, task, tools=f"def add_note(db, note): {body}")) == expected


def test_a_random_id_is_not_blamed_on_the_order(tmp_path):
    tools = "import uuid\ndef update_order(db, items): db['receipt'] = uuid.uuid4().hex"
    report = replayed(tmp_path, job(ITEMS), tools=tools)
    assert heard(report) == [("unrepeatable-state", "error")]
    assert found(report.task("t"), "unrepeatable-state")[0].evidence[0].at == "receipt"


def test_state_in_the_module_lasts_for_one_trial(tmp_path):
    tools = """
        seen = []
        def get_session(db):
            seen.append("login")
        def update_order(db, items):
            db["log"] = [seen[0], len(seen), *sorted(items)]
    """
    report = replayed(tmp_path, *(job(call("get_session"), ITEMS, id=id) for id in "tu"), tools=tools)
    assert heard(report) == heard(report, "u") == []
    assert report.task("u").changes == ["log: [login, 1, ink, pen]"]


@pytest.mark.parametrize(
    ("body", "refuted", "reward"),
    [("db['gift'] = True", True, 1), ("db['gift'] = email", False, 0), ("db['gift'] = email.lower()", False, None)],
    ids=["not stored", "stored", "required"],
)
def test_a_value_from_nowhere_is_tried_without_it(tmp_path, body, refuted, reward):
    task = job(call("send_gift", email="lee@example.org"))
    report = replayed(tmp_path, task, tools=f"def send_gift(db, email=None): {body}")
    [finding] = found(report.task("t"), "ungrounded-value")
    assert (finding.refuted, finding.counterexample and finding.counterexample.reward) == (refuted, reward)
    assert report.task("t").flagged is not refuted
