"""A domain of the τ package, run through τ's own `Environment`."""

import importlib
import json
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from . import tau_domain
from .own_tools import merged
from .store import Template


class TauTools:
    def __init__(self, job: dict[str, Any]) -> None:
        package = tau_domain.import_tau(job["domain"])
        given = Path(job["domain"]) if job["domain"] else None
        self._domain = given or tau_domain.choose_domain(package, job["called"], job["folder_name"])
        self.name = f"τ's {self._domain.name} domain"
        self.is_own = bool(given) or tau_domain.came_with(self._domain, job["tasks_sha256"])
        self._kits = tau_domain.toolkits(self._domain)
        self._types = [tau_domain.database_type(kit, self._domain) for kit in self._kits]
        self._class, self._base = tau_domain.environment_class(self._domain)
        self.is_coupled = self._overrides("sync_tools")
        toolkit = importlib.import_module("tau2.environment.toolkit").ToolKitBase
        self._has_own_hash = self._overrides("get_db_hash", "get_user_db_hash") or any(
            kit.get_db_hash is not toolkit.get_db_hash for kit in self._kits
        )

    def _overrides(self, *methods: str) -> bool:
        return any(getattr(self._class, name) is not getattr(self._base, name) for name in methods)

    def describe(self) -> list[dict[str, Any]]:
        as_tool = importlib.import_module("tau2.environment.tool").as_tool
        # From v1, τ's grader repeats only the calls that are marked as writes. A domain may change that.
        skips_lookups = hasattr(self._base, "_is_mutating_tool") and not self._overrides("set_state")
        found = []
        for side, kit in zip(("assistant", "user"), self._kits, strict=False):
            for name, method in kit.__new__(kit).tools.items():
                function = as_tool(method).openai_schema["function"]
                writes = getattr(method, "__mutates_state__", method.__tool_type__ == "write")
                found.append(
                    {
                        "name": name,
                        "description": function["description"],
                        "schema": function["parameters"],
                        "writes": writes,
                        "hidden": getattr(method, "__discoverable__", False),
                        "side": side,
                        "repeated": writes or not skips_lookups,
                    }
                )
        return found

    def templates(self, databases: list[Any], updates: list[Any]) -> list[Template]:
        """One for each side, or one for both where they share a database."""
        kinds = list(dict.fromkeys(self._types))
        contents = databases if len(kinds) > 1 else [merged(databases[0], databases[1] or {})]
        roots = [_validated(kind, content) for kind, content in zip(kinds, contents, strict=True)]
        if any(updates):
            environment = self._environment(roots)
            environment.set_state(SimpleNamespace(agent_data=updates[0], user_data=updates[1]), None, [])
            sides = (kit.db for kit in (environment.tools, environment.user_tools) if kit is not None)
            roots = list({id(root): root for root in sides}.values())
        return [Template(root) for root in roots]

    def _environment(self, roots: list[Any]) -> Any:
        agent, *user = (kit(roots[-1 if side else 0]) for side, kit in enumerate(self._kits))
        sides = {"tools": agent} | ({"user_tools": user[0]} if user else {})
        return self._class(domain_name=self._domain.name, policy="", **sides)

    def start(self, roots: list[Any], wrapped: list[str]) -> "_Live":
        environment = self._environment(roots)
        if hasattr(environment.tools, "set_read_log_allowlist"):  # τ's banking grades the lookups that a task expects
            environment.tools.set_read_log_allowlist(set(wrapped))
        return _Live(environment, self._has_own_hash)


def _validated(kind: Any, content: Any) -> Any:
    try:
        return kind.model_validate(content)
    except ValueError:
        # A domain may load its file as JSON instead, in which a strict model also takes a string for a date.
        return kind.model_validate_json(json.dumps(content))


class _Live:
    def __init__(self, environment: Any, has_own_hash: bool) -> None:
        self._environment, self._has_own_hash = environment, has_own_hash

    def find(self, call: dict[str, Any], is_tool: bool) -> Callable[..., Any] | None:
        environment, name, side = self._environment, call["name"], call["side"]
        kit = environment.user_tools if side == "user" else environment.tools
        if not is_tool:
            return getattr(kit, name, None)
        if kit is None or not kit.has_tool(name):
            return None
        return lambda **arguments: environment.make_tool_call(name, side, **arguments)

    def text(self, result: Any) -> str:
        return str(self._environment.to_json_str(result))

    def sync(self) -> None:
        self._environment.sync_tools()

    def digest(self) -> str | None:
        """The domain's hash of both sides, where it has its own idea of what counts."""
        environment = self._environment
        return f"{environment.get_db_hash()} {environment.get_user_db_hash()}" if self._has_own_hash else None
