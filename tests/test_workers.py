import os
import signal
import sys
import threading

import pytest

from auditor import audit, workers
from auditor.errors import AuditError
from auditor.witnesses import checks
from auditor.workers import processes, spread

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),  # the test runner may have threads
]
ITEMS = range(100)


@pytest.fixture
def forked(monkeypatch):
    """The ids of the workers. None may outlive the loop."""
    started, fork = [], os.fork

    def noting():
        started.append(fork())
        return started[-1]

    monkeypatch.setattr(workers, "processes", lambda: 3)
    monkeypatch.setattr(os, "fork", noting)
    yield started
    for worker in started:
        with pytest.raises(ChildProcessError):
            os.waitpid(worker, os.WNOHANG)


def test_results_come_in_order_from_several_processes(forked):
    numbers, places = zip(*spread(lambda n: (n, os.getpid()), ITEMS), strict=True)
    assert numbers == tuple(ITEMS) and set(places) == {os.getpid(), *forked} and len(forked) == 2


def test_a_long_loop_gets_new_workers_so_that_none_copies_all_the_data(forked, monkeypatch):
    monkeypatch.setattr(workers, "_MOST_IN_A_SHARE", 10)
    numbers, places = zip(*spread(lambda n: (n, os.getpid()), ITEMS), strict=True)
    assert numbers == tuple(ITEMS) and max(map(places.count, forked)) == 10


def test_an_audit_is_the_same_with_workers(forked, monkeypatch):
    serial = audit("demo")
    assert not forked
    monkeypatch.setattr(checks, "_LEAST_SPREAD", 1)
    monkeypatch.setattr(workers, "_WARM_UP", 1)
    assert audit("demo").model_dump_json() == serial.model_dump_json() and forked


@pytest.mark.parametrize("first", [3, 20, 60, 99])
def test_the_first_error_is_raised_wherever_it_happens(forked, first):
    def work(n):
        if n >= first:
            raise AuditError(f"item {n}")

    with pytest.raises(AuditError, match=f"item {first}$"):
        spread(work, ITEMS)


def test_the_share_of_a_worker_that_dies_is_done_again(forked):
    parent = os.getpid()
    assert spread(lambda n: n if os.getpid() == parent else os._exit(1), ITEMS) == list(ITEMS)


def test_the_loop_runs_where_no_process_can_start(forked, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert spread(str, ITEMS) == list(map(str, ITEMS))


def test_ctrl_c_stops_the_workers(forked):
    parent = os.getpid()

    def work(n):
        if os.getpid() != parent:
            signal.pause()
        elif forked:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        spread(work, ITEMS)
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, ())


def test_a_program_with_threads_is_not_forked():
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    count = processes()
    done.set()
    thread.join()
    assert count == 1
