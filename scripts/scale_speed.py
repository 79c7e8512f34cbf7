"""The `scale` and `largest` sections: large sets, audited with no model."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import AUDIT, measure, summed_megabytes
from scaled import scaled

_RETAIL_TASKS = 114
_TIMES_FOR_100_000 = 878


def _audit(tasks_times: int, database_times: int) -> float:
    with TemporaryDirectory() as folder:
        # In a process of its own, since a child inherits our peak memory.
        with ProcessPoolExecutor(1) as maker:
            source = maker.submit(scaled, Path(folder, "set"), tasks_times, database_times).result()
        took = measure([AUDIT, "run", source])
        # A run of its own, because reading a process's memory slows it.
        megabytes = summed_megabytes([AUDIT, "run", source])
    memory = f"{megabytes:.0f} MB over all processes (PSS)" if megabytes else "memory not summed"
    print(f"{tasks_times * _RETAIL_TASKS:,} tasks, {database_times}x the database: {took}; {memory}", flush=True)
    return took.seconds


def scale() -> None:
    seconds = {(tasks, database): _audit(tasks, database) for database in (1, 10) for tasks in (10, 100)}
    for database in (1, 10):
        ratio = seconds[100, database] / seconds[10, database]
        print(f"10x the tasks, on {database}x the database: {ratio:.1f}x the time")
    for tasks in (10, 100):
        ratio = seconds[tasks, 10] / seconds[tasks, 1]
        print(f"10x the database, with {tasks * _RETAIL_TASKS:,} tasks: {ratio:.1f}x the time")


def largest() -> None:
    _audit(_TIMES_FOR_100_000, 1)
