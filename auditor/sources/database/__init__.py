"""A benchmark's database, as JSON, TOML, SQLite or a folder of CSV tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from auditor.benchmark import Task
from auditor.errors import AuditError
from auditor.files import present, read_json, read_toml
from auditor.sources.database.csv_tables import read_csv_tables, table_files
from auditor.sources.database.sqlite import read_sqlite

_DOCUMENTS = {".json": read_json, ".toml": read_toml}


def databases_in(folder: Path, stem: str = "db") -> list[Path]:
    """Each file or folder that is a database of this name. The first is the one that is read."""
    files = [folder / f"{stem}{suffix}" for suffix in (*_DOCUMENTS, ".sqlite")]
    return [*filter(present, files), *([folder / stem] if table_files(folder / stem) else [])]


def read_database(folder: Path, stem: str, tasks: Sequence[Task] = ()) -> dict[str, Any]:
    """A CSV file has no types, so the calls of the `tasks` help to tell text from numbers."""
    if not (found := databases_in(folder, stem)):
        return {}
    place = found[0]
    if place.suffix in _DOCUMENTS:
        data = _DOCUMENTS[place.suffix](place)
        if not isinstance(data, dict):
            raise AuditError(f"{place}: expected an object of tables at the top level.")
        return data
    if len(found) > 1:
        raise AuditError(f"{folder} holds two databases: {_names(found)}. Move or rename the one that is not in use.")
    return read_sqlite(place) if place.suffix == ".sqlite" else read_csv_tables(place, tasks)


def unread_databases(folder: Path, *stems: str) -> tuple[str, ...]:
    """A remark for each database that has a rival."""
    return tuple(
        f"{folder} holds {len(found)} databases: {_names(found)}. Only {found[0].name} is read. "
        "Move or rename it to audit another."
        for found in (databases_in(folder, stem) for stem in stems)
        if len(found) > 1
    )


def _names(places: Sequence[Path]) -> str:
    return " and ".join(place.name if place.suffix else f"{place.name}/" for place in places)
