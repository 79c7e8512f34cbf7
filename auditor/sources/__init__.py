"""Names and files in, a `Benchmark` out."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Benchmark, Format, Source
from auditor.errors import AuditError, OtherFormat, suggestion
from auditor.files import present
from auditor.sources import catalog
from auditor.sources.detect import detect
from auditor.sources.formats import claimed, format_named, grade
from auditor.sources.tool_code import with_code

__all__ = ["format_named", "grade", "load"]


def load(
    source: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    policy: str | Path | None = None,
    tools: str | Path | None = None,
    scorer: str | None = None,
    grading: str | Sequence[str] | None = None,
) -> Benchmark:
    """Read a catalog name, a folder or a tasks file. Write `./demo` for a folder with a catalog name.

    `columns` gives a plain table's headings by field. `policy` and `tools` replace the source's own files.
    `scorer` chooses among the scores of a log. `grading` states how a plain table is graded, as in `"state,words"`.
    """
    name = str(source)
    is_listed = isinstance(source, str) and name in catalog.entries()
    wanted = Source(
        name,
        catalog.locate(name) if is_listed else _existing(name),
        columns=columns or {},
        policy=_path(policy) if policy else None,
        tools=_path(tools) if tools else None,
        scorer=scorer,
        grading=(grading,) if isinstance(grading, str) else tuple(grading or ()),
    )
    # The catalog's folders are all τ domains, so they need not wait for detection.
    if is_listed and wanted.path.is_dir():
        return _read(format_named("tau"), wanted)
    plugged, faults = claimed(wanted)
    try:
        return replace(_read(*plugged) if plugged else _read_detected(*detect(wanted)), plugin_faults=faults)
    except AuditError as error:
        if plugged or not faults:
            raise
        # The source may be in the very format whose plug-in failed.
        raise AuditError("\n".join([str(error), *(p.failure(cause) for p, cause in faults.items())])) from None


def _read_detected(kind: Format, source: Source) -> Benchmark:
    """A format is recognised by a few keys, which a file of another kind can have too."""
    from auditor.sources import lookalike

    if source.columns:
        return _read(format_named("table") if lookalike.only_looks_like(kind, source) else kind, source)
    try:
        benchmark = _read(kind, source)
    except OtherFormat as other:
        raise lookalike.refusal(source, str(other)) from None
    except AuditError:
        if kind.has_columns and (error := lookalike.other_kind(source)):
            raise error from None
        raise
    if fault := lookalike.shared_fault(kind, benchmark):
        raise lookalike.refusal(source, f"{source.file or source.path}: {fault}")
    return replace(benchmark, remarks=(*benchmark.remarks, *lookalike.run_remarks(kind, source, benchmark)))


def _read(kind: Format, source: Source) -> Benchmark:
    if (source.columns or source.grading) and not kind.has_columns:
        option = "--column" if source.columns else "--grading"
        raise AuditError(f"{option} is for a plain table, and {source.name} is not one.")
    return replace(with_code(kind.read(source)), scorer=source.scorer, grading=source.grading)


def _path(name: str | Path) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on a name such as ~old)


def _existing(name: str) -> Path:
    if not name or not present(path := _path(name)):
        hint = suggestion(name, catalog.entries())
        raise AuditError(f"'{name}' is no file, folder or catalog name.{hint} `audit list` shows the catalog.")
    return path
