"""How a benchmark uses its tools: which of them write, and what their arguments usually are."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from auditor.benchmark import Action, Benchmark
from auditor.benchmark.values import field_of, leaves
from auditor.evidence.habits import Habits
from auditor.evidence.index import Index
from auditor.evidence.text import name_words

_LOOKUPS = frozenset(
    "get find search list check read lookup look view show fetch query retrieve calculate compute think describe "
    "track measure estimate is has can count display browse inspect quote assert buscar consultar obtener listar "
    "ver calcular rastrear".split()
)
_UNSURE = frozenset("verify validate review verificar validar".split())
_CREATES = frozenset(
    "create book add open register new place submit send issue file apply schedule make reserve request order "
    "purchase buy post log insert start crear registrar reservar agregar enviar".split()
)
_CHANGES = frozenset(
    "update modify change set cancel delete remove return exchange close approve reject pay refund process edit "
    "reset toggle enable disable mark save deposit withdraw transfer freeze unfreeze activate suspend resume "
    "clear deny authorize initiate grant renew extend waive".split()
)
# Passing the user to a person, unlocking a tool and handing one over change nothing of the user's.
_NO_WRITES = _LOOKUPS | _UNSURE | {"handoff", "unlock", "give"}
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "list", dict: "object"}


@cache
def _verb(tool: str) -> str:
    """The first known verb in a tool's name, wherever a prefix has put it."""
    words = name_words(tool)
    if words[:1] in (("unlock",), ("give",)) and words[-1] == "tool":
        return words[0]
    if {"transfer", "escalate", "handoff", "transferir"} & set(words) and {"to", "human", "humano"} & set(words):
        return "handoff" if not {"funds", "money", "account", "savings"} & set(words) else "pay"
    if words[:2] in (("check", "in"), ("check", "out")) and len(words) < 4:
        return "update"
    verbs = [word for word in words if word in _LOOKUPS | _UNSURE | _CREATES | _CHANGES]
    # `order_lookup` starts with a noun that can also be a verb.
    return verbs[1] if verbs[:1] in (["order"], ["book"], ["file"]) and verbs[1:2] else next(iter(verbs), "")


def json_type(value: Any) -> str:
    return _JSON_TYPES.get(type(value), "null")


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
            calls = (*task.criteria.actions, *task.criteria.assertions)
            self.tasks_calling.update({call.name for call in calls})
            for tool, name, kind in {(c.name, n, json_type(v)) for c in calls for n, v in c.arguments.items()}:
                self.tasks_passing[tool][name][kind] += 1
            strings = ((c.name, field_of(p), v) for c in calls for p, v in leaves(c.arguments) if type(v) is str)
            for tool, field, value in set(strings):
                self._values[tool, field][value] += 1
        self.common_tools = [name for name, tasks in self.tasks_calling.items() if tasks > 1]
        self._id_arguments = {
            key
            for key, values in self._values.items()
            if 2 * sum(bool(index.resolve(key[1], value)) for value in values) > len(values) > 1
        }

    def effect(self, action: Action) -> bool | None:
        """Whether the call writes. None if nothing tells."""
        if (stated := self._stated(action)) is not None:
            return stated
        verb = _verb(action.name)
        if not verb:
            return True if self._habits.concludes(action.name) else None
        return None if verb in _UNSURE else verb not in _NO_WRITES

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
        return action.wrapper is not None or _verb(action.name) == "give"

    def may_write(self, action: Action) -> bool:
        return self.effect(action) is not False or self.is_logged(action)

    def looks_up(self, action: Action) -> bool:
        """Whether the call only fetches something. A hand-off writes nothing either, but it is a conclusion."""
        return not self.may_write(action) and _verb(action.name) in _LOOKUPS

    def hands_off(self, action: Action) -> bool:
        """Whether the call passes the user to a person, going by its name."""
        return _verb(action.name) == "handoff"

    def creates(self, action: Action) -> bool:
        """Whether a write makes something new, so that a second, equal call makes another."""
        return self.writes(action) and _verb(action.name) in _CREATES

    def is_unnamed_write(self, action: Action) -> bool:
        """Whether it may write and its name has no known verb, as in another language. It may make a record."""
        return self.may_write(action) and not _verb(action.name)

    def may_create(self, action: Action) -> bool:
        """Whether a tool whose name says nothing is used as one that makes records: new ids come with it."""
        return not _verb(action.name) and self.may_write(action) and self._habits.brings_new_ids(action.name)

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
