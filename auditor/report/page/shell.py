"""The document around a page's body."""

import base64
import hashlib
import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import Any


def _asset(name: str) -> str:
    return (files("auditor.report.page") / name).read_text(encoding="utf-8")


def document(
    title: str, body: str = "", data: Any = None, scripts: Sequence[str] = (), styles: Sequence[str] = ()
) -> str:
    script = "\n".join(map(_asset, scripts))
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{allowed}'"
    # With no `<` in it, the data cannot end its own element.
    embedded = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")
    program = f'<script id="data" type="application/json">{embedded}</script>\n<script>{script}</script>' * bool(script)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{"".join(map(_asset, ("style.css", "reading.css", *styles)))}</style>
<body>
{body}
{program}
</body>
</html>
"""
