"""Standard output and standard error that are closed, full, or no longer read."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from auditor.errors import AuditError


class _Outlet:
    """A stream that keeps its first fault and discards the rest, so that the command still writes its files."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.fault: OSError | None = None
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._keeping_faults():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._keeping_faults():
            self._stream.flush()

    @contextmanager
    def _keeping_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            self.fault = self.fault or fault
            # Python flushes the stream once more as it exits, and would fail again.
            with _nowhere() as sink:
                os.dup2(sink.fileno(), self._stream.fileno())


def _nowhere() -> TextIO:
    return open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123


@contextmanager
def standard_streams() -> Iterator[Callable[[], None]]:
    """Yields a function that raises if output was wanted and lost.

    Nobody wants a stream that was closed from the start, or a pipe whose reader has left, as `head` does.
    """
    sys.stdout, sys.stderr = sys.stdout or _nowhere(), sys.stderr or _nowhere()
    out, err = _Outlet(sys.stdout), _Outlet(sys.stderr)

    def check_delivered() -> None:
        out.flush()
        if out.fault and not isinstance(out.fault, BrokenPipeError):
            raise AuditError(f"Cannot write standard output: {out.fault.strerror}.") from out.fault

    with redirect_stdout(out), redirect_stderr(err):
        try:
            yield check_delivered
        finally:
            out.flush()
            err.flush()
