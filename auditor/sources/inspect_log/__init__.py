"""Inspect's logs: each sample is a task. Inspect is an optional extra, and is imported only when a log is met."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Benchmark, Format, Source, Task
from auditor.benchmark.values import count, listing
from auditor.errors import AuditError
from auditor.files import read_text, reading
from auditor.sources.documents import SUFFIXES
from auditor.sources.inspect_log.grading import DESCRIPTION, GRADING, NAME, grade
from auditor.sources.inspect_log.log import Log, is_log, open_log, replaced
from auditor.sources.inspect_log.sample import given_a_pass, instructions_of, task_of
from auditor.sources.inspect_log.scores import choose_score
from auditor.sources.policy import split_policy
from auditor.sources.tools import read_tools

_MANIFESTS = {"logs.json", "eval-set.json", "listing.json"}
_NOT_EDITABLE = (
    "A log records a past run, so changing it would mend nothing. `audit run` lists the broken samples: change them in "
    "the eval's dataset, run `inspect eval` again, and compare the two logs with `audit diff`."
)


def recognises(source: Source) -> bool:
    if source.file:
        return is_log(source.file)
    logs = _logs_in(source.path)
    # A dataset that has a log beside it is still the folder's set of tasks.
    others = {file.name for file in source.path.glob("[!.]*") if file.suffix.lower() in SUFFIXES} - _MANIFESTS
    return bool(logs) and others <= {log.name for log in logs}


def read(source: Source) -> Benchmark:
    log, remarks = (open_log(source.file), []) if source.file else _newest_in(source.path)
    score = choose_score(log, source.scorer)
    tasks: dict[str, Task] = {}
    instructions = set()
    # Of a sample's epochs, the first that ran to its end shows best what the model was given.
    cut_short, passed = set[str](), set[str]()
    for sample in log.samples(with_events=True):
        task_id = str(sample.id)
        if task_id not in tasks or task_id in cut_short:
            position = tasks[task_id].position if task_id in tasks else len(tasks)
            tasks[task_id] = replace(task_of(sample, score), file=log.file, position=position)
            (cut_short.add if sample.error else cut_short.discard)(task_id)
        if score.reward(sample) == 1:
            passed.add(task_id)
        if not sample.error:
            instructions.add(instructions_of(sample))
    tasks |= {task_id: given_a_pass(tasks[task_id]) for task_id in passed}
    if not tasks:
        raise AuditError(f"{log.file}: the log holds no samples. {log.why_empty()}")
    if missing := [str(one) for one in log.header.eval.dataset.sample_ids or () if str(one) not in tasks]:
        remarks.append(f"{log.file}: not audited: {count(len(missing), 'sample')} that it lacks ({listing(missing)}).")
    shared = instructions.pop() if len(instructions) == 1 else ""
    given = read_tools(source.tools) if source.tools else {}
    return Benchmark(
        name=source.name,
        tasks=tuple(replace(task, tools=None) if given else task for task in tasks.values()),
        policy=split_policy(read_text(source.policy) if source.policy else shared),
        tools=given,
        folder=log.file.parent,
        remarks=(*remarks, *score.remarks),
    )


def _logs_in(folder: Path) -> list[Path]:
    with reading(folder):
        return [file for file in sorted(folder.iterdir()) if not file.name.startswith(".") and is_log(file)]


def _newest_in(folder: Path) -> tuple[Log, list[str]]:
    """A folder often holds one eval on several models. They share their samples, so one log serves."""
    files = _logs_in(folder)
    older = replaced(files)
    logs = [open_log(file) for file in files if file not in older]
    if len(names := sorted({log.header.eval.task for log in logs})) > 1:
        raise AuditError(f"{folder} holds logs of {len(names)} evals: {listing(names, 12)}. Give one of the logs.")
    newest = max(logs, key=lambda log: (log.is_finished, _size(log), log.age))
    said = f"{folder}: the tasks are those of {newest.file.name}, the newest of its fullest logs."
    return newest, [said] if len(files) > 1 else []


def _size(log: Log) -> int:
    return len(log.header.eval.dataset.sample_ids or ())


def _refuse_edits(file: Path, edits: Sequence[object]) -> bytes:
    raise AuditError(f"{file}: {_NOT_EDITABLE}")


FORMAT = Format(
    name=NAME,
    recognises=recognises,
    read=read,
    grade=grade,
    description=DESCRIPTION,
    grading=GRADING,
    lines=lambda places: {},
    edit=_refuse_edits,
    not_replayable="A log does not hold their code, so its samples cannot be replayed or played.",
    not_editable=_NOT_EDITABLE,
)
