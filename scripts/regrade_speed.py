"""The `regrade` section: the public runs, graded again on τ's tools against each version of their tasks."""

import os
from pathlib import Path

from measure import AUDIT, measure

DOMAINS = ("airline", "retail")


def regrade() -> None:
    runs = Path(os.environ.get("AUDIT_DATA_DIR", "")) / "runs"
    python = os.environ.get("AUDIT_TEST_TAU_PYTHON")
    if not (python and all((runs / domain).is_dir() for domain in DOMAINS)):
        print("regrade: skipped. Set AUDIT_TEST_TAU_PYTHON, and AUDIT_DATA_DIR to a folder with the public runs.")
        return
    for version in ("tau2", "tau3"):
        seconds = 0.0
        for domain in DOMAINS:
            took = measure([AUDIT, "regrade", f"{version}/{domain}", "--runs", runs / domain, "--replay", python])
            print(f"audit regrade {version}/{domain} --replay: {took}")
            seconds += took.seconds
        print(f"all runs against {version}: {seconds:.1f} s (target 30 s)")
