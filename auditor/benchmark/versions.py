"""What changed in a task between two versions of a benchmark."""

from collections.abc import Callable
from typing import Literal

from auditor.benchmark.policy import squeezed
from auditor.benchmark.task import Action, Task

Change = Literal["outcome", "wording", "reads", "untouched"]


def change_between(old: Task, new: Task, writes: Callable[[Action], bool]) -> Change:
    """`outcome`: a write, an assertion, the initial state or what must be said. `reads`: only lookups."""

    def outcome(task: Task) -> object:
        criteria = task.criteria
        # A call with accepted values is never run, so it is the outcome whatever it would do.
        calls = [*(a for a in criteria.actions if a.accepted is not None or writes(a)), *criteria.assertions]
        return [call.key for call in calls], sorted(criteria.must_say), task.initial.key, task.malformed

    if outcome(old) != outcome(new):
        return "outcome"
    if squeezed(old.scenario.text) != squeezed(new.scenario.text):
        return "wording"
    same_calls = [a.key for a in old.criteria.actions] == [a.key for a in new.criteria.actions]
    return "untouched" if same_calls else "reads"
