"""The `replay` section: our replay with all probes, beside τ's own way of replaying the same tasks once."""

import os

from measure import AUDIT, measure

from auditor.sources import load

SOURCE = "tau2/retail"
# Runs in τ's interpreter. It reads the same files as we do, not the package's copy of them.
TAU_REPLAY = """
import json, pathlib, sys
from loguru import logger
logger.remove()
from tau2.domains.retail import environment

folder = pathlib.Path(sys.argv[1])
environment.RETAIL_DB_PATH, environment.RETAIL_POLICY_PATH = folder / "db.json", folder / "policy.md"
for task in json.loads((folder / "tasks.json").read_bytes()):
    live = environment.get_environment()
    for action in task["evaluation_criteria"]["actions"] or ():
        try:
            live.make_tool_call(action["name"], action.get("requestor", "assistant"), **action["arguments"])
        except ValueError:
            pass  # as τ's grader does
    print(live.get_db_hash())
"""


def replay() -> None:
    if not (python := os.environ.get("AUDIT_TEST_TAU_PYTHON")):
        print("replay: skipped. Set AUDIT_TEST_TAU_PYTHON to a Python that has τ; .ci/tau makes one.")
        return
    benchmark = load(SOURCE)  # fills the cache
    ours = measure([AUDIT, "run", SOURCE, "--replay", python])
    print(f"audit run {SOURCE} --replay, {len(benchmark.tasks)} tasks, all probes: {ours}")
    theirs = measure([python, "-c", TAU_REPLAY, benchmark.folder], env={"PYTHON_DOTENV_DISABLED": "1"})
    print(f"τ's own replay, a fresh environment and a hash for each task, no probes: {theirs}")
    print(f"{theirs.seconds / ours.seconds:.1f} times as fast")
