"""The conversations that a page holds. Scripted answers test the plumbing, not a model's judgement."""

import json

import pytest
from reading.test_reading import TASK, read
from runs.recordings import Bench
from scripted_sets import ovens, results


def conversations(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    tasks = json.loads(page.split('type="application/json">')[1].split("</script>")[0])["tasks"]
    return {task["id"]: task["conversations"] for task in tasks if "conversations" in task}


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    bench.agent("a", "7")
    bench.agent("b", "7")
    return bench


@pytest.mark.parametrize(("changes", "marked"), [({}, [2]), ({"quote": "words nobody said"}, [])])
def test_a_models_turn_is_marked_only_where_its_quote_stands(cli, bench, tmp_path, changes, marked):
    read(cli, bench, TASK | changes, options=("--out", tmp_path / "out"))
    assert conversations(tmp_path / "out")["7"][0]["marked"] == marked


def test_a_page_holds_a_bounded_number_and_the_report_none(cli, bench, tmp_path, monkeypatch):
    monkeypatch.setattr("auditor.runs.shown.MOST_IN_A_PAGE", 1)
    cli("run", bench.source, "--runs", bench.runs, "--out", tmp_path / "out")
    assert {task: len(own) for task, own in conversations(tmp_path / "out").items()} == {"7": 1}
    assert "take back my book" not in (tmp_path / "out/report.json").read_text(encoding="utf-8")


def test_the_only_reply_to_a_scripted_user_decides(cli, tmp_path):
    source = ovens(tmp_path / "data")
    replies = [[{"oven_heat": json.dumps({"degrees": degrees})}] for degrees in (100, 214, 102)]
    file = results(tmp_path, "chef-FC", "simple_python", replies)
    cli("run", source, "--runs", file, "--out", tmp_path / "out")
    [failed] = [one for own in conversations(tmp_path / "out").values() for one in own if not one["passed"]]
    assert (failed["basis"], failed["marked"]) == ("only-reply", [2])
