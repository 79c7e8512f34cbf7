"""The `play` section: how busy many conversations keep a server, and the memory that they take."""

import importlib
import os
import resource
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import AUDIT, summed_megabytes

from auditor.sources import load

TASKS, TRIALS, CONCURRENCY, SECONDS_PER_CALL = 25, 8, 32, 1.0


def play() -> None:
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    _throughput("demo", sys.executable)
    if python := os.environ.get("AUDIT_TEST_TAU_PYTHON"):
        _throughput("tau2/retail", python)
    else:
        print("tau2/retail: skipped. Set AUDIT_TEST_TAU_PYTHON to an interpreter that has τ v0.2.")


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _throughput(source: str, python: str) -> None:
    tasks = {task.id: task.raw for task in load(source).tasks[:TASKS]}
    answer = partial(importlib.import_module("demo_players").players, tasks=tasks)
    vendor = importlib.import_module("fake_vendor").FakeVendor(answer, delay=SECONDS_PER_CALL)
    with vendor as server, TemporaryDirectory() as folder:
        command = [AUDIT, "play", source, "--replay", python, *(f"--task={task}" for task in tasks), "--trials", TRIALS]
        command += ["--agent", "openai/gpt-4o", "--user", "openai/gpt-4o-mini", "--base-url", server.url]
        command += ["--concurrency", CONCURRENCY, "--out", Path(folder) / "out"]
        env = {"AUDIT_CACHE_DIR": str(Path(folder) / "cache"), "OPENAI_API_KEY": ""}
        start, cpu_before = time.perf_counter(), _cpu_of_children()
        megabytes = summed_megabytes(command, env)
        whole, cpu = time.perf_counter() - start, _cpu_of_children() - cpu_before
    calls = server.calls
    ideal = len(calls) * SECONDS_PER_CALL / CONCURRENCY
    busy = max(call.ended for call in calls) - min(call.started for call in calls)
    print(
        f"{source}: {len(tasks) * TRIALS} conversations, {len(calls):,} calls of {SECONDS_PER_CALL:g} s, "
        f"{CONCURRENCY} at a time: ideal {ideal:.2f} s"
    )
    print(f"  first request to last response: {busy:.2f} s, {ideal / busy:.1%} of the ideal rate (target 85%)")
    print(f"  whole process: {whole:.2f} s, {ideal / whole:.1%} of the ideal rate")
    print(f"  with the tools' worker: {megabytes:.0f} MB (target 500), {1000 * cpu / len(calls):.1f} ms of CPU a call")
