"""Time a command as a whole process."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

AUDIT = str(Path(sys.executable).with_name("audit"))


@dataclass(frozen=True)
class Measure:
    seconds: float
    cpu_seconds: float
    """Of the command and its workers together."""
    megabytes: float
    """Of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU), {self.megabytes:.0f} MB"


def measure(command: Sequence[object], repeats: int = 1, env: Mapping[str, str] | None = None) -> Measure:
    """The median times and the peak memory of `command`, which must succeed."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{command} exited with {process.returncode}")
        unit = 1024**2 if sys.platform == "darwin" else 1024
        runs.append(Measure(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit))
    seconds, cpu_seconds = median(run.seconds for run in runs), median(run.cpu_seconds for run in runs)
    return Measure(seconds, cpu_seconds, max(run.megabytes for run in runs))


def summed_megabytes(command: Sequence[object], env: Mapping[str, str] | None = None) -> float:
    """The peak memory of `command` and its workers together, with shared pages counted once. 0 except on Linux."""
    peak = 0.0
    variables = {**os.environ, **(env or {})}
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=variables) as process:
        while process.poll() is None:
            peak = max(peak, sum(map(_share_of_memory, _family(process.pid))))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command} exited with {process.returncode}")
    return peak


def _family(parent: int) -> Iterator[Path]:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended
            if str(parent) in (process.name, (process / "stat").read_text().rpartition(")")[2].split()[1]):
                yield process


def _share_of_memory(process: Path) -> float:
    with suppress(OSError):
        lines = (process / "smaps_rollup").read_text().splitlines()
        return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
    return 0
