"""The tools of a first τ-bench domain: the classes in `ALL_TOOLS`, each with a schema that `get_info` returns."""

import ast
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Tool
from auditor.errors import AuditError
from auditor.files import present
from auditor.sources.python_source import Function, Module, Unreadable
from auditor.sources.tau1.literals import NotLiteral, value_of
from auditor.sources.tool_effects import changes_database
from auditor.sources.tools import read_tool


def offered_tools(folder: Path) -> tuple[dict[str, Tool], list[str]]:
    """All of them, or none and the reason, since a call to one that was left out would pass for a defect."""
    if not present(file := folder / "tools" / "__init__.py"):
        return {}, []
    try:
        package = Module(file, folder)
        listed = package.find(ast.Name("ALL_TOOLS"))
        if not (listed and isinstance(listed.node, ast.List | ast.Tuple)):
            raise Unreadable("tools/__init__.py has no plain list ALL_TOOLS")
        tools = [_tool(listed.module, entry) for entry in listed.node.elts]
    except (Unreadable, AuditError) as error:
        return {}, [f"No tool's schema was read: {str(error).rstrip('.')}. Give the schemas with --tools."]
    return {tool.name: tool for tool in tools}, []


def _tool(package: Module, entry: ast.expr) -> Tool:
    found = package.find(entry)
    if not (found and isinstance(found.node, ast.ClassDef)):
        raise Unreadable(f"line {entry.lineno} of {package.file.name} names no class that is defined in tools/")
    methods = {node.name: node for node in found.node.body if isinstance(node, Function)}
    place = f"{found.module.file.name}, get_info"
    match methods["get_info"].body if "get_info" in methods else []:
        case [ast.Return(value=ast.expr() as info)] | [ast.Expr(ast.Constant()), ast.Return(value=ast.expr() as info)]:
            try:
                tool = read_tool(value_of(info), place)
            except NotLiteral as error:
                raise Unreadable(f"{place}: {error}") from error
            return (
                replace(tool, writes=True) if "invoke" in methods and changes_database(methods["invoke"], {}) else tool
            )
    raise Unreadable(f"{place} does not simply return a dictionary")
