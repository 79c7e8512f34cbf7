"""Find a domain in the τ package, and the classes that make it up."""

import hashlib
import importlib
import importlib.util
import re
import sys
import typing
from pathlib import Path
from typing import Any

# τ ships these in several versions. Any other domain is in the package because its authors put it there.
_PUBLISHED = frozenset({"airline", "banking_knowledge", "mock", "retail", "telecom"})
_SIBLING = re.compile(r"^from tau2\.domains\.(\w+)\.(?:user_)?tools import", re.MULTILINE)


def import_tau(domain_folder: str | None) -> Path:
    """The package's folder: that of the checkout which holds `domain_folder`, or else the installed one."""
    if domain_folder:
        sys.path.insert(0, str(Path(domain_folder).parents[2]))
    spec = importlib.util.find_spec("tau2")
    if spec is None or not spec.submodule_search_locations:
        raise LookupError("there is no tools.py beside the tasks, and the τ package (tau2) is not installed there")
    # An empty stand-in for the package's own __init__, which imports every agent and the registry.
    sys.modules["tau2"] = importlib.util.module_from_spec(spec)
    if importlib.util.find_spec("loguru"):
        importlib.import_module("loguru").logger.remove()
    return Path(next(iter(spec.submodule_search_locations)))


def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.exists() else ""


def choose_domain(package: Path, called: list[str], folder_name: str) -> Path:
    """The domain that defines most of the tools which the tasks call. The name of their folder only breaks ties."""

    def defined(folder: Path) -> int:
        text = _source(folder / "tools.py") + _source(folder / "user_tools.py")
        text += "".join(_source(folder.parent / name / "tools.py") for name in _SIBLING.findall(text))
        return sum(f"def {name}(" in text for name in called)

    folders = sorted(folder for folder in (package / "domains").glob("*") if (folder / "tools.py").exists())
    best = max(folders, key=lambda folder: (defined(folder), folder.name == folder_name), default=None)
    if best is None or (2 * defined(best) <= len(called) and best.name != folder_name):
        raise LookupError(
            "no domain of the installed τ package has these tools, and there is no tools.py beside the tasks"
        )
    return best


def came_with(domain: Path, tasks_sha256: str | None) -> bool:
    """Whether the audited tasks were written for this version of the domain."""
    shipped = domain.parents[3] / "data" / "tau2" / "domains" / domain.name / "tasks.json"
    is_same = shipped.is_file() and hashlib.sha256(shipped.read_bytes()).hexdigest() == tasks_sha256
    return is_same or domain.name not in _PUBLISHED


def _subclasses(module: str, base: type) -> list[type]:
    """Those that the module defines or, if it defines none, that it takes from another domain's."""
    classes = [v for v in vars(importlib.import_module(module)).values() if isinstance(v, type) and issubclass(v, base)]
    own = [kind for kind in classes if kind.__module__ == module]
    leaves = [kind for kind in own if not any(other is not kind and issubclass(other, kind) for other in own)]
    return leaves or [kind for kind in classes if kind.__module__.startswith("tau2.domains.")]


def toolkits(domain: Path) -> list[Any]:
    """The agent's toolkit class, and the user's if there is one."""
    base = importlib.import_module("tau2.environment.toolkit").ToolKitBase
    agent: list[type] = []
    user: list[type] = []
    for module in ("tools", "user_tools"):
        if (domain / f"{module}.py").exists():
            for kit in _subclasses(f"tau2.domains.{domain.name}.{module}", base):
                (user if module == "user_tools" or "UserTool" in kit.__name__ else agent).append(kit)
    if not agent:
        raise LookupError(f"{domain / 'tools.py'} defines no toolkit")
    return agent[:1] + user[:1]


def environment_class(domain: Path) -> tuple[Any, Any]:
    """The domain's own, and τ's. An environment.py with no class is not imported, since it may need a search index."""
    base = importlib.import_module("tau2.environment.environment").Environment
    if re.search(r"^class \w+\(\w*Environment\)", _source(domain / "environment.py"), re.MULTILINE):
        return _subclasses(f"tau2.domains.{domain.name}.environment", base)[0], base
    return base, base


def database_type(kit: Any, domain: Path) -> Any:
    hints = (typing.get_type_hints(holder).get("db") for holder in (kit.__init__, kit))
    for kind in (next(iter(typing.get_args(hint)), hint) for hint in hints):
        if isinstance(kind, type):
            return kind
    # With no annotation, the domain's data model tells.
    base = importlib.import_module("tau2.environment.db").DB
    is_users = kit.__module__.endswith("user_tools") and (domain / "user_data_model.py").exists()
    return _subclasses(f"tau2.domains.{domain.name}.{'user_' * is_users}data_model", base)[0]
