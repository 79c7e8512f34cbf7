"""Read runs one trial at a time, keeping of each conversation only what is asked for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.benchmark import Benchmark
from auditor.benchmark.environment import Toolbox
from auditor.benchmark.values import count, listing
from auditor.errors import AuditError
from auditor.files import reading
from auditor.runs import atlas, bfcl, inspect_log, livemcpbench, table, tau
from auditor.runs.conversation import turns_of
from auditor.runs.model import Run, Trial, Turn
from auditor.runs.notice import notice
from auditor.runs.reader import NotARun, OtherSet, Reader, Wanted
from auditor.runs.tau import CANNOT_PASS
from auditor.runs.tau_file import REPEATS, results_in

__all__ = ["CANNOT_PASS", "REPEATS", "NotARun", "read_conversations", "read_runs", "run_of"]

READERS = (
    inspect_log.READER,
    atlas.READER,
    table.READER,
    bfcl.READER,
    livemcpbench.READER,
    tau.READER,
)
"""In the order in which they are tried. A table goes by its suffix alone, and the last reads whatever is left."""
_SUFFIXES = {suffix for reader in READERS for suffix in reader.suffixes}


def read_runs(
    paths: Sequence[str | Path],
    source: Benchmark | None = None,
    keep_calls: bool = False,
    keep_records: bool = False,
    *,
    toolbox: Toolbox | None = None,
    any_version: bool = False,
    scorer: str | None = None,
) -> list[Run]:
    """The runs in these files and folders. With `source`, only the trials on its version of each task.

    `any_version` keeps the others too. `toolbox` grades the trials whose files have no rewards.
    `scorer` chooses among a log's scores, and is by default the source's.
    """
    runs: dict[Path, Run] = {}
    scorer = scorer or (source.scorer if source else None)
    wanted = Wanted(calls=keep_calls, records=keep_records, source=source, toolbox=toolbox, scorer=scorer)
    files = {given: list(_files(given)) for given in map(Path, paths)}
    replaced = _replaced([file for within in files.values() for file in within])
    other_sets: list[str] = []
    for given, within in files.items():
        found = any(file.resolve() in replaced for file in within)
        for file in (file for file in within if file.resolve() not in replaced):
            try:
                run = runs.get(file.resolve()) or _read(file, wanted)
            except OtherSet as other:
                other_sets.append(str(other))
                found = True
            except NotARun as error:
                if file == given:
                    raise
                notice(f"Skipped {error}")
            else:
                runs[file.resolve()], found = run, True
        if not found:
            tables = "" if keep_records else ", or a table of rewards"
            raise AuditError(f"{given}: no run here. Expected a harness's results or logs{tables}.")
    if source and other_sets:
        others = f"{count(len(other_sets), 'run')} of other sets: {listing(sorted(set(other_sets)))}"
        if not runs:
            raise AuditError(f"No run of {source.name} can be read. Passed over {others}.")
        notice(f"Passed over {others}.")
    named = _told_apart(list(runs.values()))
    return _on_source(named, source) if source and not any_version else named


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    if laid_out := [file for reader in READERS for file in reader.files(path)]:
        yield from laid_out
        return
    # The folders beside a results.json are that run's own: its simulations and its logs.
    descend = not (path / "results.json").exists()
    with reading(path):
        children = sorted(child for child in path.iterdir() if not child.name.startswith((".", "~$")))
    for child in children:
        if not child.is_dir():
            yield from [child] if child.suffix.lower() in _SUFFIXES else []
        elif descend and not child.is_symlink():
            yield from _files(child)


def _replaced(files: Sequence[Path]) -> set[Path]:
    """The files whose trials would count twice, as those of an attempt that was then retried."""
    by_reader = defaultdict(list)
    for file in {file.resolve(): file for file in files}.values():
        by_reader[_reader(file)].append(file)
    later = {old: new for reader, own in by_reader.items() for old, new in reader.replaced(own).items()}
    for old, new in later.items():
        notice(f"Skipped {old}: {new.name} is a retry or a copy of it.")
    return {file.resolve() for file in later}


def _told_apart(runs: list[Run]) -> list[Run]:
    """Files with one name get that of the nearest folder in which they differ or, failing that, their whole path."""
    namesakes = defaultdict(list)
    for run in runs:
        namesakes[run.name].append(run.path.resolve().parent.parts[::-1])

    def with_folder(run: Run) -> Run:
        levels = zip(run.path.resolve().parent.parts[::-1], *namesakes[run.name], strict=False)
        folder = next((own for own, *all_of_them in levels if len(set(all_of_them)) > 1), None)
        return replace(run, name=f"{folder}/{run.name}") if folder else run

    runs = list(map(with_folder, runs))
    names = Counter(run.name for run in runs)
    return [replace(run, name=str(run.path)) if names[run.name] > 1 else run for run in runs]


def _on_source(runs: list[Run], source: Benchmark) -> list[Run]:
    # Tasks are matched by content where the run embeds them, so renumbering loses no trial.
    ids, by_content = {task.id: task.fingerprint for task in source.tasks}, {t.fingerprint: t.id for t in source.tasks}

    def task_of(trial: Trial) -> str | None:
        if trial.task_id in ids and trial.fingerprint in (None, ids[trial.task_id]):
            return trial.task_id
        return by_content.get(trial.fingerprint or "")

    matched = []
    for run in runs:
        kept = tuple(replace(trial, task_id=task) for trial in run.trials if (task := task_of(trial)) is not None)
        others = tuple(dict.fromkeys(trial.task_id for trial in run.trials if task_of(trial) is None))
        if others:
            notice(
                f"{run.name}: left out {count(len(run.trials) - len(kept), 'trial')} on tasks that differ from "
                f"{source.name}'s or are not in it: {listing(others)}."
            )
        matched.append(replace(run, trials=kept, other_tasks=others))
    if not any(run.trials for run in matched):
        raise AuditError(f"No trial was run on a task of {source.name}. Are the runs of another version?")
    return matched


def _reader(file: Path) -> Reader:
    with reading(file):
        return next(reader for reader in READERS if reader.recognises(file))


def _read(file: Path, wanted: Wanted) -> Run:
    reader = _reader(file)
    run = _run(reader.name(file), file, reader.trials(file, wanted))
    if not run.trials:
        raise NotARun(f"{file}: no trial has a reward.")
    return run


def run_of(data: Any, name: str, file: Path, keep_calls: bool, keep_records: bool = False) -> Run:
    """The run in the content of a τ results file."""
    return _run(name, file, tau.trials_in(results_in(data, file), file, Wanted(calls=keep_calls, records=keep_records)))


def _run(name: str, file: Path, trials: Iterable[Trial | None]) -> Run:
    entries = list(trials)
    scored = tuple(trial for trial in entries if trial)
    return Run(name, file, scored, unscored=len(entries) - len(scored))


def read_conversations(run: Run, trials: Collection[Trial]) -> dict[int, list[Turn]]:
    """The conversations of some of a run's trials, by position, read again from its file."""
    if all(trial.record for trial in trials):
        return {trial.position: turns_of(trial.record.messages) for trial in trials if trial.record}
    positions = {trial.position for trial in trials}
    reader = _reader(run.path)
    if reader.conversations:
        return {position: turns_of(messages) for position, messages in reader.conversations(run.path, positions)}
    again = (trial for trial in reader.trials(run.path, Wanted(records=True)) if trial and trial.position in positions)
    return {trial.position: turns_of(trial.record.messages) for trial in again if trial.record}
