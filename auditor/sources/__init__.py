"""Names and files in, a `Benchmark` out."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Benchmark
from auditor.errors import AuditError, suggestion
from auditor.files import present, read_text
from auditor.sources import catalog, tau
from auditor.sources.policy import split_policy
from auditor.sources.tool_code import with_code


def load(
    source: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    policy: str | Path | None = None,
    tools: str | Path | None = None,
) -> Benchmark:
    """Read a catalog name, a folder or a tasks file. Write `./demo` for a folder with a catalog name.

    `columns` gives a plain table's headings by field. `policy` and `tools` replace the source's own files.
    """
    name, columns = str(source), columns or {}
    policy_file, tools_file = _path(policy) if policy else None, _path(tools) if tools else None
    if isinstance(source, str) and name in catalog.entries():
        benchmark = tau.read(catalog.locate(name), name, policy_file, tools_file)
    else:
        # A catalog name is always τ, and need not wait for the other formats to be imported.
        from auditor.sources import bfcl, detect, table

        path = _existing(name)
        file = detect.tasks_file(path, columns) if path.is_dir() else path
        kind = detect.format_of(file) if file else "tau"
        if file and kind == "table":
            return with_code(table.read(file, name, columns, policy_file, tools_file))
        if file and kind == "bfcl":
            benchmark = bfcl.read(file, name, tools_file)
            benchmark = replace(benchmark, policy=split_policy(read_text(policy_file))) if policy_file else benchmark
        else:
            # Given a folder, τ's reader chooses between tasks.json and tasks/ itself.
            benchmark = tau.read(file if file and file.name != "tasks.json" else path, name, policy_file, tools_file)
    if columns:
        raise AuditError(f"--column is for a plain table, and {name} is not one.")
    return with_code(benchmark)


def _path(name: str | Path) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on a name such as ~old)


def _existing(name: str) -> Path:
    if not name or not present(path := _path(name)):
        hint = suggestion(name, catalog.entries())
        raise AuditError(f"'{name}' is no file, folder or catalog name.{hint} `audit list` shows the catalog.")
    return path
