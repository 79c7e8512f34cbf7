"""Larger benchmarks made from the demo: many tasks that share no record, one task of many calls, one long scenario."""

import json
import random
import re
import shutil
from collections.abc import Callable
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

from auditor.files import datasets_dir

_DEMO = datasets_dir() / "demo"
_OWN_TABLES = ("customers", "bikes", "rentals")
# The demo's tools number a new rental from here, by the size of the table.
_FIRST_RENTAL = 1001
_RENTAL = re.compile(r"\bR(\d{4})\b")
_OTHER_ID = re.compile(r"\b(?:[BC]\d{3}|(?:card|voucher)_\d{4})\b|[a-z](?=@)")
_PHONE_START = "07700"
_BOOKING_TASK = "book-city-weekend"
_FIRST_FREE_DAY = date(2027, 1, 1)

Json = dict[str, Any]


def _read(name: str) -> Any:
    return json.loads((_DEMO / name).read_bytes())


def _written(folder: Path, tasks: list[Json], database: Json, splits: Json) -> Path:
    shutil.copytree(_DEMO, folder)
    for name, content in {"tasks.json": tasks, "db.json": database, "split_tasks.json": splits}.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    return folder


def _renaming(copy: int, copies: int, rentals: int) -> Callable[[Any], Any]:
    """The same data about other records. Names stay, as in any large database, so each customer has namesakes."""

    def rental(hit: re.Match[str]) -> str:
        number = int(hit[1])
        is_in_table = number < _FIRST_RENTAL + rentals
        return f"R{number + rentals * (copy if is_in_table else copies - 1)}"

    def renamed(data: Any) -> Any:
        text = _OTHER_ID.sub(lambda hit: f"{hit[0]}{copy:03}", _RENTAL.sub(rental, json.dumps(data)))
        return json.loads(text.replace(_PHONE_START, f"07{copy:03}"))

    return renamed


def demo_copies(folder: Path, copies: int) -> Path:
    """The demo `copies` times over, each time with customers, bikes and rentals of its own."""
    tasks: list[Json] = []
    original, database = _read("db.json"), _read("db.json") | {table: {} for table in _OWN_TABLES}
    for copy in range(copies):
        renamed = _renaming(copy, copies, len(original["rentals"]))
        for table in _OWN_TABLES:
            database[table] |= renamed(original[table])
        tasks += [task | {"id": f"{task['id']}-{copy}"} for task in renamed(_read("tasks.json"))]
    splits = {
        split: [f"{task_id}-{copy}" for copy in range(copies) for task_id in ids]
        for split, ids in _read("split_tasks.json").items()
    }
    return _written(folder, tasks, database, splits)


def _booking_task() -> Json:
    tasks: list[Json] = _read("tasks.json")
    return next(task for task in tasks if task["id"] == _BOOKING_TASK)


def many_bookings(folder: Path, bookings: int, of_one_bike: bool = False) -> Path:
    """One task in which the user books a bike on `bookings` days, and names each day."""
    task, database = _booking_task(), _read("db.json")
    *actions, booking = task["evaluation_criteria"]["actions"]
    bike = database["bikes"][booking["arguments"]["bike_id"]]
    wishes = []
    for number in range(bookings):
        day = _FIRST_FREE_DAY + timedelta(days=2 * number)
        bike_id = bike["bike_id"] if of_one_bike else f"B{number:05}"
        database["bikes"].setdefault(bike_id, bike | {"bike_id": bike_id, "rental_ids": []})
        arguments = booking["arguments"] | {"bike_id": bike_id, "start_date": str(day), "end_date": str(day)}
        actions.append(booking | {"action_id": str(day), "arguments": arguments})
        wishes.append(f"You want to hire bike {bike_id} on {day.day} {day:%B %Y}.")
    task["evaluation_criteria"]["actions"] = actions
    task["user_scenario"]["instructions"]["reason_for_call"] = " ".join(wishes)
    return _written(folder, [task], database, {})


def long_scenario(folder: Path, kilobytes: int, seed: int = 0) -> Path:
    """One task whose scenario goes on in the policy's words. Two seeds differ in about one sentence in ten."""
    words = re.findall(r"[a-z]+", (_DEMO / "policy.md").read_text(encoding="utf-8"))
    shared, own = random.Random(0), random.Random(seed + 1)
    sentences, size = [], 0
    for chance in cycle([*[shared] * 9, own]):
        if size >= kilobytes * 1000:
            break
        sentences.append(" ".join(chance.choices(words, k=12)).capitalize() + ".")
        size += len(sentences[-1]) + 1
    task = _booking_task()
    task["user_scenario"]["instructions"]["task_instructions"] += " " + " ".join(sentences)
    return _written(folder, [task], _read("db.json"), {})


def revised(source: Path, folder: Path) -> Path:
    """The next version of a benchmark: every tenth task has another persona and loses its last action."""
    shutil.copytree(source, folder)
    tasks = json.loads((source / "tasks.json").read_bytes())
    for task in tasks[::10]:
        task["user_scenario"]["persona"] = "You are in a hurry."
        task["evaluation_criteria"]["actions"] = (task["evaluation_criteria"].get("actions") or [])[:-1]
    (folder / "tasks.json").write_text(json.dumps(tasks), encoding="utf-8")
    return folder
