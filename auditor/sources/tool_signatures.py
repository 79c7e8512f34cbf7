"""The functions of a `tools.py` or of a toolkit class, read without running them.

Findings rest on what is read here, so whatever could change a signature or add a function makes it unsure.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from auditor.benchmark import Signature, Tool, Toolkit
from auditor.sources.python_source import Definition, Function, Module, assigned, last_name
from auditor.sources.tool_effects import changes_database
from auditor.sources.tool_schema import describe, parameters

_MARKS = frozenset({"is_tool", "is_discoverable_tool"})
_HARMLESS_DECORATORS = _MARKS | {"staticmethod", "classmethod"}
_BASE = "ToolKitBase"
_EMPTY_BASES = frozenset({"object", "ABC", "Generic"})
_BASE_METHODS = ("update_db", "get_db_hash", "use_tool", "has_tool")
"""For a checkout that holds only the domains."""
_DISPATCH = frozenset({"__getattr__", "__getattribute__", "use_tool", "tools", "_func_tools"})
_PLAIN_STATEMENTS = (ast.Expr, ast.Pass, ast.Assign, ast.AnnAssign, ast.ClassDef, ast.Import, ast.ImportFrom)
_UNKNOWN = Signature(is_tool=True)


def read_functions(module: Module) -> Toolkit:
    """A `tools.py`, where each public function is a tool."""
    functions, tools = {}, {}
    defined = {node.name: node for node in module.tree.body if isinstance(node, Function)}
    for node in module.tree.body:
        if isinstance(node, Function) and not node.name.startswith("_"):
            functions[node.name] = replace(_signature(node, module), is_tool=True)
            tools[node.name] = replace(_tool(node, module), writes=changes_database(node, defined) or None)
        elif not isinstance(node, Function):
            functions |= dict.fromkeys(_bound(node), _UNKNOWN)
    called = {last_name(node) for node in ast.walk(module.tree) if isinstance(node, ast.Call)}
    is_dynamic = bool(called & {"globals", "locals", "vars", "exec", "setattr"}) or "*" in functions
    return Toolkit(functions, tools, complete=bool(tools) and not is_dynamic)


def _bound(statement: ast.AST) -> Iterator[str]:
    """The names that a statement may give to a function."""
    for node in ast.walk(statement):
        if isinstance(node, Function):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def read_class(toolkit: Definition) -> Toolkit:
    """A τ toolkit, with what it inherits."""
    functions: dict[str, Signature] = {}
    tools: dict[str, Tool] = {}
    complete = True
    for ancestor in reversed(_lineage(toolkit, ())):
        if ancestor == _BASE:
            functions |= dict.fromkeys(_BASE_METHODS, Signature())
            continue
        if isinstance(ancestor, str) or not isinstance(ancestor.node, ast.ClassDef):
            functions, complete = dict.fromkeys(functions, _UNKNOWN), False  # it may override any of them
            continue
        complete &= not _is_dynamic(ancestor.node, ancestor.module)
        for node in ancestor.node.body:
            if not isinstance(node, Function):
                functions |= dict.fromkeys(_bound(node), _UNKNOWN)
                continue
            signature = _signature(node, ancestor.module)
            # An override of a tool is a tool, with or without the mark.
            overrides_tool = functions.get(node.name, signature).is_tool
            functions[node.name] = replace(signature, is_tool=True) if overrides_tool else signature
            if _mark(node) or node.name in tools:
                tools[node.name] = _tool(node, ancestor.module)
        functions = dict.fromkeys(_attributes(ancestor.node), Signature()) | functions
    return Toolkit(functions, tools, complete)


def _lineage(toolkit: Definition, heirs: tuple[Definition, ...]) -> list[Definition | str]:
    """The class and its bases in the order of lookup. A base that cannot be found is only its name."""
    found: list[Definition | str] = [toolkit]
    for base in toolkit.node.bases if isinstance(toolkit.node, ast.ClassDef) else ():
        parent = toolkit.module.find(base.value if isinstance(base, ast.Subscript) else base)
        if parent and parent not in (toolkit, *heirs):
            found += _lineage(parent, (toolkit, *heirs))
        elif last_name(base) not in _EMPTY_BASES:
            found.append(last_name(base))
    # A base that two classes share comes after both.
    return list(dict.fromkeys(reversed(found)))[::-1]


def _attributes(toolkit: ast.ClassDef) -> Iterator[str]:
    """What the constructor puts on the instance, which may be a function."""
    for method in toolkit.body:
        if isinstance(method, Function) and method.name == "__init__":
            targets = (target for node in ast.walk(method) for target in assigned(node))
            yield from (one.attr for one in targets if isinstance(one, ast.Attribute))


def _is_dynamic(toolkit: ast.ClassDef, module: Module) -> bool:
    """Whether the class may have functions that its body does not spell out."""
    if toolkit.name == _BASE:
        return False
    for node in toolkit.body:
        if node.name in _DISPATCH if isinstance(node, Function) else not isinstance(node, _PLAIN_STATEMENTS):
            return True
    return bool(toolkit.decorator_list) or bool(module.patched & {toolkit.name, "self", "cls"})


def _signature(function: Function, module: Module) -> Signature:
    if not _HARMLESS_DECORATORS.issuperset(map(last_name, function.decorator_list)):
        return _UNKNOWN
    named = list(parameters(function))
    return Signature(
        is_tool=_mark(function) is not None,
        takes=None if function.args.kwarg else tuple(parameter.arg for parameter, _ in named),
        required=tuple(parameter.arg for parameter, default in named if default is None),
        place=f"{module.file.name}:{function.lineno}",
    )


def _mark(function: Function) -> ast.Call | None:
    marks = (one for one in function.decorator_list if isinstance(one, ast.Call) and last_name(one) in _MARKS)
    return next(marks, None)


def _tool(function: Function, module: Module) -> Tool:
    mark = _mark(function)
    writes, hidden = _writes(mark) if mark else None, last_name(mark) == "is_discoverable_tool"
    return Tool(function.name, *describe(function, module), writes, hidden, from_code=True)


def _writes(mark: ast.Call) -> bool | None:
    given = dict(zip(("tool_type", "mutates_state"), mark.args, strict=False))
    given |= {keyword.arg or "": keyword.value for keyword in mark.keywords}
    match given.get("mutates_state"):
        case ast.Constant(value=bool() as mutates):
            return mutates
        case None | ast.Constant(value=None):
            kind = last_name(given["tool_type"]) if "tool_type" in given else "READ"
            return {"WRITE": True, "READ": False, "THINK": False, "GENERIC": False}.get(kind)
    return None
