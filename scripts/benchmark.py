"""Print every speed figure that the docs quote: `python scripts/benchmark.py [SECTION...]`."""

import compileall
import os
import platform
import sys
from collections.abc import Callable
from multiprocessing import Process
from pathlib import Path

from growth_speed import calls, growth
from judge_speed import judge
from measure import AUDIT, measure
from play_speed import play
from regrade_speed import regrade
from replay_speed import replay
from runs_speed import runs
from scale_speed import largest, scale


def quick() -> None:
    measure([AUDIT, "run", "tau3/retail"])  # fills the cache
    print(f"audit --help: {measure([AUDIT, '--help'], 7)}")
    for name in ("tau3/retail", "tau3/airline", "tau3/telecom"):
        print(f"audit run {name}: {measure([AUDIT, 'run', name], 7)}")


SECTIONS: dict[str, Callable[[], None]] = {
    "quick": quick,
    "growth": growth,
    "calls": calls,
    "scale": scale,
    "largest": largest,
    "judge": judge,
    "runs": runs,
    "replay": replay,
    "regrade": regrade,
    "play": play,
}

if __name__ == "__main__":
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    # An installed package is compiled. A checkout under PYTHONDONTWRITEBYTECODE would be compiled in every run.
    compileall.compile_dir(Path(__file__).parents[1] / "auditor", quiet=1)
    for section in sys.argv[1:] or SECTIONS:
        if section not in SECTIONS:
            raise SystemExit(f"No section '{section}'. Choose from: {', '.join(SECTIONS)}.")
        # A command's peak memory starts at its parent's, so one section must not leave the next a large process.
        process = Process(target=SECTIONS[section])
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(process.exitcode)
