"""Changes to text, calls and data, marked as `git diff --word-diff` marks them: `[-gone-]` and `{+new+}`."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from auditor.benchmark import Action, Task
from auditor.benchmark.accepted import shown
from auditor.benchmark.policy import squeezed
from auditor.benchmark.values import Steps, brief, normal
from auditor.errors import dotted
from auditor.evidence.text import clip
from auditor.release.align import aligned

_CONTEXT = 3
_LONGEST_VALUE = 200


def marked(gone: str, new: str) -> str:
    return " ".join([f"[-{gone}-]"] * bool(gone) + [f"{{+{new}+}}"] * bool(new))


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    return ((stretch.old, stretch.new) for stretch in aligned(old, new) if not stretch.is_same)


def word_changes(old: str, new: str) -> str:
    """With long unchanged stretches left out. Empty if only white space differs."""
    before, after = old.split(), new.split()
    if before == after:
        return ""
    parts = []
    for is_same, gone, came in aligned(before, after):
        if not is_same:
            parts.append(marked(" ".join(before[gone]), " ".join(after[came])))
            continue
        a, b = gone.start, gone.stop
        head, tail = _CONTEXT * (a > 0), _CONTEXT * (b < len(before))
        parts += before[a:b] if b - a <= head + tail + 1 else [*before[a : a + head], "…", *before[b - tail : b]]
    return " ".join(parts)


def line_changes(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Lines are matched first, because matching the words of a whole knowledge base takes minutes."""
    before, after = ([squeezed(line) for line in lines if line.strip()] for lines in (old, new))
    changes: list[str] = []
    for gone, came in _hunks(before, after):
        was, now = before[gone], after[came]
        if " ".join(was) == " ".join(now):  # only wrapped anew
            continue
        changes += map(word_changes, was, now) if len(was) == len(now) else [word_changes(" ".join(was), " ".join(now))]
    return list(filter(None, changes))


def value_changes(old: Any, new: Any, path: Steps = ()) -> Iterator[str]:
    """Each value that differs, with its path."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from value_changes(old.get(key), new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, (was, now) in enumerate(zip(old, new, strict=True)):
            yield from value_changes(was, now, (*path, place))
    elif isinstance(old, str) and isinstance(new, str) and (words := word_changes(old, new)):
        yield f"{dotted(path)}={words}"
    else:
        # Quotation marks are all that tells "1" from 1.
        show = repr if squeezed(brief(old)) == squeezed(brief(new)) else brief
        gone, came = ("" if value is None else clip(show(value), _LONGEST_VALUE) for value in (old, new))
        yield f"{dotted(path)}={marked(gone, came)}"


def _kind(call: Action) -> tuple[str, str, bool]:
    return call.name, call.requestor, call.expected


def _arguments(call: Action) -> Any:
    return normal(call.arguments) if call.accepted is None else {n: shown(v) for n, v in call.accepted.items()}


def call_changes(old: Sequence[Action], new: Sequence[Action]) -> Iterator[str]:
    """A call that kept its name shows only the arguments that changed."""
    for gone, came in _hunks([call.key for call in old], [call.key for call in new]):
        added = list(new[came])
        for was in old[gone]:
            if now := next((call for call in added if _kind(call) == _kind(was)), None):
                added.remove(now)
                yield f"{was.name}({', '.join(value_changes(_arguments(was), _arguments(now)))})"
            else:
                yield marked(str(was), "")
        yield from (marked("", str(call)) for call in added)


def _compared_arguments(old: Task, new: Task) -> Iterator[str]:
    before = {call.key: call.compare_args for call in old.criteria.actions}
    for call in new.criteria.actions:
        if before.get(call.key, call.compare_args) != call.compare_args:
            yield f"{call.name} {marked(brief(before[call.key]), brief(call.compare_args))}"


def _state(task: Task) -> Any:
    return normal({"data": task.initial.data, "user_data": task.initial.user_data, "history": task.initial.history})


def _functions(task: Task) -> Any:
    return normal({function["name"]: function for function in task.initial.functions})


def _answer(task: Task) -> list[str]:
    return [f"{label}: {text}" for label, text in task.criteria.answer.lines()] if task.criteria.answer else []


def task_edits(old: Task, new: Task) -> dict[str, list[str]]:
    """By the part of the task that changed."""
    before, after, was, now = old.scenario.parts, new.scenario.parts, old.criteria, new.criteria
    edits = {
        **{part: [word_changes(before.get(part, ""), after.get(part, ""))] for part in before | after},
        "actions": call_changes(was.actions, now.actions),
        "compared arguments": _compared_arguments(old, new),
        "assertions": call_changes(was.assertions, now.assertions),
        "say": line_changes(was.must_say, now.must_say),
        "statements": line_changes(was.statements, now.statements),
        "rule": [word_changes(was.rule, now.rule)],
        "answer": line_changes(_answer(old), _answer(new)),
        "functions": value_changes(_functions(old), _functions(new)),
        "graded": [word_changes(" ".join(sorted(was.basis)), " ".join(sorted(now.basis)))],
        "end state": [word_changes(*("compared" if c.has_target else "not compared" for c in (was, now)))],
        "initial state": chain(
            value_changes(_state(old), _state(new)), call_changes(old.initial.calls, new.initial.calls)
        ),
        "unreadable": [word_changes(old.malformed or "", new.malformed or "")],
    }
    return {part: lines for part, found in edits.items() if (lines := list(filter(None, found)))}
