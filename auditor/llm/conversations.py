"""Many conversations at once, each going at its own pace."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any

from auditor.llm.chat import Conversation, Question, Result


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

    # Calls in flight are already paid for, so even an interrupt waits to cache them.
    with ThreadPoolExecutor(concurrency) as pool:
        try:
            workers = [pool.submit(work) for _ in range(concurrency)]
            wait(workers, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for worker in workers:
        worker.result()
    return [results[position] for position in range(len(results))]
