import tracemalloc

import pytest
from runs.recordings import write_json

from auditor.errors import AuditError
from auditor.runs.read import read_conversations, read_runs
from auditor.runs.shelf import Shelf

TRIALS, LENGTH = 100, 100_000


def test_kept_conversations_take_no_memory_and_come_back_whole(tmp_path):
    said = [f"{number} " + "x" * LENGTH for number in range(TRIALS)]
    simulations = [
        {"task_id": "1", "trial": number, "reward": 1, "messages": [{"role": "user", "content": text}]}
        for number, text in enumerate(said)
    ]
    write_json(tmp_path / "run.json", {"tasks": [], "simulations": simulations})
    tracemalloc.start()
    [run] = read_runs([tmp_path / "run.json"], keep_records=True)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < TRIALS * LENGTH / 10
    turns = read_conversations(run, run.trials[::-1])
    assert [turns[number][0].text for number in range(TRIALS)] == said


def test_no_room_for_the_conversations_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with pytest.raises(AuditError, match="Set TMPDIR"):
        Shelf().put([{"role": "user", "content": "Hello."}])
