"""A task's tools and its authors' own solution, as rows for the terminal and the page."""

import sys

from auditor.benchmark.policy import squeezed
from auditor.benchmark.tool import by_server
from auditor.checks.case import Case
from auditor.evidence.text import clip

_LONGEST = 600


def reference_rows(case: Case, whole: bool = False) -> dict[str, str]:
    """By label. Empty for a task with no reference."""
    task, offered = case.task, case.offered
    if (reference := task.reference) is None:
        return {}
    rows: dict[str, str] = {}
    longest = sys.maxsize if whole else _LONGEST
    if task.tools is not None:
        rows |= {f"enabled: {server}": ", ".join(names) for server, names in by_server(offered.values()).items()}
    for number, name in enumerate(task.needed_tools, 1):
        servers = ", ".join(offered[name].servers) if name in offered else "not on offer" if offered else ""
        rows[f"tool {number}"] = f"{name} ({servers})" if servers else name
    for number, call in enumerate(reference.calls, 1):
        result = "none was recorded" if call.result is None else squeezed(call.result)
        size = f" ({len(result):,} characters)" if len(result) > longest else ""
        rows[f"call {number}"] = clip(str(call.action), longest)
        rows[f"result {number}"] = f"{'failed: ' * call.failed}{clip(result, longest)}{size}"
    return rows | ({"answer": reference.answer} if reference.answer else {})
