"""Requests and answers as files, in the OpenAI batch format."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from auditor.errors import AuditError
from auditor.files import read_text
from auditor.llm.chat import CHAT_PREFIX
from auditor.llm.request import Failure
from auditor.llm.wire import read_row


def rows_in(text: str) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each line's number and row. A line that is no row costs only itself, and gives None."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            yield number, row if isinstance(row, dict) and isinstance(row.get("custom_id"), str) else None


def read_answers(files: Sequence[str | Path]) -> dict[str, list[str | Failure]]:
    """Every answer to each request, in the order given."""
    answers: dict[str, list[str | Failure]] = defaultdict(list)
    for file in map(Path, files):
        rows = list(rows_in(read_text(file)))
        if rows and not any(row for _, row in rows):
            raise AuditError(f"{file}: no line is a JSON object with a custom_id. Give batch results as JSON Lines.")
        for number, row in rows:
            if row is None:
                print(f"{file}, line {number}: not a JSON object with a custom_id; skipped.", file=sys.stderr)
            elif "body" in row and "response" not in row:
                raise AuditError(f"{file}, line {number}: this is a request, not an answer.")
            elif "answer" in row:
                answer = row["answer"]
                if isinstance(answer, str) and row["custom_id"].startswith(CHAT_PREFIX):
                    answer = {"text": answer}
                answers[row["custom_id"]].append(answer if isinstance(answer, str) else json.dumps(answer))
            else:
                answers[row["custom_id"]].append(read_row(row).text)
    return dict(answers)
