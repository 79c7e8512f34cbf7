"""The plug-ins that installed packages declare, and the objects behind them."""

import os
import re
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from auditor.plugins.guard import PluginError, guarded

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Kind = Literal["format", "check", "judge"]
Added = TypeVar("Added")

KINDS: tuple[Kind, ...] = ("format", "check", "judge")
SWITCH = "AUDIT_SKIP_PLUGINS"
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


@dataclass(frozen=True)
class Plugin:
    kind: Kind
    name: str
    package: str
    version: str
    entry: "EntryPoint"

    def __str__(self) -> str:
        return f"the {self.kind} '{self.name}' of the package {self.package}"

    @property
    def is_off(self) -> bool:
        skipped = set(map(_plain, os.environ.get(SWITCH, "").replace(",", " ").split()))
        return bool(skipped & {"all", _plain(self.name), _plain(self.package)})

    def failure(self, cause: str) -> str:
        """What the user is told."""
        return f"The {str(self).removeprefix('the ')} failed: {cause}. To go without it, set {SWITCH}={self.package}."


@dataclass(frozen=True)
class Loaded(Generic[Added]):
    """The plug-ins of one kind that are switched on."""

    working: dict[Plugin, Added]
    failed: dict[Plugin, str]
    """Why each of the others cannot be used."""


def _plain(name: str) -> str:
    """As package names are compared."""
    return re.sub(r"[-_.]+", "-", name).lower()


def installed(kind: Kind | None = None) -> list[Plugin]:
    """By package and name, with those that are switched off. None of them is imported."""
    return [plugin for plugin in _declared(tuple(sys.path)) if kind in (None, plugin.kind)]


@cache
def _declared(search_path: tuple[str, ...]) -> list[Plugin]:
    """Reading every package's metadata takes a while, so it is done again only when the search path changes."""
    from importlib.metadata import entry_points

    entries = entry_points()
    found = [
        Plugin(kind, entry.name, entry.dist.name, entry.dist.version, entry)
        for kind in KINDS
        for entry in entries.select(group=f"auditor.{kind}s")
        if entry.dist
    ]
    return sorted(found, key=lambda plugin: (plugin.package, plugin.name))


def load_plugins(kind: Kind, taken: Collection[str], accept: Callable[[Plugin, Any], Added]) -> Loaded[Added]:
    """`taken` has the product's own names. `accept` raises a `PluginError` for an object of the wrong kind."""
    loaded = Loaded[Added]({}, {})
    owners = dict.fromkeys(taken, "audit itself")
    for plugin in (plugin for plugin in installed(kind) if not plugin.is_off):
        try:
            if not _NAME.fullmatch(plugin.name):
                raise PluginError("its name must be lower-case letters and digits, joined by hyphens")
            if plugin.name in owners:
                raise PluginError(f"{owners[plugin.name]} already has a {kind} of that name")
            with guarded("loading it"):
                loaded.working[plugin] = accept(plugin, plugin.entry.load())
            owners[plugin.name] = plugin.package
        except PluginError as error:
            loaded.failed[plugin] = str(error)
    return loaded


def require_name(plugin: Plugin, name: object) -> None:
    if name != plugin.name:
        raise PluginError(f"it calls itself {name!r}, and must have the name of its entry point")
