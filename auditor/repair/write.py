"""Put repairs into the benchmark's own files: all of them or none."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from auditor.benchmark import Benchmark, Source
from auditor.errors import AuditError
from auditor.files import cache_dir, datasets_dir, reading
from auditor.repair.patch import Change
from auditor.sources import catalog
from auditor.sources.detect import detect

Snapshot = Mapping[Path, str]
"""The hash of each file that a repair could edit, by its real path."""

_USE_A_COPY = "Give the folder of your own copy, or use --out and apply fix.patch there."


def check_source(source: str | Path) -> None:
    """Refuse to write to a catalog name. Call it before any work is done or paid for."""
    if isinstance(source, str) and source in catalog.entries():
        raise AuditError(f"--write changes your own files, and {source} is a name in the catalog. {_USE_A_COPY}")
    _check_own(Path(os.path.expanduser(source)))  # noqa: PTH111 (Path.expanduser raises on a name such as ~old)


def check_editable(source: str) -> None:
    """Refuse a kind of file that no patch can mend, before the audit."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (as above)
    if source in catalog.entries():
        return
    try:
        kind, _ = detect(Source(source, path))
    except AuditError:
        return  # Loading it, with the user's options, gives the better message.
    if kind.not_editable:
        raise AuditError(f"{source} cannot be repaired. {kind.not_editable}")


def _check_own(path: Path) -> None:
    for kept in (cache_dir() / "benchmarks", datasets_dir()):
        if path.resolve().is_relative_to(kept.resolve()):
            raise AuditError(f"--write changes your own files, and {path} belongs to the catalog. {_USE_A_COPY}")


def snapshot(benchmark: Benchmark) -> Snapshot:
    """Take it as soon as the benchmark is loaded, since an audit can run for long enough that someone edits a file."""
    files = {place.file for task in benchmark.tasks for place in (task.place, *task.places.values()) if place}
    if benchmark.folder:  # the database, and a second copy of the tasks
        files.update(benchmark.folder.glob("*.json"))
    return {file.resolve(): _hash(file) for file in files if file.is_file()}


def _hash(file: Path) -> str:
    with reading(file):
        return catalog.sha256(file.read_bytes())


def write(benchmark: Benchmark, changed: Sequence[Change], seen: Snapshot) -> None:
    """Replace the files, unless one differs from the snapshot. A link stays a link, and a file keeps its mode."""
    is_own_folder = benchmark.folder == Path(benchmark.name)  # which can have the same name as one in the catalog
    if benchmark.name in catalog.entries() and not is_own_folder:
        check_source(benchmark.name)
    for change in changed:
        _check_own(change.file)
        if not seen.get(change.file.resolve()) == catalog.sha256(change.old) == _hash(change.file):
            raise AuditError(f"{change.file} has changed since it was read, so nothing was written. Run the fix again.")
        if not os.access(change.file, os.W_OK):
            raise AuditError(f"{change.file} is read-only, so nothing was written.")
    try:
        _replace_all(changed)
    except OSError as error:
        raise AuditError(f"Cannot write {error.filename or benchmark.name}: {error.strerror}.") from error


def _replace_all(changed: Sequence[Change]) -> None:
    """Both versions of every file are put beside it first, so that undoing a replacement needs no room on the disk."""
    staged: list[tuple[Path, Path]] = []
    try:
        for change in changed:
            file = change.file.resolve()
            folder = Path(tempfile.mkdtemp(dir=file.parent, prefix=".audit-"))
            staged.append((file, folder))
            shutil.copy2(file, folder / "old")
            (folder / "new").write_bytes(change.new)
            shutil.copymode(file, folder / "new")
        _swap(staged)
    finally:
        for _, folder in staged:
            shutil.rmtree(folder, ignore_errors=True)


def _swap(staged: Sequence[tuple[Path, Path]]) -> None:
    try:
        for file, folder in staged:
            (folder / "new").replace(file)
    except BaseException:  # an interrupt too
        for file, folder in staged:
            if not (folder / "new").exists():
                (folder / "old").replace(file)
        raise
