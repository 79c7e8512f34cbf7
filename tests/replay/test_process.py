"""The worker's life: what it may see and touch, and what happens when it dies."""

import ast
import os
import sys

import pytest
from replay.shop import CANCEL, CANCELLED, heard, job, replayed, shop
from support import ROOT, call, write_benchmark

from auditor import audit

posix = pytest.mark.skipif(os.name != "posix", reason="needs a shell and fork")


def script(file, text):
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("os._exit(1)", "the worker stopped"),
        ("sys.exit('out of luck')", "the worker stopped (out of luck)"),
        ("time.sleep(600)", "no result within 3 s"),
        pytest.param("os.fork(); time.sleep(600)", "no result within 3 s", marks=posix),
    ],
)
def test_a_crash_or_a_hang_costs_one_task(cli, tmp_path, body, reason):
    tools = f"import os, sys, time\ndef get_news(db): print('old news', file=sys.stderr)\ndef pay(db): {body}"
    before = job(call("get_news"), CANCEL, id="before")
    shop(tmp_path, before, job(CANCEL, call("pay")), job(CANCEL, id="after"), tools=tools)
    result = cli("run", tmp_path, "--replay", sys.executable, "--replay-timeout", 3, "--format", "json")
    tasks = {task["id"]: task for task in result.json["tasks"]}
    assert (result.status, tasks["t"]["not_assessed"]["replay"], tasks["t"]["flagged"]) == (3, reason, False)
    assert tasks["before"]["changes"] == tasks["after"]["changes"] == [CANCELLED]
    assert result.json["summary"]["not_assessed"]["replay"] == 1


def test_a_crash_in_a_probe_keeps_the_changes_and_is_shown(cli, tmp_path):
    tools = "import os\ndef pack(db, items): db['box'] = items if items[0] == 'pen' else os._exit(1)"
    shop(tmp_path, job(call("pack", items=["pen", "ink"])), tools=tools)
    for command in (("run", tmp_path), ("show", tmp_path, "t")):
        result = cli(*command, "--replay", sys.executable)
        assert result.status == 3 and "in a probe: the worker stopped" in result.out + result.err
    assert "box: [pen, ink]" in result.out


def test_a_state_that_cannot_be_read_does_not_leak(tmp_path):
    tools = "def knot(db): db['orders']['A1']['status'] = db['orders']"
    report = replayed(tmp_path, job(call("knot")), job(CANCEL, id="next"), tools=tools)
    assert "Circular" in report.task("t").not_assessed["replay"]
    assert report.task("next").changes == [CANCELLED]


def test_tools_may_print_and_read(cli, tmp_path):
    tools = """
        import os, sys
        print("{}")
        def get_noise(db):
            print("τ" * 200_000)
            os.write(1, b"\\xff\\n")
            db["typed"] = sys.stdin.read()
    """
    shop(tmp_path, job(call("get_noise"), CANCEL), tools=tools)
    result = cli("run", tmp_path, "--replay", sys.executable, "--format", "json")
    assert (result.status, result.json["tasks"][0]["changes"]) == (0, [CANCELLED, 'typed: ""'])


def test_an_async_tool_is_awaited_and_an_imported_one_must_be_listed(tmp_path):
    tools = "from server import pay, ship\n__all__ = ['pay']"
    server = "async def pay(db): db['paid'] = True\ndef ship(db): pass"
    report = replayed(tmp_path, job(call("pay")), job(call("ship"), id="u"), tools=tools, server_py=server)
    assert report.task("t").changes == ["paid: true"]
    assert "ship is not among" in report.task("u").findings[0].message


def test_no_benchmark_code_runs_without_the_flag(cli, tmp_path):
    mark = tmp_path / "ran"
    folder = shop(tmp_path / "shop", job(CANCEL), tools=f"open({str(mark)!r}, 'w').close()")
    assert (cli("run", folder).status, cli("show", folder, "t").status, mark.exists()) == (0, 0, False)
    assert (cli("run", folder, "--replay", sys.executable).status, mark.exists()) == (0, True)


def test_the_worker_has_no_keys(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "HF_TOKEN", "SHOP_REGION"):
        monkeypatch.setenv(name, "made-up")
    tools = """
        import os
        def look(db):
            db["dotenv_off"] = os.environ["PYTHON_DOTENV_DISABLED"]
            db["seen"] = [name for name, value in os.environ.items() if value == "made-up"]
    """
    assert replayed(tmp_path, job(call("look")), tools=tools).task("t").changes == [
        "dotenv_off: 1",
        "seen: [SHOP_REGION]",
    ]


def test_nothing_is_written_beside_the_tasks(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.chdir(tmp_path)
    shop(tmp_path, job(CANCEL), tools="import helper\nopen('log.txt', 'w').close()", helper_py="")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*")}
    assert heard(audit(".", replay=sys.executable)) == []
    assert {file: file.read_bytes() for file in tmp_path.rglob("*")} == before


@posix
def test_relative_paths_and_a_wrapper_that_prints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", "src")
    write_benchmark(tmp_path / "src", None, library_py="")
    script(tmp_path / "python", f'printf "Activating"; "{sys.executable}" "$@"')
    report = audit(shop(tmp_path / "shop", job(CANCEL), tools="import library"), replay="./python")
    assert report.task("t").changes == [CANCELLED]


@pytest.mark.parametrize(
    ("python", "tools", "cause"),
    [
        ("missing", "", "there is no such program"),
        ("folder", "", "there is no such program"),
        pytest.param("other", "", "the worker stopped", marks=posix),
        ("ours", "import not_installed", "No module named 'not_installed'"),
        ("ours", "def broken(:", "SyntaxError"),
        ("ours", None, "the τ package (tau2) is not installed"),
    ],
)
def test_an_interpreter_that_cannot_replay_is_bad_usage(cli, tmp_path, python, tools, cause):
    folder = write_benchmark(tmp_path / "shop", [job(CANCEL)], tools_py=tools)
    programs = {"missing": tmp_path / "none", "folder": folder, "other": script(tmp_path / "other", "echo 1")}
    result = cli("run", folder, "--replay", programs.get(python, sys.executable))
    message = " ".join(result.err.split())
    assert (result.status, result.out) == (2, "")
    assert cause in message and "in which the benchmark is installed" in message


def test_the_worker_is_python_3_10_and_needs_only_the_standard_library():
    for file in (ROOT / "auditor" / "replay" / "worker").glob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_bytes(), feature_version=(3, 10))))
        modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        assert {module.partition(".")[0] for module in modules} <= sys.stdlib_module_names - {"tomllib"}
