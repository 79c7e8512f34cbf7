"""Spread a long loop over forked processes, which inherit its data and send back only results."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO, NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 4
# Whatever a process reads is copied for as long as the workers live, so a long loop gets new ones in rounds.
_MOST_IN_A_SHARE = 4_000
# Done before forking, so that what is built on first use is built once.
_WARM_UP = 16


def processes() -> int:
    """How many processes may share a loop. Forking is safe only on Linux, and only with no other thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)


def spread(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order. It may run in another process, so it must not rely on side effects.

    The share of a worker that fails is done again here, so an error is raised just as a plain loop would raise it.
    """
    count = processes()
    if count == 1:
        return list(map(work, items))
    results = list(map(work, items[:_WARM_UP]))
    for start in range(_WARM_UP, len(items), _MOST_IN_A_SHARE * count):
        results += _round(work, items[start : start + _MOST_IN_A_SHARE * count], count)
    return results


def _round(work: Callable[[Item], Result], items: Sequence[Item], count: int) -> list[Result]:
    own, *shares = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
    with ExitStack() as cleanup:
        # The collector writes to each object that it visits, which would copy the pages that are shared.
        if not gc.get_freeze_count():
            gc.freeze()
            cleanup.callback(gc.unfreeze)
        pipes = [_start(work, share, cleanup) for share in shares]
        results = list(map(work, own))
        for share, pipe in zip(shares, pipes, strict=True):
            sent = None
            with suppress(EOFError, pickle.UnpicklingError):
                sent = pickle.load(pipe) if pipe else None
            results += map(work, share) if sent is None else sent
    return results


def _start(work: Callable[[Item], object], share: Sequence[Item], cleanup: ExitStack) -> BinaryIO | None:
    """The pipe that a new worker answers on, or None if the system has no room for one."""
    parent = os.getpid()
    # Ctrl-C waits until the worker is sure to be stopped. The worker never hears it.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        reading, writing = os.pipe()
        pipe = cleanup.enter_context(os.fdopen(reading, "rb"))
        with os.fdopen(writing, "wb") as answer:
            if not (worker := os.fork()):
                _serve(work, share, answer, pipe, parent)
            cleanup.callback(_stop, worker)
        return pipe
    except OSError:
        return None
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(
    work: Callable[[Item], object], share: Sequence[Item], answer: BinaryIO, other_end: BinaryIO, parent: int
) -> NoReturn:
    try:
        other_end.close()
        results = []
        for item in share:
            if os.getppid() != parent:  # it was killed, and nobody waits for the rest
                break
            results.append(work(item))
        else:
            pickle.dump(results, answer)
            answer.flush()
    finally:
        os._exit(0)  # without the parent's exit handlers and unflushed output


def _stop(worker: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)
