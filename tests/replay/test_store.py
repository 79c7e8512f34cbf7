"""The store against the slow way: a deep copy for each trial, and a comparison of everything."""

import copy
import json
import random
from contextlib import suppress

import pytest
from pydantic import BaseModel

from auditor.replay.worker.store import Store, Template, as_json, differences


def database():
    def table(size):
        return {f"k{n}": {"n": n, "tags": ["a"]} for n in range(size)}

    return {"small": table(3), "large": table(60), "other": table(45), "log": [], "count": 0}


def plain(value):
    return json.loads(as_json(value))


def bump(row):
    row["n"] += 1


def bump_some(rows):
    for row in rows:
        if row["n"] % 7 == 0:
            bump(row)


def roll_back(db):
    backup = copy.deepcopy(db)
    db.clear()
    db.update(backup)


# Each takes the database, a table's name and a key.
EDITS = [
    lambda db, t, k: bump(db[t][k]),
    lambda db, t, k: db[t].get(k)["tags"].append(k),
    lambda db, t, k: db[t].setdefault(k, {"n": 0, "tags": []})["tags"].clear(),
    lambda db, t, k: db[t].__setitem__(k, {"n": -1, "tags": []}),
    lambda db, t, k: db[t].__delitem__(k),
    lambda db, t, k: bump(db[t].pop(k)),
    lambda db, t, k: bump(db[t].popitem()[1]),
    lambda db, t, k: db[t].update({k: {"n": 5, "tags": []}}),
    lambda db, t, k: db[t].__ior__({k: {"n": 6, "tags": []}}),
    lambda db, t, k: db[t].clear(),
    lambda db, t, k: bump_some(db[t].values()),
    lambda db, t, k: bump_some(row for _, row in db[t].items()),
    lambda db, t, k: bump_some(db[t][key] for key in db[t]),
    lambda db, t, k: bump(dict(db[t])[k]),
    lambda db, t, k: bump({**db[t]}[k]),
    lambda db, t, k: bump((db[t] | {})[k]),
    lambda db, t, k: bump(db[t].copy()[k]),
    lambda db, t, k: bump(copy.copy(db[t])[k]),
    lambda db, t, k: db.__setitem__(t, {key: row for key, row in db[t].items() if key != k}),
    lambda db, t, k: db.__setitem__(k, 1),
    lambda db, t, k: db.pop("count"),
    lambda db, t, k: db["log"].append(k),
    lambda db, t, k: roll_back(db),
]
# After these, a row can change without being fetched from its table.
SHARING = [
    lambda db, t, k: db.__setitem__("current", db[t][k]),
    lambda db, t, k: bump(db["current"]),
    lambda db, t, k: db[t][k].__setitem__("tags", db["large"]["k1"]["tags"]),
    lambda db, t, k: db[t].__setitem__(k, db["other"]["k2"]),
]


def edit(chance, edits, *databases):
    change, table = chance.choice(edits), chance.choice(["small", "large", "large", "other"])
    key = chance.choice(["k0", "k1", "k2", "k50", "new"])
    for db in databases:
        with suppress(KeyError, TypeError):
            change(db, table, key)


def compared(old, new):
    return sorted(differences(old, new, ()), key=str)


@pytest.mark.parametrize("sharing", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_trials_see_what_deep_copies_would(seed, sharing):
    chance, template = random.Random(seed), Template(database())
    edits = EDITS + SHARING * 4 if sharing else EDITS
    for _ in range(25):
        store, twin = Store(template), database()
        for _ in range(chance.randrange(3)):
            edit(chance, edits, store.root, twin)
        snapshot, start = store.snapshot(), plain(twin)
        for _ in range(chance.randrange(10)):
            before = plain(twin)
            edit(chance, edits, store.root, twin)
            assert sorted(store.changes(thorough=sharing), key=str) == compared(before, plain(twin))
        assert sorted(store.since(snapshot), key=str) == compared(start, plain(twin))
        edit(chance, edits, store.root)  # as an assertion might, with nobody asking what changed
    assert repr(Store(template).root) == repr(database())


def test_a_row_that_a_tool_kept_is_in_the_end_state():
    store = Store(Template(database()))
    start, row = store.snapshot(), store.root["large"]["k1"]
    assert store.changes() == []
    bump(row)
    assert store.since(start) == [(("large", "k1", "n"), 1, 2)]


class Row(BaseModel):
    n: int


class Tables(BaseModel):
    rows: dict[str, Row]
    head: Row


class Shelves(BaseModel):
    shelf: Tables


def test_copies_of_a_model_with_a_nested_table_are_apart():
    original = Shelves(shelf=Tables(rows={f"k{n}": Row(n=n) for n in range(50)}, head=Row(n=0)))
    template = Template(original.model_copy(deep=True))
    one, other = Store(template), Store(template)
    one.root.shelf.rows["k3"].n = one.root.shelf.head.n = 9
    assert one.changes() == [(("shelf", "head", "n"), 0, 9), (("shelf", "rows", "k3", "n"), 3, 9)]
    assert other.root == original and other.changes() == []


@pytest.mark.parametrize(("old", "new"), [({"n": 1}, {"n": 1.0}), ({"n": 1}, {"n": True}), ({}, {"n": None})])
def test_what_a_hash_tells_apart_is_a_change(old, new):
    store = Store(Template({"row": old}))
    store.root["row"] = new
    assert [place for place, _, _ in store.changes()] == [("row", "n")]
