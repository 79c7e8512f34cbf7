"""How `run` and `check` hand over a report."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from auditor.cli.auditing import AuditFlags
from auditor.cli.models import Models
from auditor.cli.options import print_document, print_json, tell
from auditor.cli.repairing import repairs_by_code

if TYPE_CHECKING:
    from auditor.pipeline import Examination


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    MARKDOWN = "markdown"
    CSV = "csv"


ReportFormatOption = Annotated[ReportFormat, Option("--format", help="What standard output holds.")]


def deliver_report(
    result: "Examination",
    how: AuditFlags,
    asked: Models,
    out: Path | None,
    format: ReportFormat,
    decisions: dict[str, Any] | None = None,
) -> None:
    """The files and any format but text, which each command prints in its own way."""
    report = result.report
    if out:
        from auditor.files import write_files
        from auditor.report.page.review_page import review_page

        asked.save_verdicts(out)
        page = review_page(report, result.cases, decisions, repairs_by_code(result, how))
        write_files({out / "report.json": report.to_json(), out / "report.html": page})
        tell(f"Wrote {out / 'report.html'} and {out / 'report.json'}")
    if format is ReportFormat.JSON:
        print_json(report)
    elif format is ReportFormat.SARIF:
        from auditor.report.sarif import as_sarif

        print(as_sarif(report, result.cases), end="")
    elif format is ReportFormat.MARKDOWN:
        from auditor.report.markdown import as_markdown

        print_document(as_markdown(report))
    elif format is ReportFormat.CSV:
        from auditor.report.findings_csv import findings_csv

        print_document(findings_csv(report))
