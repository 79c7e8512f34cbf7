"""Requests and answers as files, in the OpenAI batch format."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from auditor.benchmark.values import count, digest
from auditor.errors import AuditError
from auditor.files import is_replaceable, read_text, write_file
from auditor.llm.bodies import Dialect, openai_body, openai_row
from auditor.llm.chat import CHAT_PREFIX, Question
from auditor.llm.options import ModelOptions
from auditor.llm.wire import Reply, read_row


def rows_in(text: str) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each line's number and row. A line that is no row costs only itself, and gives None."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            yield number, row if isinstance(row, dict) and isinstance(row.get("custom_id"), str) else None


def custom_id(key: str, options: ModelOptions) -> str:
    """A request's id in a file. Answers that were sampled with other options must not match it."""
    if not options.sampling:
        return key
    kind = CHAT_PREFIX if key.startswith(CHAT_PREFIX) else ""
    return kind + digest([key, options.sampling], len(key) - len(kind))


def read_answers(files: Sequence[str | Path]) -> dict[str, list[Reply]]:
    """Every answer to each request, in the order given."""
    answers: dict[str, list[Reply]] = defaultdict(list)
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
                answers[row["custom_id"]].append(Reply(answer if isinstance(answer, str) else json.dumps(answer)))
            else:
                answers[row["custom_id"]].append(read_row(row))
    return dict(answers)


def write_requests(
    options: ModelOptions,
    requests: Mapping[str, Question],
    rejected: Mapping[str, tuple[str, str]],
    conversing: Collection[str],
) -> None:
    """One file of them all. An engine takes one model at a time, so several `conversing` get a file each as well."""

    def write(file: Path, keys: Sequence[str]) -> None:
        if file.resolve() in [Path(given).resolve() for given in options.answers]:
            raise AuditError(f"--export-requests would overwrite {file}, which is given with --answers.")
        bodies = ((key, openai_body(requests[key], options, Dialect(), rejected.get(key))) for key in keys)
        rows = (openai_row(custom_id(key, options), body) for key, body in bodies)
        write_file(file, "".join(json.dumps(row) + "\n" for row in rows))

    file, keys = Path(options.export_requests or ""), sorted(requests)
    write(file, keys)
    if keys:
        waiting = count(len(keys), "request")
        earlier = " Keep each earlier --answers too." if options.answers else ""
        print(f"Wrote {waiting} to {file}. Run again with --answers and the results.{earlier}", file=sys.stderr)
    if len(conversing) < 2 or not is_replaceable(file):  # nothing belongs beside a pipe or a device
        return
    for model in sorted(conversing):
        part = file.with_stem(file.stem + "." + re.sub(r"[^\w.-]", "-", model))
        own = [key for key in keys if requests[key].model == model]
        # A file left from the last round would be answered again.
        if own or part.exists():
            write(part, own)
        if own:
            print(f"The {count(len(own), 'request')} for {model}: also in {part}.", file=sys.stderr)
