"""What changed in a task between two versions of a benchmark."""

from collections.abc import Callable
from typing import Literal

from auditor.benchmark.policy import squeezed
from auditor.benchmark.task import Action, Part, Task

Change = Literal["outcome", "wording", "reads", "untouched"]


def change_between(old: Task, new: Task, writes: Callable[[Action], bool]) -> Change:
    """`outcome`: a write, an assertion, the initial state, a target or what must be said. `reads`: only lookups."""

    def outcome(task: Task) -> object:
        criteria = task.criteria
        # With a scripted user every call is graded, in its turn.
        calls = [*(criteria.actions if task.turns else filter(writes, criteria.actions)), *criteria.assertions]
        prose = criteria.statements if criteria.basis == {Part.STATEMENTS} and not criteria.actions else ()
        words = sorted(criteria.must_say), prose, criteria.rule, criteria.answer and criteria.answer.targets
        return [(call.key, call.turn) for call in calls], words, task.initial.key, task.malformed

    if outcome(old) != outcome(new):
        return "outcome"
    if squeezed(old.scenario.text) != squeezed(new.scenario.text):
        return "wording"
    same_calls = [a.key for a in old.criteria.actions] == [a.key for a in new.criteria.actions]
    return "untouched" if same_calls else "reads"
