"""The `growth` and `calls` sections: what ten times the input costs each command."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import AUDIT, measure
from scaled import scaled
from scaled_demo import demo_copies, long_scenario, many_bookings, revised

Maker = Callable[[Path, int], Path]
"""Writes a benchmark of some size into a new folder."""

_STUDIES = (
    ("--kind", "swap"),
    ("--kind", "swap", "--hard"),
    ("--kind", "policy", "--with", "tau3/airline"),
    ("--kind", "mutate"),
)


def _compare(name: str, small: Sequence[object], large: Sequence[object]) -> None:
    one, ten = measure([AUDIT, *small]), measure([AUDIT, *large])
    ratios = f"{ten.seconds / one.seconds:.1f}x the time, {ten.cpu_seconds / one.cpu_seconds:.1f}x the CPU time"
    print(f"  {name}: {one}; then {ten}: {ratios}", flush=True)


def _tenfold(title: str, make: Maker, size: int, studies: Sequence[Sequence[str]] = ()) -> None:
    print(title)
    with TemporaryDirectory() as name:
        small, large = make(Path(name, "small"), size), make(Path(name, "large"), 10 * size)
        _compare("run", ["run", small], ["run", large])
        _compare("diff", *(["diff", old, revised(old, old.with_suffix(".new"))] for old in (small, large)))
        for study in studies:
            _compare(f"perturb {' '.join(study)}", ["perturb", small, *study], ["perturb", large, *study])


def growth() -> None:
    _tenfold("The demo, 260 and 2,600 tasks", demo_copies, 10, _STUDIES)
    _tenfold("Retail, 114 and 1,140 tasks", lambda folder, times: scaled(folder, times, times), 1, _STUDIES)


def calls() -> None:
    mutate = [("--kind", "mutate")]  # the other studies need several tasks
    _tenfold("100 and 1,000 bookings in one task, each of another bike", many_bookings, 100, mutate)
    _tenfold("100 and 1,000 bookings of one bike", partial(many_bookings, of_one_bike=True), 100, mutate)
    print("A scenario of 50 KB and of 500 KB")
    with TemporaryDirectory() as name:
        small, large = (
            ["diff", *(long_scenario(Path(name, f"{size}-{seed}"), size, seed) for seed in (0, 1))]
            for size in (50, 500)
        )
        _compare("diff", small, large)
