"""Python files as syntax trees, with names followed through their imports. Nothing is run."""

import ast
import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from auditor.files import present

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Unreadable(Exception):
    """A file that cannot be opened or parsed."""


def parse(file: Path) -> ast.Module:
    try:
        return _tree(file.read_bytes())
    except SyntaxError as error:
        raise Unreadable(f"{file.name}, line {error.lineno or 1}: {error.msg}") from error
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(f"{file.name}: {getattr(error, 'strerror', None) or error}") from error


@lru_cache(maxsize=1)  # a tools.py is read for its imports, and then for its functions
def _tree(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # such as a stray backslash in the benchmark's strings
        return ast.parse(source)


def last_name(node: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c`, `c(...)` and `c[...]`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return ""


def assigned(statement: ast.AST) -> list[ast.expr]:
    if isinstance(statement, ast.Assign):
        return statement.targets
    return [statement.target] if isinstance(statement, ast.AnnAssign) and statement.value else []


@dataclass(frozen=True)
class Definition:
    """A class, a function or an assigned value, with the module whose names it uses."""

    node: ast.AST
    module: "Module"


class Module:
    def __init__(self, file: Path, root: Path, opened: dict[Path, "Module"] | None = None) -> None:
        """Absolute imports are looked for in `root`. `opened` is shared, so that each file is parsed once."""
        self.file, self.root, self.tree = file, root, parse(file)
        self._opened = {} if opened is None else opened
        self._opened[file] = self

    def open(self, path: Path) -> "Module | None":
        """The module or package at a path without its suffix."""
        file = next(filter(present, [path.parent / f"{path.name}.py", path / "__init__.py"]), None)
        return (self._opened.get(file) or Module(file, self.root, self._opened)) if file else None

    def find(self, node: ast.AST | None) -> Definition | None:
        """What a plain name stands for, if the code in `root` defines it."""
        module: Module | None = self
        name, seen = node.id if isinstance(node, ast.Name) else "", set()
        while module and (module, name) not in seen:
            seen.add((module, name))
            match module._names.get(name):
                case (Path() as path, str() as original):
                    module, name = module.open(path), original
                case ast.AST() as found:
                    return Definition(found, module)
        return None

    @cached_property
    def patched(self) -> set[str]:
        """The names that are given attributes by `setattr`, or by an assignment outside any class or function."""
        targets = (target for node in self.tree.body for target in assigned(node))
        names = {last_name(target.value) for target in targets if isinstance(target, ast.Attribute)}
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call) and last_name(node) == "setattr")
        return names | {last_name(call.args[0]) for call in calls if call.args}

    @cached_property
    def _names(self) -> dict[str, ast.AST | tuple[Path, str]]:
        """Each top-level name's definition, or where it is imported from and under what name."""
        names: dict[str, ast.AST | tuple[Path, str]] = {}
        for node in self.tree.body:
            if isinstance(node, ast.ImportFrom):
                start = self.file.parent.joinpath(*[".."] * (node.level - 1)) if node.level else self.root
                path = start.joinpath(*(node.module or "").split(".")).resolve()
                names |= {alias.asname or alias.name: (path, alias.name) for alias in node.names}
            elif isinstance(node, ast.ClassDef | Function):
                names[node.name] = node
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                names |= {target.id: node.value for target in assigned(node) if isinstance(target, ast.Name)}
        return names
