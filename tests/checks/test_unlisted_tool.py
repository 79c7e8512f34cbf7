import json

import pytest
from support import found

from auditor import audit

TOOLS = [{"name": "web-search"}, {"name": "save_page"}]
SERVERS = [
    {"name": "web", "tools": TOOLS},
    {"name": "more", "tools": {"b": {"tools": [TOOLS[0] | {"description": "B"}]}}},
]


@pytest.mark.parametrize("tools", [TOOLS, SERVERS])
@pytest.mark.parametrize(
    ("cell", "unlisted"),
    [
        ("1. web-search\n2. save_pages", ["save_pages"]),
        (["web", "save_page"], ["web"]),
        ("- `web-search`, save_page", []),
        ("A web browser", []),
    ],
)
def test_each_needed_tool_is_looked_up(tmp_path, tools, cell, unlisted):
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    (tmp_path / "set.json").write_text(json.dumps([{"question": "Save it.", "answer": "Done", "required_tools": cell}]))
    assert [finding.subject for finding in found(audit(tmp_path / "set.json").tasks[0], "unlisted-tool")] == unlisted


def test_livemcpbench_has_five(data):
    report = audit(data / "livemcpbench/all_annotations.json")
    assert sum(bool(found(task, "unlisted-tool")) for task in report.tasks) == 5
