"""Conversations that are needed again later wait in a temporary file, so that memory holds one at a time."""

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, Any

from auditor.errors import AuditError

Message = dict[str, Any]


class Shelf:
    """Its file has no name, and goes with the last conversation that is on it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._in_hand: tuple[int, list[Message]] | None = None

    def put(self, messages: Sequence[Message]) -> Sequence[Message]:
        """The same messages, which are read back whenever they are looked at."""
        if not messages or isinstance(messages, _Shelved):
            return messages
        try:
            with self._lock:
                place = self._file.seek(0, os.SEEK_END)
                pickle.dump(list(messages), self._file)
                self._file.flush()
        except OSError as error:
            raise AuditError(
                f"Cannot keep the conversations in a temporary file: {error.strerror}. "
                "Set TMPDIR to a folder with as much room as the runs take."
            ) from error
        return _Shelved(self, place, len(messages))

    def take(self, place: int) -> list[Message]:
        with self._lock:
            if self._in_hand is None or self._in_hand[0] != place:
                self._file.seek(place)
                self._in_hand = place, pickle.load(self._file)
            return self._in_hand[1]

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the shelf)
        weakref.finalize(self, file.close)
        return file


class _Shelved(Sequence[Message]):
    def __init__(self, shelf: Shelf, place: int, length: int) -> None:
        self._shelf, self._place, self._length = shelf, place, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._shelf.take(self._place)[index]

    def __iter__(self) -> Iterator[Message]:
        return iter(self._shelf.take(self._place))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
