"""Open a log with Inspect's own reader."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from auditor.errors import AuditError
from auditor.files import reading

if TYPE_CHECKING:
    from inspect_ai.log import EvalLog, EvalSample

SUFFIXES = (".eval", ".json")
_HEAD_BYTES = 4096
_JSON_HEAD = re.compile(rb'\s*\{\s*("version"\s*:\s*\d+\s*,\s*)?"status"\s*:\s*"\w+"\s*,\s*"eval"\s*:\s*\{')
_LONGEST_CAUSE = 200
_SAMPLES_AT_ONCE = 32
"""Inspect parses the archive's whole index for each request, so single samples would cost quadratic time."""


def is_log(file: Path) -> bool:
    if file.suffix.lower() not in SUFFIXES or not file.is_file():
        return False
    if file.suffix.lower() == ".eval":
        return True
    with reading(file), file.open("rb") as stream:
        return bool(_JSON_HEAD.match(stream.read(_HEAD_BYTES)))


@contextmanager
def _through_inspect(file: Path) -> Iterator[None]:
    if find_spec("inspect_ai") is None:
        raise AuditError(f"{file} is an Inspect log. To read it: pip install 'benchmark-auditor[inspect]'")
    try:
        yield
    # A damaged log fails in a zip, a decompressor, one of two JSON parsers or pydantic, each in its own way.
    except Exception as error:
        cause = " ".join(str(error.__cause__ or error).split())[:_LONGEST_CAUSE] or type(error).__name__
        raise AuditError(f"{file}: Inspect cannot read this log: {cause.rstrip('.')}.") from error


def _format(file: Path) -> Literal["eval", "json"]:
    return "eval" if file.suffix.lower() == ".eval" else "json"


@dataclass(frozen=True)
class Log:
    file: Path
    header: "EvalLog"

    @property
    def is_finished(self) -> bool:
        return self.header.status == "success"

    @property
    def age(self) -> tuple[datetime, bool, float]:
        """Greater for a later log. Its time is in whole seconds, within which a retry can follow a failure."""
        return datetime.fromisoformat(self.header.eval.created), self.is_finished, self.file.stat().st_mtime

    def why_empty(self) -> str:
        if self.is_finished:
            return "Run the eval without --no-log-samples."
        return f"The eval did not finish (its status is {self.header.status})."

    def samples(self, with_events: bool = False) -> Iterator["EvalSample"]:
        """Every epoch of every sample that the log holds, with attachments in their places."""
        with _through_inspect(self.file):
            from inspect_ai.log import read_eval_log_samples_by_id, resolve_sample_attachments

            if _format(self.file) == "json":
                yield from (resolve_sample_attachments(sample, "core") for sample in self._all_samples)
                return
            for start in range(0, len(self._keys), _SAMPLES_AT_ONCE):
                yield from read_eval_log_samples_by_id(
                    self.file.absolute(),
                    self._keys[start : start + _SAMPLES_AT_ONCE],
                    resolve_attachments="core",
                    format="eval",
                    exclude_fields=None if with_events else {"events", "store"},
                )

    @cached_property
    def _keys(self) -> list[tuple[str | int, int]]:
        """The id and epoch of each sample that was written, in the dataset's order."""
        from inspect_ai.log import read_eval_log_sample_summaries

        order = {one: place for place, one in enumerate(self.header.eval.dataset.sample_ids or ())}
        keys = ((one.id, one.epoch) for one in read_eval_log_sample_summaries(self.file.absolute(), format="eval"))
        return sorted(keys, key=lambda key: (order.get(key[0], len(order)), key[1]))

    @cached_property
    def _all_samples(self) -> list["EvalSample"]:
        """Inspect parses a JSON log whole, even for one sample."""
        from inspect_ai.log import read_eval_log

        return read_eval_log(self.file.absolute(), format="json").samples or []


def open_log(file: Path) -> Log:
    with _through_inspect(file):
        from inspect_ai.log import read_eval_log

        return Log(file, read_eval_log(file.absolute(), header_only=True, format=_format(file)))


def replaced(files: Sequence[Path]) -> dict[Path, Path]:
    """The logs whose trials would count twice, each with the log that has them too.

    A retry keeps the eval's `task_id`, and copies the finished samples. A converted log keeps its name.
    """
    by_task = defaultdict(list)
    for log in map(open_log, files):
        by_task[log.header.eval.task_id or str(log.file)].append(log)
    older = {}
    for logs in by_task.values():
        *earlier, last = sorted(logs, key=lambda log: log.age)
        for log in earlier:
            if log.header.eval.eval_id != last.header.eval.eval_id or log.file.stem == last.file.stem:
                older[log.file] = last.file
    return older
