"""Which toolkit classes a τ domain gives to the agent and to the user."""

import ast
from dataclasses import replace
from pathlib import Path

from auditor.benchmark import Signature, Toolkit
from auditor.sources.python_source import Definition, Function, Module, assigned, last_name
from auditor.sources.tool_signatures import read_class

_KEYWORDS = {"assistant": "tools", "user": "user_tools"}
_DISPATCH = frozenset({"make_tool_call", "use_tool", "use_user_tool", "run_env_function_call", "run_env_assertion"})


def read_package(package: Path) -> dict[str, Toolkit]:
    """By side. A side whose class cannot be told has all of the package's, and is not complete."""
    package = package.parent.resolve() / package.name
    root = package.parents[2]
    file = package / "environment.py"
    environment = Module(file if file.exists() else min(package.glob("*.py")), root)
    toolkits = {}
    for side, keyword in _KEYWORDS.items():
        chosen = _passed_as(keyword, environment)
        toolkit = read_class(chosen) if chosen else _any_of(package, side, environment)
        toolkits[side] = Toolkit(tools=toolkit.tools) if _reroutes_calls(environment) else toolkit
    return toolkits


def _passed_as(keyword: str, environment: Module) -> Definition | None:
    """The class behind `Environment(tools=...)`, if there is only one."""
    nodes = list(ast.walk(environment.tree))
    calls = (node for node in nodes if isinstance(node, ast.Call) and last_name(node).endswith("Environment"))
    passed = [given.value for call in calls for given in call.keywords if given.arg == keyword]
    variables = {value.id for value in passed if isinstance(value, ast.Name)}
    values = [value for value in passed if not isinstance(value, ast.Name)]
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in assigned(node):
                if isinstance(target, ast.Attribute) and last_name(target.value) in variables:
                    return None  # the toolkit is changed after it is made
                if isinstance(target, ast.Name) and target.id in variables:
                    values.append(node.value)
    made = (value for value in values if not isinstance(value, ast.Constant))
    classes = {environment.find(value.func) if isinstance(value, ast.Call) else None for value in made}
    only = classes.pop() if len(classes) == 1 else None
    if only and isinstance(only.node, ast.ClassDef) and not environment.patched & {*variables, only.node.name}:
        return only
    return None


def _any_of(package: Path, side: str, environment: Module) -> Toolkit:
    """The package's toolkits as one. Only their names say whose they are."""
    modules = filter(None, (environment.open(file.with_suffix("")) for file in sorted(package.glob("*tool*.py"))))
    toolkits = [
        read_class(Definition(node, module))
        for module in modules
        for node in module.tree.body
        if isinstance(node, ast.ClassDef)
        and ("UserTool" in node.name or module.file.stem == "user_tools") == (side == "user")
    ]
    functions: dict[str, Signature] = {}
    for toolkit in toolkits:
        for name, signature in toolkit.functions.items():
            if functions.setdefault(name, signature) != signature:
                functions[name] = replace(signature, takes=None, required=())
    return Toolkit(functions, {name: tool for toolkit in toolkits for name, tool in toolkit.tools.items()})


def _reroutes_calls(environment: Module) -> bool:
    """Whether the domain's environment may answer a call otherwise than by handing it on as it came."""
    for method in ast.walk(environment.tree):
        if isinstance(method, Function) and method.name in _DISPATCH:
            body = list(ast.walk(method))
            returned = {last_name(node.value) for node in body if isinstance(node, ast.Return)}
            # Handing a call on mentions its arguments once.
            uses = sum(isinstance(n, ast.Name) and n.id == method.args.kwarg.arg for n in body if method.args.kwarg)
            if returned != {method.name} or uses > 1:
                return True
    return False
