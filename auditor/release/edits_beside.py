"""Changes to the parts of a task that its fingerprint leaves out."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from auditor.benchmark import Reference, Task
from auditor.release.edits import call_changes, marked, value_changes, word_changes


def _turns(old: Task, new: Task) -> Iterator[str]:
    """The calls that are as they were, but for their turn."""
    was, now = (Counter((call.key, call.turn) for call in task.criteria.actions) for task in (old, new))
    left = list((was - now).elements())
    calls = {call.key: call for call in new.criteria.actions}
    for key, turn in (now - was).elements():
        if moved := next((pair for pair in left if pair[0] == key), None):
            left.remove(moved)
            yield f"{calls[key]} in turn {marked(str(moved[1]), str(turn))}"


def _own_tools(task: Task, shared: Collection[str]) -> dict[str, Any]:
    """A change to one of the `shared` tools is listed once, for the whole set."""
    if task.initial.functions:
        return {}
    tools = (task.tools or {}).items()
    return {name: {} if name in shared else {"description": t.description, "schema": t.schema} for name, t in tools}


def _tool_changes(old: Task, new: Task, shared: Collection[str]) -> Iterator[str]:
    was, now = _own_tools(old, shared), _own_tools(new, shared)
    if gone_or_new := marked(", ".join(sorted(was.keys() - now)), ", ".join(sorted(now.keys() - was))):
        yield gone_or_new
    for name in sorted(was.keys() & now):
        yield from value_changes(was[name], now[name], (name,))
    yield from value_changes(old.held_back(0), new.held_back(0), ("held back until turn",))


def _reference_changes(old: Task, new: Task) -> Iterator[str]:
    was, now = (task.reference or Reference() for task in (old, new))
    yield from call_changes(*([call.action for call in one.calls] for one in (was, now)))
    results = {call.action.key: call.result or "" for call in was.calls}
    for call in now.calls:
        # Results can be far too long to compare word by word.
        if (call.result or "") != results.get(call.action.key, call.result or "") and call not in was.calls:
            yield f"{call.action.name} has another result"
    if answer := word_changes(was.answer, now.answer):
        yield f"answer: {answer}"
    if tools := word_changes(" ".join(old.needed_tools), " ".join(new.needed_tools)):
        yield f"needed tools: {tools}"
    stated_before, stated = ({tally.key: tally.stated for tally in one.tallies} for one in (was, now))
    yield from value_changes(stated_before, stated)


def unfingerprinted_edits(old: Task, new: Task, shared_tools: Collection[str]) -> dict[str, list[str]]:
    """By the part of the task that changed."""
    edits = {
        "turns": _turns(old, new),
        "tools": _tool_changes(old, new, shared_tools),
        "reference": _reference_changes(old, new),
    }
    return {part: lines for part, found in edits.items() if (lines := list(found))}
