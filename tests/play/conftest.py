import json

import pytest

TOOLS = '''
import os
import time


def open_door(db, door: str):
    """Open a door."""
    db["doors"][door]["open"] = True
    return db["doors"][door]


def note(db, **anything):
    db["noted"] = True


def stamp(db):
    db["stamp"] = time.time_ns()
    return db["stamp"]


def count_visit(db):
    db["visits"] += 1
    return db["visits"]


def crash(db):
    os._exit(1)


def hang(db):
    time.sleep(60)


def press_bell(db):
    return "It rings."


def lock_all(db):
    db["locked"] = True


def is_open(db, door):
    return db["doors"][door]["open"]
'''
OPEN = {"action_id": "1", "name": "open_door", "arguments": {"door": "front"}}


@pytest.fixture
def house(tmp_path):
    """Writes a benchmark. Each argument is a task, as what it has besides the front door to open."""

    def task(number, criteria=(), **more):
        return {
            "id": str(number),
            "user_scenario": {"instructions": f"You live in flat {number} and want to get in."},
            "evaluation_criteria": {"actions": [OPEN], **dict(criteria)},
            **more,
        }

    def write(*tasks):
        folder = tmp_path / "house"
        folder.mkdir(exist_ok=True)
        (folder / "tools.py").write_text(TOOLS)
        (folder / "policy.md").write_text("# Doors\n\nOpen a door only for a resident.\n")
        (folder / "db.json").write_text(json.dumps({"doors": {"front": {"open": False}}, "visits": 0}))
        (folder / "tasks.json").write_text(json.dumps([task(n, **given) for n, given in enumerate(tasks or [{}])]))
        return folder

    return write
