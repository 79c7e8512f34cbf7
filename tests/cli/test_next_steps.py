"""What a message tells the user to do next works when it is followed."""

import json
import shlex
import sys

import pytest
from support import call, task, write_benchmark


def suggested(out, label):
    line = out[out.index(label) :].splitlines()[0]
    return shlex.split(line[line.index("audit ") :])[1:]


def test_the_evidence_command_shows_what_the_replay_found(cli):
    out = cli("run", "demo", "--task", "cancel-duplicate", "--replay", sys.executable).out
    assert "replay-fails" in out
    assert "replay-fails" in cli(*suggested(out, "Evidence: ")).out


def test_the_evidence_command_reads_a_table_with_the_same_columns(cli, tmp_path):
    table = tmp_path / "tasks.csv"
    table.write_text("id,wish,expected\n1,Cancel A100.,cancel('A100')\n1,Pay A200.,pay('A200')\n")
    out = cli("run", table, "--column", "scenario=wish").out
    shown = cli(*suggested(out, "Evidence: "))
    assert shown.status == 0 and "duplicate-task" in shown.out


def test_the_next_step_keeps_the_replay_and_the_checks_that_are_off(cli):
    options = ["--ignore", "open-choice", "--replay", sys.executable]
    out = cli("run", "demo", "--task", "cancel-duplicate", *options).out
    assert suggested(out, "Next: ") == ["run", "demo", *options, "--judge", "PROVIDER/MODEL"]


def test_the_root_of_a_repository_names_its_domains(cli, tmp_path):
    domain = write_benchmark(tmp_path / "data" / "domains" / "gym", [task("Hello.")])
    write_benchmark(tmp_path / ".vscode", [])
    result = cli("run", tmp_path)
    assert result.status == 2 and result.err.rstrip().endswith(f"There is one in: {domain}")


@pytest.mark.parametrize("given", ["", "report.html"])
def test_the_folder_or_the_page_of_a_report_names_the_report(cli, tmp_path, given):
    source, out = write_benchmark(tmp_path / "set", [task("Hello.")]), tmp_path / "review"
    cli("run", source, "--out", out)
    for result in cli("check", source, "--baseline", out / given), cli("diff", out / given, source):
        assert result.status == 2 and f"Give {out / 'report.json'}." in result.err


def test_a_benchmark_that_holds_its_report_is_still_a_benchmark(cli, tmp_path):
    source = write_benchmark(tmp_path, [task("Hello.")])
    cli("run", source, "--out", source)
    assert cli("diff", source, source).status == 0


def test_a_later_round_says_to_keep_the_earlier_answers(cli, tmp_path):
    requests, answers = tmp_path / "requests.jsonl", tmp_path / "answers.jsonl"
    play = ["play", "demo", "--task", "new-phone", "--replay", sys.executable, "--export-requests", requests]
    assert "earlier --answers" not in cli(*play).err
    answers.write_text(json.dumps({"custom_id": json.loads(requests.read_text())["custom_id"], "answer": "Hello."}))
    assert "Keep each earlier --answers too." in cli(*play, "--answers", answers).err


def test_a_task_that_is_repaired_and_still_flagged_is_named_as_such(cli, tmp_path):
    db = {"orders": {f"A10{n}": {"order_id": f"A10{n}", "status": "open"} for n in range(4)}}
    calls = call("get_order", order_id="A999"), call("cancel_order", order_id="A999")
    tasks = [task("Cancel your order.", *calls, id="both"), task("Cancel an order.", calls[1], id="write")]
    out = " ".join(cli("fix", write_benchmark(tmp_path, tasks, db)).out.split())
    assert "Not mended: 2 tasks" in out and "Still flagged after a repair of another finding: both." in out
