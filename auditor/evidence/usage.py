"""How a benchmark uses its tools: which of them write, and what their arguments usually are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from auditor.benchmark import Action, Benchmark, Task
from auditor.benchmark.values import Steps, field_of, leaves
from auditor.evidence.habits import Habits
from auditor.evidence.index import Index
from auditor.evidence.verbs import Verb, verb_of

_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}


def json_type(value: Any) -> str:
    return _JSON_TYPES.get(type(value), "null")


def argument_types(calls: Iterable[Action]) -> set[tuple[str, str, str]]:
    return {(call.name, name, json_type(value)) for call in calls for name, value in call.arguments.items()}


def _strings(call: Action) -> Iterator[tuple[Steps, str]]:
    return ((path, value) for path, value in leaves(call.arguments) if type(value) is str)


def _are_mostly_ids(index: Index, field: str, values: Collection[str]) -> bool:
    ids = sum(bool(index.resolve(field, value)) for value in values)
    return len(values) > 1 and 2 * ids > len(values)


class Usage:
    """Replay, a tool's mark and the rule pack know whether it writes. Its name and its place in the tasks suggest."""

    def __init__(self, benchmark: Benchmark, index: Index, declared: Mapping[str, bool]) -> None:
        self._declared = declared
        self._habits = Habits(benchmark.tasks, index)
        self._tool = benchmark.tool
        self._tools = {**benchmark.user_tools, **benchmark.tools}
        self.tasks_calling: Counter[str] = Counter()
        self.tasks_passing: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        """By tool and argument, the number of tasks that pass each type."""
        self._values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for task in benchmark.tasks:
            self._count(task)
        self.common_tools = [name for name, tasks in self.tasks_calling.items() if tasks > 1]
        self._id_arguments = {
            (tool, field) for (tool, field), values in self._values.items() if _are_mostly_ids(index, field, values)
        }

    def _count(self, task: Task) -> None:
        """A task counts once for each tool, type and string, however often it repeats them."""
        calls = (*task.criteria.actions, *task.criteria.assertions)
        self.tasks_calling.update({call.name for call in calls})
        for tool, name, kind in argument_types(calls):
            self.tasks_passing[tool][name][kind] += 1
        values = {(call.name, field_of(path), value) for call in calls for path, value in _strings(call)}
        for tool, field, value in values:
            self._values[tool, field][value] += 1

    def effect(self, action: Action) -> bool | None:
        """Whether the call writes. None if nothing tells."""
        if (stated := self._stated(action)) is not None:
            return stated
        verb = verb_of(action.name)
        if verb is Verb.UNKNOWN:
            return True if self._habits.concludes(action.name) else None
        # Passing the user to a person, unlocking a tool and handing one over change nothing of the user's.
        return None if verb is Verb.UNSURE else verb in (Verb.CREATE, Verb.CHANGE)

    def writes(self, action: Action) -> bool:
        """Whether it is known or likely to write. False does not make it a lookup: see `may_write`."""
        return self.effect(action) is True

    def surely_writes(self, action: Action) -> bool:
        """Only this may stand behind an error."""
        return self._stated(action) is True

    def _stated(self, action: Action) -> bool | None:
        """Whether replay, the tool's mark or the rule pack says that it writes."""
        tool = self._tool(action)
        return self._declared.get(action.name, tool.writes if tool else None)

    def is_logged(self, action: Action) -> bool:
        """Whether the database notes that the call was made, as τ's does for a tool that must first be discovered."""
        return action.wrapper is not None or verb_of(action.name) is Verb.GIVE

    def may_write(self, action: Action) -> bool:
        return self.effect(action) is not False or self.is_logged(action)

    def looks_up(self, action: Action) -> bool:
        """Whether the call only fetches something. A hand-off writes nothing either, but it is a conclusion."""
        return not self.may_write(action) and verb_of(action.name) is Verb.LOOKUP

    def hands_off(self, action: Action) -> bool:
        """Whether the call passes the user to a person, going by its name."""
        return verb_of(action.name) is Verb.HANDOFF

    def does_something(self, action: Action) -> bool:
        """Whether the call is more than a lookup, so that the user would miss it."""
        return self.may_write(action) or self.hands_off(action)

    def creates(self, action: Action) -> bool:
        """Whether a write makes something new, so that a second, equal call makes another."""
        return self.writes(action) and verb_of(action.name) is Verb.CREATE

    def may_create(self, action: Action, field: str | None = None) -> bool:
        """Whether a tool whose name says nothing, as in another language, may make a record.

        It may if new ids usually come with it. It may also make the id for a later call's `field`, unless it
        takes that field itself or is used as lookups are.
        """
        if verb_of(action.name) is not Verb.UNKNOWN or not self.may_write(action):
            return False
        if self._habits.brings_new_ids(action.name):
            return True
        return field is not None and field not in action.arguments and not self.seems_to_look_up(action)

    def seems_to_look_up(self, action: Action) -> bool:
        """Whether only its place in the tasks says that it fetches. No error may rest on this."""
        is_untold = verb_of(action.name) is Verb.UNKNOWN and self.effect(action) is None
        return is_untold and self._habits.leads_up(action.name)

    def takes_ids(self, tool: str, field: str) -> bool:
        return (tool, field) in self._id_arguments

    def tasks_with(self, tool: str, field: str, value: str) -> int:
        return self._values[tool, field][value] if (tool, field) in self._values else 0

    def fixed_list(self, tool: str, argument: str) -> list[Any]:
        """The values that the tool's schema allows for an argument."""
        schema = self._tools[tool].schema.get("properties", {}).get(argument) if tool in self._tools else None
        if isinstance(schema, dict) and isinstance(schema.get("items"), dict):
            schema = schema["items"]
        return list(schema.get("enum", ())) if isinstance(schema, dict) else []
