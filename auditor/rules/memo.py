"""Results by expression and inputs. Copying values into CEL is slow, and calls share most of their inputs."""

from collections.abc import Hashable
from typing import Any

from auditor.rules import reads

_MOST_RESULTS = 30_000


class Value:
    """A variable's value or an expression's, which remembers how it stands in a key."""

    __slots__ = ("_keys", "value")

    def __init__(self, value: Any) -> None:
        self.value = value
        self._keys: dict[str, str] = {}

    def key(self, parts: reads.Parts = None, name: str = "None") -> str:
        """Equal for values that agree in `parts`, whose `repr` is `name`."""
        if (key := self._keys.get(name)) is None:
            key = self._keys[name] = repr(reads.narrowed(self.value, parts))
        return key


class Memo(dict[Hashable, Value]):
    def remember(self, key: Hashable, result: Value) -> None:
        if len(self) >= _MOST_RESULTS:
            self.clear()
        self[key] = result

    def token(self, database: object) -> Value:
        """Stands for a database in a key. Holding on to the database keeps its address from being used again."""
        if id(database) not in self:
            self.remember(id(database), Value(database))
        return self[id(database)]
