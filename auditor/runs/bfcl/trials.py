"""The trials in a result file, with the rewards of its score file or, failing that, of `grade`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditor.benchmark import Task
from auditor.benchmark.environment import Lost
from auditor.benchmark.values import count, dig
from auditor.errors import AuditError
from auditor.runs.bfcl import layout
from auditor.runs.bfcl.messages import Style, is_multi_turn, messages_of
from auditor.runs.bfcl.replies import Unreadable
from auditor.runs.bfcl.scores import Entry, NoScores, failures_in
from auditor.runs.conversation import NORMAL_ENDINGS, attempt_of, count_turns, successful_calls
from auditor.runs.model import Record, Trial
from auditor.runs.notice import notice
from auditor.runs.reader import NotARun, OtherSet, Wanted
from auditor.sources.documents import json_lines
from auditor.sources.formats import grade, script_of

_INFERENCE_ERROR = "Error during inference"
_FORCED_END = "multi_turn:force_terminated"
_MOST_UNKNOWN = 0.1
"""Failures are easier to tell than passes, so beyond this share of unknown rewards the rest are no fair sample."""


@dataclass(frozen=True)
class _Played:
    position: int
    task_id: str
    task: Task | None
    record: Record
    """It has no messages if the calls cannot be told."""


def trials(file: Path, wanted: Wanted) -> list[Trial | None]:
    if layout.is_score(file):
        raise NotARun(f"{file}: a score file lists only failures. It is read with its file under result/.")
    if wanted.source and not layout.may_be_of(file, wanted.source):
        raise OtherSet(layout.run_name(file).rpartition("/")[2])
    results = _results(file)
    try:
        failures, unscored = failures_in(layout.score_file(file), results), ""
    except NoScores as why:
        failures, unscored = None, str(why)
    played = _played(file, results, failures, wanted)
    if failures is None:
        rewards = _computed(file, played, wanted, unscored)
    else:
        rewards = [float(one.task_id not in failures) for one in played]
    known = [_trial(one, reward, wanted) for one, reward in zip(played, rewards, strict=True) if reward is not None]
    return [*known, *[None] * (len(results) - len(known))]


def _results(file: Path) -> dict[str, Entry]:
    results: dict[str, Entry] = {}
    for line in json_lines(file):
        if not (isinstance(line.value, dict) and {"id", "result"} <= line.value.keys()):
            raise AuditError(f"{file}, line {line.number}: {line.problem or 'it needs an id and a result'}.")
        if (task_id := str(line.value["id"])) in results:
            raise AuditError(f"{file}, line {line.number}: {task_id} has a second result. Keep one run in one file.")
        results[task_id] = line.value
    return results


def _played(file: Path, results: dict[str, Entry], failures: dict[str, Entry] | None, wanted: Wanted) -> list[_Played]:
    """All but those in which the request to the model failed, which say nothing about it."""
    source = wanted.source
    tasks = {task.id: task for task in source.tasks} if source else {}
    is_listed = any(not isinstance(reply, str) for entry in results.values() for reply in _replies(entry["result"]))
    style = Style(is_listed, is_tagged="FC" in layout.model_of(file), is_scored=failures is not None)
    played = []
    for position, (task_id, entry) in enumerate(results.items()):
        result, task, failure = entry["result"], tasks.get(task_id), (failures or {}).get(task_id)
        if isinstance(result, str) and result.startswith(_INFERENCE_ERROR):
            continue
        script = script_of(task, source) if source and task and not task.malformed else None
        try:
            messages = messages_of(entry, failure, script, style)
        except Unreadable:
            messages = []
        except (TypeError, AttributeError, KeyError) as error:
            raise AuditError(f"{file}: the inference log of {task_id} is not in BFCL's form ({error}).") from error
        has_turns_left = script is not None and is_multi_turn(result) and len(result) < len(script.cues)
        is_cut_short = has_turns_left or dig(failure, ("error", "error_type")) == _FORCED_END
        record = Record(wanted.shelf.put(messages), "max_steps" if is_cut_short else None)
        played.append(_Played(position, task_id, task, record))
    return played


def _replies(result: Any) -> list[Any]:
    return [reply for turn in result for reply in turn] if is_multi_turn(result) else [result]


def _computed(file: Path, played: Sequence[_Played], wanted: Wanted, unscored: str) -> list[float | None]:
    if wanted.source is None:
        raise NotARun(f"{file}: the rewards are unknown, since {unscored}. Run `bfcl evaluate`, or give --source.")
    graded = [_reward(one, wanted) for one in played]
    causes = Counter(why for one, (_, why) in zip(played, graded, strict=True) if why and one.task)
    unknown = "".join(f" Unknown for {count(trials, 'trial')}: {why}." for why, trials in causes.most_common(2))
    if causes.total() > _MOST_UNKNOWN * sum(one.task is not None for one in played):
        raise NotARun(f"{file}: the rewards are unknown, since {unscored}.{unknown} Run `bfcl evaluate`.")
    notice(f"{file}: the rewards are computed here, since {unscored}.{unknown}")
    return [reward for reward, _ in graded]


def _reward(one: _Played, wanted: Wanted) -> tuple[float | None, str | None]:
    """The reward, or why it is unknown."""
    if one.task is None or one.task.malformed:
        return None, "the task cannot be read"
    if not one.record.messages:
        return None, "the calls are written in a way that only BFCL reads"
    try:
        graded = grade(one.task, attempt_of(one.record.messages, one.record.ending, one.task), wanted.toolbox)
    except Lost as error:
        return None, f"the tools gave no result ({error})"
    if graded.reward is not None:
        return graded.reward, None
    return None, graded.crash or ("the grader cannot tell" if wanted.toolbox else "grading needs --replay")


def _trial(one: _Played, reward: float, wanted: Wanted) -> Trial:
    messages = one.record.messages
    return Trial(
        one.task_id,
        0,
        reward,
        turns=count_turns(messages) if messages else None,
        calls=successful_calls(messages) if wanted.calls and messages else None,
        crashed=one.record.ending not in NORMAL_ENDINGS,
        position=one.position,
        # A file lacks the question, so a conversation cannot be read again later without the source.
        record=one.record if wanted.records or wanted.source else None,
    )
