"""Nothing is paid for twice."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from fake_vendor import HANG, FakeVendor, claim, judgement
from llm.fixtures import process
from llm.shop import GOODS, shop


def cache_file():
    return Path(os.environ["AUDIT_CACHE_DIR"]) / "answers.sqlite"


def test_a_second_run_makes_no_call(judge, server, vendor):
    server.script(judgement(claim("the kettle")), on="kettle")
    first = judge(vendor)
    assert len(server.calls) == 4
    assert (judge(vendor).out, len(server.calls)) == (first.out, 4)


def test_editing_one_task_costs_one_task(judge, server, vendor, folder):
    judge(vendor)
    shop(folder, said={"kettle": "You are in a hurry."})
    judge(vendor)
    assert ["in a hurry" in call.prompt for call in server.calls[3:]] == [True]


def test_renaming_and_reordering_tasks_costs_nothing(judge, server, folder):
    judge("openai")
    tasks = json.loads((folder / "tasks.json").read_text())
    (folder / "tasks.json").write_text(json.dumps([task | {"id": str(n)} for n, task in enumerate(tasks[::-1])]))
    assert (judge("openai").status, len(server.calls)) == (0, 3)


def test_another_model_or_server_is_asked_anew(judge, server):
    judge("openai/one")
    judge("openai/two")
    with FakeVendor() as other:
        judge("openai/one", "--base-url", other.url)
    assert (len(server.calls), len(other.calls)) == (6, 3)


def test_two_processes_share_the_cache(judge, server, folder):
    shop(folder, 12)

    def once_both_have_started(call):
        server.wait_for_calls(2)
        return judgement()

    server.answer = once_both_have_started
    halves = [[f"--task=task-{good}" for good in half] for half in (GOODS[:6], GOODS[6:])]
    with process(folder, server, "openai", *halves[0]) as one, process(folder, server, "openai", *halves[1]) as two:
        assert [len(json.loads(each.communicate()[0])["tasks"]) for each in (one, two)] == [6, 6]
        assert (one.returncode, two.returncode) == (0, 0)
    assert (judge("openai").status, len(server.calls)) == (0, 12)


def test_after_a_kill_only_the_calls_in_flight_are_repeated(judge, server, vendor, folder):
    shop(folder, 12)
    server.script(*[judgement()] * 5, *[HANG] * 3)
    with process(folder, server, vendor, "--concurrency", "3") as running:
        # All three workers now hang, so each has stored whatever it was given before.
        server.wait_for_calls(8)
        running.kill()
    assert judge(vendor).status == 0
    answered, in_flight, later = (
        {c.prompt for c in part} for part in (server.calls[:5], server.calls[5:8], server.calls[8:])
    )
    assert len(server.calls) == 12 + 3
    assert in_flight <= later
    assert not answered & later


def test_a_cache_from_a_newer_version_is_refused_and_left_alone(judge, server):
    with closing(sqlite3.connect(cache_file())) as database:
        database.execute("PRAGMA user_version = 99")
    before = cache_file().read_bytes()
    result = judge("openai")
    assert (result.status, server.calls, cache_file().read_bytes()) == (2, [], before)
    assert "format version 99" in result.err
    assert "Upgrade" in result.err


def test_a_damaged_cache_names_the_file_and_the_remedy(judge):
    cache_file().write_text("This is no database. " * 20)
    result = judge("openai")
    assert result.status == 2
    assert str(cache_file()) in result.err
    assert "AUDIT_CACHE_DIR" in result.err
