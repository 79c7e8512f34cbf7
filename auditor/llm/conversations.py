"""Many conversations at once, each going at its own pace."""

import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import closing
from typing import Any

from auditor.llm.chat import Conversation, Question, Result

_STOPPING = "Stopping when the calls in flight end, since they are paid for. Press Ctrl-C again to abandon them."


def hold_all(
    conversations: Iterable[Conversation[Result]],
    answer: Callable[[Question], Any],
    on_end: Callable[[], None],
    concurrency: int,
    stop: threading.Event,
) -> list[Result]:
    """Each conversation's result. One stays in one thread, in which `answer` and `on_end` are called too."""
    waiting = enumerate(conversations)
    taking = threading.Lock()
    results: dict[int, Result] = {}

    def hold(position: int, conversation: Conversation[Result]) -> None:
        reply = None
        while not stop.is_set():
            try:
                question = conversation.send(reply)
            except StopIteration as end:
                results[position] = end.value
                return
            reply = answer(question)

    def work() -> None:
        while not stop.is_set():
            with taking:
                taken = next(waiting, None)
            if taken is None:
                return
            try:
                with closing(taken[1]):
                    hold(*taken)
            except BaseException:
                stop.set()
                raise
            finally:
                on_end()

    workers: list[Future[None]] = []
    try:
        workers.extend(_in_background(work) for _ in range(concurrency))
        if wait(workers, return_when=FIRST_EXCEPTION).not_done:
            stop.set()
            wait(workers)
    except KeyboardInterrupt:
        stop.set()
        print(_STOPPING, file=sys.stderr)
        wait(workers)
        raise
    for worker in workers:
        worker.result()
    return [results[position] for position in range(len(results))]


def _in_background(work: Callable[[], None]) -> Future[None]:
    """Not in a `ThreadPoolExecutor`, whose threads keep the process alive as long as a call hangs."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
