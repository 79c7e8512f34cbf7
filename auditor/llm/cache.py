"""Answers, kept in SQLite as they arrive. Several processes can share the file."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from auditor.benchmark.values import digest
from auditor.errors import AuditError
from auditor.files import check_version
from auditor.llm.chat import Question
from auditor.llm.request import Failure

FORMAT_VERSION = 1

_TABLES = (
    "CREATE TABLE IF NOT EXISTS answers (server TEXT, request TEXT, text TEXT, PRIMARY KEY (server, request))",
    "CREATE TABLE IF NOT EXISTS batches (server TEXT, model TEXT, id TEXT, requests TEXT, PRIMARY KEY (server, id))",
)
# Made when first needed. Releases that do not know it pass it by, so the format's version stays.
_QUEUES = "CREATE TABLE IF NOT EXISTS queues (server TEXT, model TEXT, room INT, time REAL, UNIQUE (server, model))"
# An account's limits change, and finding one out again is free.
_QUEUE_MEMORY = 7 * 24 * 3600


class Cache:
    """`server` is a hash of the base URL and the sampling options: with others, a model's name means other answers."""

    def __init__(self, path: Path, server: str) -> None:
        self._path = path
        self._server = server
        self._lock = threading.Lock()
        self.read_only = path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._address(), uri=True, timeout=60, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from error
        try:
            self._prepare()
        except AuditError:
            self.close()
            raise

    def _address(self) -> str:
        address = self._path.absolute().as_uri()
        if not self.read_only:
            return address
        # Even to read, SQLite makes a write-ahead log beside the file, unless it is told that nothing changes.
        return address + ("?mode=ro" if Path(f"{self._path}-wal").exists() else "?immutable=1")

    def _prepare(self) -> None:
        [(version,)] = self._run("PRAGMA user_version")
        check_version(version, FORMAT_VERSION, self._path)
        if self.read_only:
            return
        # By default each answer waits for the disk, and every other call waits behind it. With a write-ahead log
        # a killed process still loses nothing. The switch fails while another process is making it, which is as good.
        with suppress(sqlite3.OperationalError):
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute("PRAGMA synchronous = NORMAL")
        if version == 0:
            for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"):
                self._run(statement)

    def _unusable(self, error: Exception | str) -> AuditError:
        return AuditError(f"Cannot use the cache {self._path}: {error}. Set AUDIT_CACHE_DIR to another folder.")

    def _run(self, statement: str, *parameters: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def get(self, request: str) -> str | None:
        rows = self._run("SELECT text FROM answers WHERE server = ? AND request = ?", self._server, request)
        return str(rows[0][0]) if rows else None

    def answer(self, question: Question) -> Any:
        """The stored answer if it is valid, or else None."""
        parsed = question.parse(text) if (text := self.get(question.id)) else None
        return None if isinstance(parsed, Failure) else parsed

    @contextmanager
    def alone_with(self, work: str) -> Iterator[None]:
        """Around work that costs money, so that no two threads or runs both pay for it. A killed run lets go."""
        from filelock import FileLock

        if self.read_only:
            raise self._unusable("it is read-only, and lacks answers that would be paid for and then lost")
        file = self._path.with_name("locks") / digest([self._server, work], 32)
        try:
            held = FileLock(file).acquire()
        except OSError as error:
            raise self._unusable(error) from error
        with held:
            yield
            # Whoever waits for an answered request finds the answer, so its lock has no more use.
            if self.get(work):
                with suppress(OSError):
                    file.unlink()

    def put(self, answers: Iterable[tuple[str, str]]) -> None:
        """Store request ids with their answers, in one transaction."""
        if self.read_only:  # these came from a file, and cost nothing to read again
            return
        rows = [(self._server, request, text.encode(errors="replace").decode()) for request, text in answers]
        try:
            with self._lock, self._database:
                self._database.execute("BEGIN IMMEDIATE")
                self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def batches(self, model: str) -> dict[str, list[str]]:
        """The requests of each batch that was submitted and not yet collected."""
        rows = self._run("SELECT id, requests FROM batches WHERE server = ? AND model = ?", self._server, model)
        return {batch: json.loads(requests) for batch, requests in rows}

    def add_batch(self, model: str, batch: str, requests: Sequence[str]) -> None:
        """A batch that is known already keeps its requests."""
        self._run("INSERT OR IGNORE INTO batches VALUES (?, ?, ?, ?)", self._server, model, batch, json.dumps(requests))

    def drop_batch(self, batch: str) -> None:
        self._run("DELETE FROM batches WHERE server = ? AND id = ?", self._server, batch)

    def queue_room(self, model: str) -> int | None:
        """The tokens that may wait in the model's batches, if the server has lately refused more."""
        self._run(_QUEUES)
        query = "SELECT room FROM queues WHERE server = ? AND model = ? AND time > ?"
        rows = self._run(query, self._server, model, time.time() - _QUEUE_MEMORY)
        return int(rows[0][0]) if rows else None

    def set_queue_room(self, model: str, room: int) -> None:
        self._run(_QUEUES)
        self._run("INSERT OR REPLACE INTO queues VALUES (?, ?, ?, ?)", self._server, model, room, time.time())

    def close(self) -> None:
        with self._lock:
            self._database.close()
