"""Many private copies of one database, each of which can say what changed. A row is copied when it is first used."""

import json
import pickle
from collections.abc import ItemsView, Iterator, ValuesView
from typing import Any

Path = tuple[Any, ...]
Change = tuple[Path, Any, Any]

_LARGE = 40
_ABSENT = ""


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(warnings=False)
    return sorted(value, key=str) if isinstance(value, set) else str(value)


as_json = json.JSONEncoder(default=_plain).encode


def differences(old: Any, new: Any, path: Path) -> Iterator[Change]:
    """As strict as τ's hash: 1 is not 1.0, and null is not absent."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            if key in old and key in new:
                yield from differences(old[key], new[key], (*path, key))
            else:
                yield (*path, key), old.get(key), new.get(key)
    elif isinstance(old, list) and isinstance(new, list) and (0 < len(old) <= len(new) or old == new):
        for place, value in enumerate(new):
            if place < len(old):
                yield from differences(old[place], value, (*path, place))
            else:
                yield (*path, place), None, value
    elif old != new or type(old) is not type(new):
        yield path, old, new


def _fields(node: Any) -> dict[Any, Any]:
    """The parts of a dict or a pydantic model, to be changed in place."""
    return node if isinstance(node, dict) else vars(node) if hasattr(node, "model_dump") else {}


def _is_table(value: Any) -> bool:
    return type(value) is dict and len(value) >= _LARGE


class _Values(ValuesView[Any]):
    def __reversed__(self) -> Iterator[Any]:
        return iter(list(self)[::-1])


class _Items(ItemsView[Any, Any]):
    def __reversed__(self) -> Iterator[Any]:
        return iter(list(self)[::-1])


class _Table(dict[Any, Any]):
    """Holds the template's own rows, and swaps each for a copy before anything can get hold of it."""

    def __init__(self, template: "Template", path: Path) -> None:
        super().__init__(template.tables[path])
        self._template, self._path = template, path
        self.used: set[Any] = set()
        self.lately: set[Any] = set()

    def _use(self, key: Any) -> None:
        self.lately.add(key)
        if key not in self.used:
            self.used.add(key)
            if key in self:
                super().__setitem__(key, self._template.copy_of(self._path, key))

    def __getitem__(self, key: Any) -> Any:
        self._use(key)
        return super().__getitem__(key)

    def __setitem__(self, key: Any, row: Any) -> None:
        self._use(key)
        super().__setitem__(key, row)

    def __delitem__(self, key: Any) -> None:
        self._use(key)
        super().__delitem__(key)

    def __iter__(self) -> Iterator[Any]:
        # With an iterator of its own, `dict(table)` and `{**table}` fetch each row by its key, and so are seen.
        return super().__iter__()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return dict, (self.copy(),)

    def __ior__(self, other: Any) -> "_Table":  # type: ignore[misc]
        self.update(other)
        return self

    def get(self, key: Any, default: Any = None) -> Any:
        self._use(key)
        return super().get(key, default)

    def pop(self, key: Any, *default: Any) -> Any:
        self._use(key)
        return super().pop(key, *default)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        self._use(key)
        return super().setdefault(key, default)

    def popitem(self) -> tuple[Any, Any]:
        if self:
            self._use(next(reversed(self)))
        return super().popitem()

    def update(self, *other: Any, **named: Any) -> None:
        for key, row in dict(*other, **named).items():
            self[key] = row

    def clear(self) -> None:
        for key in list(self):
            del self[key]

    def copy(self) -> dict[Any, Any]:
        return {key: self[key] for key in self}

    def values(self) -> Any:
        return _Values(self)

    def items(self) -> Any:
        return _Items(self)


class Template:
    """A database that no tool ever sees. `root` is a dict or a pydantic model, and is taken apart."""

    def __init__(self, root: Any) -> None:
        self.tables: dict[Path, dict[Any, Any]] = {}
        for name, value in _fields(root).items():
            inner = {(name, key): child for key, child in _fields(value).items() if _is_table(child)}
            self.tables.update({(name,): value} if _is_table(value) else inner)
        for path in self.tables:
            _fields(_at(root, path[:-1]))[path[-1]] = None
        self.skeleton = pickle.dumps(root)
        self.holders = {path[0] for path in self.tables if len(path) > 1}
        self._hidden = {name for name, field in getattr(type(root), "model_fields", {}).items() if field.exclude}
        self._texts = {place: as_json(value) for place, value in self.cells(root).items()}
        self._pickles: dict[Path, bytes] = {}

    def cells(self, root: Any) -> dict[Path, Any]:
        """All that is not in a large table, in pieces that are compared whole."""
        found: dict[Path, Any] = {}
        for name, value in _fields(root).items():
            if name in self.holders and _fields(value):
                found.update({(name, key): child for key, child in _fields(value).items()})
            elif name not in self._hidden:
                found[name,] = value
        return {place: value for place, value in found.items() if place not in self.tables}

    def copy_of(self, path: Path, key: Any) -> Any:
        place = (*path, key)
        if place not in self._pickles:
            self._pickles[place] = pickle.dumps(self.tables[path][key])
        return pickle.loads(self._pickles[place])

    def text(self, place: Path) -> str:
        if place not in self._texts and place[-1] in self.tables.get(place[:-1], ()):
            self._texts[place] = as_json(self.tables[place[:-1]][place[-1]])
        return self._texts.get(place, _ABSENT)


def _at(root: Any, path: Path) -> Any:
    for step in path:
        root = _fields(root).get(step)
    return root


class Store:
    """One copy. Its `root` is what the tools are given."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self.root = pickle.loads(template.skeleton)
        self._places = set(template.cells(self.root))
        self._tables = {path: _Table(template, path) for path in template.tables}
        for path, table in self._tables.items():
            _fields(_at(self.root, path[:-1]))[path[-1]] = table
        self._seen: dict[Path, str] = {}

    def changes(self, thorough: bool = False) -> list[Change]:
        """What differs since this was last asked.

        A tool can keep a row from an earlier call and change it later. Only a `thorough` look is sure to see that.
        """
        before = dict(self._seen)
        for place, text in self._texts(thorough):
            if text != self._seen.get(place, self._template.text(place)):
                self._seen[place] = text
        return self._between(before, self._seen)

    def snapshot(self) -> dict[Path, str]:
        self.changes(thorough=True)
        return dict(self._seen)

    def since(self, snapshot: dict[Path, str]) -> list[Change]:
        return self._between(snapshot, self.snapshot())

    def _between(self, before: dict[Path, str], after: dict[Path, str]) -> list[Change]:
        found: list[Change] = []
        for place in sorted(after, key=str):
            old, new = before.get(place, self._template.text(place)), after[place]
            if old == new:
                continue
            if _ABSENT in (old, new):
                found.append((place, json.loads(old or "null"), json.loads(new or "null")))
            else:
                found += differences(json.loads(old), json.loads(new), place)
        return found

    def _texts(self, thorough: bool) -> Iterator[tuple[Path, str]]:
        """Every place that may have changed, with what it now holds."""
        cells = self._template.cells(self.root)
        self._places |= cells.keys()
        for place in self._places:
            yield place, as_json(cells[place]) if place in cells else _ABSENT
        for path, table in self._tables.items():
            current = _at(self.root, path)
            keys, table.lately = table.used if thorough else table.lately, set()
            if current is not table:  # a tool put another table in its place, which nothing watches
                current = current if isinstance(current, dict) else {}
                keys = {*self._template.tables[path], *current, *(p[-1] for p in self._seen if p[:-1] == path)}
            for key in keys:
                yield (*path, key), as_json(dict.__getitem__(current, key)) if key in current else _ABSENT
