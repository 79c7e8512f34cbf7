"""Which format a source is in, and which file of a folder holds the tasks."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Format, Source
from auditor.benchmark.values import listing
from auditor.errors import AuditError
from auditor.files import present, reading
from auditor.sources.documents import SUFFIXES
from auditor.sources.formats import FORMATS, format_named

_DOMAIN_DEPTH = 4  # as in data/tau2/domains/NAME
_USUAL_FILE = "tasks.json"
_COMPANION = re.compile(r"(db|user_db|tools|split_.*)\.json|[.~].*")


def detect(source: Source) -> tuple[Format, Source]:
    """The format, and the source with its file of tasks filled in."""
    if not source.path.is_dir():
        source = replace(source, file=source.path)
    elif present(source.path / _USUAL_FILE):
        source = replace(source, file=source.path / _USUAL_FILE)
    elif of_folder := _recognised(source, FORMATS):
        return of_folder, source
    else:
        source = _only_set(source)
    *particular, general = FORMATS
    return _recognised(source, particular) or format_named(general), source


def _recognised(source: Source, names: Iterable[str]) -> Format | None:
    return next((one for one in map(format_named, names) if one.recognises(source)), None)


def _only_set(source: Source) -> Source:
    folder = source.path
    with reading(folder):
        files = [file for file in sorted(folder.iterdir()) if file.is_file() and file.suffix.lower() in SUFFIXES]
    files = [file for file in files if not _COMPANION.fullmatch(file.name)]
    # A lone file is read whatever it holds, so that the user learns what is wrong with it.
    sets = files if len(files) == 1 else [file for file in files if _holds_tasks(replace(source, file=file))]
    if not sets:
        remedy = f"Give the folder of one domain, or its tasks file.{_domains_in(folder)}"
        raise AuditError(f"{folder}: no {_USUAL_FILE} here. {remedy}")
    if len(sets) > 1:
        names = listing([file.name for file in sets], 12)
        raise AuditError(f"{folder} holds {len(sets)} sets of tasks: {names}. Give one of these files.")
    return replace(source, file=sets[0])


def _holds_tasks(source: Source) -> bool:
    try:
        return _recognised(source, FORMATS) is not None
    except AuditError:
        return False


def _domains_in(folder: Path) -> str:
    """A sentence that names the nearest domains, for someone who gave the root of a repository."""
    for depth in range(1, _DOMAIN_DEPTH + 1):
        if domains := sorted(str(file.parent) for file in folder.glob("[!.]*/" * depth + _USUAL_FILE)):
            return f" There is one in: {listing(domains)}"
    return ""
