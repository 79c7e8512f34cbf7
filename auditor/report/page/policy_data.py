"""What the Policy tab needs beyond the report."""

from typing import Any

from markdown_it import MarkdownIt

from auditor.benchmark import Benchmark
from auditor.report.model import Report

# A policy is its users' text: its HTML, images and links stay as they were typed.
_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable(["image", "link", "autolink", "reference"])


def policy_data(report: Report, benchmark: Benchmark) -> dict[str, Any]:
    return {
        "html": [_MARKDOWN.render(item.text) for item in report.policy.items],
        "counted": sum(task.scores.get("complexity") is not None for task in report.tasks),
        "tasks": len(benchmark.tasks),
    }
