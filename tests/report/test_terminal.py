import re
import shlex
from io import StringIO
from math import ceil

import pytest
from rich.cells import cell_len
from rich.console import Console
from support import DEMO, audited, call, read_tasks, task, with_tasks, write_benchmark

from auditor import audit
from auditor.report.terminal import print_summary


def screen(report, width=80, height=24):
    out = Console(file=StringIO(), width=width, height=height)
    print_summary(report, out)
    return out.file.getvalue().splitlines()


def assert_fits(report):
    lines = screen(report)
    # A command is never cut, since it is there to be copied. It wraps, and its rows count.
    assert max(cell_len(line) for line in lines if not line.startswith(("Next: ", "Evidence: "))) <= 80
    assert sum(ceil(cell_len(line) / 80) or 1 for line in lines) < 24
    assert not [line for line in lines if line.startswith(("error", "warning", "fit", "policy")) and "…" in line]
    assert report.by_risk()[0].findings[0].message[:30] in "\n".join(lines)


@pytest.mark.parametrize("python", ["python3", "/opt/" + "a-long-folder/" * 4 + "bin/python"])
def test_the_demo_fits_one_screen_wherever_python_is(monkeypatch, python):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sys.executable", python)
    report = audit("demo")
    assert_fits(report)
    assert f"Next: Run its own tools: audit run demo --replay {python}" in screen(report)


@pytest.mark.parametrize("name", ["tau3/retail", "tau3/airline", "tau2/retail", "tau2/airline"])
def test_the_tau_sets_fit_one_screen(data, name):
    assert_fits(audited(name))


@pytest.mark.parametrize("width", [20, 60, 80, 200])
def test_a_list_of_tasks_holds_whole_ids_and_adds_up(tmp_path, width):
    ids = [f"a-rather-long-task-name-{number}" for number in range(100, 130)]
    report = audit(write_benchmark(tmp_path, [task(f"Ask about {id}.", id=id) for id in ids], {"loans": {}}))
    text = "\n".join(screen(report, width)[:-1])
    listed = re.findall(r"a-r[^\s,]*", text)
    assert listed == ids[: len(listed)]
    assert width == 20 or f"and {len(ids) - len(listed)} more" in text


def test_a_taller_screen_shows_more_tasks():
    short, tall = (sum(" risk " in line for line in screen(audited("demo"), height=rows)) for rows in (24, 45))
    assert 2 <= short < tall


def test_what_was_not_assessed_is_said_with_its_reason(tmp_path):
    lines = screen(audit(write_benchmark(tmp_path, [task("Hello."), task("Goodbye.", id="u"), None])))
    assert lines[1] == "fit (traced only) n/a  policy n/a  complexity n/a  coverage n/a"
    assert "policy, complexity not assessed on 3 tasks: no policy was found (2 of them)" in lines


def test_a_long_path_does_not_push_out_the_judge(tmp_path):
    folder = write_benchmark(tmp_path / ("deep" * 30) / "library", [task("Hello.")])
    assert screen(audit(folder))[0].endswith("library  1 task, judge: local, no rule pack")


def test_a_clean_set_says_so(tmp_path):
    assert "No errors or warnings." in screen(audit(with_tasks(DEMO, tmp_path, read_tasks(DEMO)[:1])))


@pytest.mark.parametrize("id", ["plain", "two words", "-1"])
def test_the_next_command_works_as_printed(cli, tmp_path, id):
    command = screen(audit(write_benchmark(tmp_path, [task("Hello.", id=id)])))[-1]
    assert cli(*shlex.split(command)[2:]).out.startswith(f"Task {id} ")


@pytest.mark.parametrize("command", [["run"], ["run", "--all"], ["show"]])
def test_markup_and_escape_codes_stay_text(cli, tmp_path, command):
    odd = "[/b]:smile:\x1b[2J\x9b\x07\u202e"
    entry = task(f"Say {odd}.", call("cancel_loan", loan_id=odd), id=odd, communicate_info=[odd]) | {odd: odd}
    write_benchmark(tmp_path, [entry], {"loans": {"L1": {"loan_id": "L1"}}}, f"Members must say {odd}.")
    result = cli(*command, tmp_path, *([odd] if command == ["show"] else []))
    assert result.status == 0 and "[/b]:smile:" in result.out
    assert not set(result.out) & set("\x1b\x9b\x07\u202e")
