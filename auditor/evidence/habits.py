"""What a tool's place among the expected actions suggests, in any language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from auditor.benchmark import Action, Task
from auditor.benchmark.values import field_of, leaves
from auditor.evidence.fields import is_id_field
from auditor.evidence.index import Index

_ENOUGH_TASKS = 3


class Habits:
    """Counted on first use, since most sets have no tool that needs it."""

    def __init__(self, tasks: Sequence[Task], index: Index) -> None:
        self._tasks = tasks
        self._index = index

    def concludes(self, tool: str) -> bool:
        """Whether most tasks that call it end by calling it on a record. Lookups lead up to such a call."""
        return self._is_most(self._ending, tool)

    def leads_up(self, tool: str) -> bool:
        """Whether most tasks that call it tell it nothing new, and go on to another tool."""
        return self._leading[tool] >= _ENOUGH_TASKS and self._is_most(self._leading, tool)

    def brings_new_ids(self, tool: str) -> bool:
        """Whether, in most tasks that call it, it or a later call names an id that the database lacks."""
        return self._is_most(self._before_new_id, tool)

    def _is_most(self, tasks: Counter[str], tool: str) -> bool:
        return 2 * tasks[tool] > self._calling[tool]

    @cached_property
    def _calling(self) -> Counter[str]:
        return Counter(name for task in self._tasks for name in {action.name for action in task.criteria.actions})

    @cached_property
    def _ending(self) -> Counter[str]:
        last = (task.criteria.actions[-1] for task in self._tasks if task.criteria.actions)
        return Counter(action.name for action in last if self._says_more_than_which(action))

    def _says_more_than_which(self, action: Action) -> bool:
        """A record's id alone is what a lookup takes too."""
        values = list(leaves(action.arguments))
        return len(values) > 1 and any(self._index.resolve(field_of(path), value) for path, value in values)

    @cached_property
    def _leading(self) -> Counter[str]:
        return Counter(name for task in self._tasks for name in self._tools_leading(task.criteria.actions))

    def _tools_leading(self, actions: Sequence[Action]) -> set[str]:
        earlier = (action for action in actions if action.name != actions[-1].name)
        return {action.name for action in earlier if self._only_identifies(action)}

    def _only_identifies(self, action: Action) -> bool:
        values = [str(value) for _, value in leaves(action.arguments)]
        return bool(values) and all(map(self._index.holds, values))

    @cached_property
    def _before_new_id(self) -> Counter[str]:
        return Counter(name for task in self._tasks for name in set(self._tools_before_new_id(task)))

    def _tools_before_new_id(self, task: Task) -> Iterator[str]:
        calls, index = (*task.criteria.actions, *task.criteria.assertions), self._index.changed(task.initial.data)
        with_new_id = [
            position
            for position, call in enumerate(calls)
            for path, value in leaves(call.arguments)
            if is_id_field(field_of(path)) and not index.holds(str(value))
        ]
        return (call.name for call in calls[: max(with_new_id, default=-1) + 1])
