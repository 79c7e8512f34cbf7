"""The tables of a SQLite file. Neither the file nor its folder is ever written to."""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from auditor.errors import AuditError
from auditor.files import reading
from auditor.sources.database.tables import Table, keyed, unpacked

_JOURNALS = ("-wal", "-journal")
_TRUTHS = {0: False, 1: True, "false": False, "true": True, "f": False, "t": True}
# Up to this size a BLOB may be an id or a hash, and is kept whole.
_SHORT_BLOB = 32


def read_sqlite(file: Path) -> dict[str, Any]:
    tables, place = {}, str(file)
    with reading(file):
        try:
            with _opened(file.resolve()) as connection:
                connection.text_factory = lambda content: content.decode(errors="replace")
                for name in _table_names(connection):
                    place = f"{file}, table '{name}'"
                    tables[name] = _table(connection, name)
        except sqlite3.Error as error:
            raise AuditError(f"{place}: SQLite cannot read it: {error}.") from error
        except ValueError as error:
            raise AuditError(f"{place}: {error}.") from error
    return tables


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    journals = [journal for ending in _JOURNALS if (journal := Path(f"{file}{ending}")).is_file()]
    if not journals:
        # With `mode=ro` alone, SQLite leaves two files beside a database that is in WAL mode.
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro&immutable=1", uri=True)) as connection:
            yield connection
        return
    # A journal holds part of the content, and SQLite must write to apply it.
    with TemporaryDirectory() as scratch:
        for part in (file, *journals):
            shutil.copyfile(part, Path(scratch, part.name))
        with closing(sqlite3.connect(Path(scratch, file.name))) as connection:
            yield connection


def _table_names(connection: sqlite3.Connection) -> list[str]:
    """Without views, which repeat the tables, and without SQLite's own, such as those behind a search index."""
    names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    shadows = {name for _, name, kind, *_ in connection.execute("PRAGMA table_list") if kind == "shadow"}
    return [name for name in names if name not in shadows and not name.startswith("sqlite_")]


def _table(connection: sqlite3.Connection, name: str) -> Table:
    declared = connection.execute("SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", [name])
    names, kinds, in_key = zip(*declared, strict=True)
    # Through an index, the rows could come in another order than the table's.
    stored = connection.execute(f"SELECT {', '.join(map(_quoted, names))} FROM {_quoted(name)} NOT INDEXED").fetchall()
    columns = [
        unpacked([_value(row[position], kind) for row in stored], column)
        for position, (column, kind) in enumerate(zip(names, kinds, strict=True))
    ]
    rows = [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return keyed(name, names, rows, [column for column, part in zip(names, in_key, strict=True) if part])


def _quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _value(cell: Any, kind: str) -> Any:
    if isinstance(cell, bytes):
        if len(cell) <= _SHORT_BLOB:
            return cell.hex()
        return f"BLOB of {len(cell)} bytes, SHA-256 {hashlib.sha256(cell).hexdigest()}"
    if kind.upper().startswith("BOOL"):
        return _TRUTHS.get(cell.lower() if isinstance(cell, str) else cell, cell)
    return cell
