"""A study as files: JSON, a CSV for each table, its plot and its page."""

import json
from pathlib import Path

from auditor.files import write_files
from auditor.report.page.study_page import study_page
from auditor.report.plot import draw
from auditor.report.study import Study
from auditor.sources.sheet import as_csv


def write_study(study: Study, folder: Path) -> None:
    svg = draw(study.plot) if study.plot else None
    files = {".json": json.dumps(study.as_json(), indent=2, ensure_ascii=False) + "\n", ".html": study_page(study, svg)}
    # A table with no rows is written only to replace an earlier one that had some.
    tables = (table for table in study.tables if table.rows or (folder / f"{study.name}-{table.name}.csv").exists())
    files |= {f"-{table.name}.csv": as_csv(table.rows) for table in tables} | ({".svg": svg} if svg else {})
    write_files({folder / f"{study.name}{ending}": content for ending, content in files.items()})


def write_page(study: Study, folder: Path) -> Path:
    """The page alone."""
    page = folder / f"{study.name}.html"
    write_files({page: study_page(study, draw(study.plot) if study.plot else None, has_csvs=False)})
    return page
