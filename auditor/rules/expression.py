"""CEL expressions and templates, and the functions that they may call."""

import logging
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

from auditor.benchmark.values import Steps, brief, dig, is_number
from auditor.rules import reads, rewrite
from auditor.rules.memo import Memo, Value

MAX_STEPS = 100_000
MAX_LENGTH = 4_000
MISFIT = "a value is null, or of a type that does not fit"

_LOOKUP = re.compile(r"\s*(get|initial)\([^()]*\)\s*")
_APPEND = re.compile(r"\s*(\w+(?:\.\w+)+)\s*\+\s*(\[[^\[\]]*\])\s*")
_LOOP_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|map|filter)\s*\(\s*(\w+)")
_TYPES = frozenset("bool bytes double int list map null_type string type uint".split())
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_PATH_STEP = re.compile(r"(?:\{[^{}]+\}|[^.{}])+")

# The library logs each error of ours that it also raises.
logging.getLogger("cel").setLevel(logging.CRITICAL)


def _load_cel() -> Any:
    """The evaluator alone. `import cel` also loads an interactive shell, which adds a sixth to a whole audit."""
    package = find_spec("cel")
    spec = PathFinder.find_spec("cel.cel", package.submodule_search_locations) if package else None
    if spec is None or spec.loader is None:
        raise ImportError("common-expression-language is not installed")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


cel = _load_cel()


class Undecided(Exception):
    """An expression has no value on this data."""


@dataclass(frozen=True)
class Program:
    source: str
    compiled: Any
    variables: tuple[str, ...]
    functions: tuple[str, ...]
    free: frozenset[str]
    """The variables that it does not bind itself."""

    @cached_property
    def inputs(self) -> list[tuple[str, reads.Parts, str]]:
        """Each variable, what it reads of it, and that as text."""
        read = {name: reads.of_variable(self.source, name) for name in self.variables}
        return [(name, parts, repr(parts)) for name, parts in read.items()]

    @cached_property
    def results(self) -> dict[str, reads.Parts]:
        """What it reads of the records that it looks up, where that is not all of them."""
        source = rewrite.with_sizes(self.source)
        found = {name: reads.of_result(source, name) for name in ("get", "initial") if name in self.functions}
        return {name: parts for name, parts in found.items() if parts}

    @cached_property
    def lookup(self) -> str | None:
        """The function, if the expression is one lookup and nothing more."""
        hit = _LOOKUP.fullmatch(self.source)
        return hit[1] if hit and self.functions == (hit[1],) else None


@cache
def program(source: str) -> Program:
    """Raises ValueError on bad syntax."""
    if len(source) > MAX_LENGTH:
        raise ValueError(f"the expression is longer than the limit of {MAX_LENGTH} characters")
    try:
        compiled = cel.compile(rewrite.metered(rewrite.with_sizes(source)))
    except ValueError as error:
        raise ValueError(f"not valid CEL: {_syntax_fault(source)}") from error
    variables = tuple(compiled.variables())
    free = frozenset(variables).difference(_TYPES, _LOOP_VARIABLE.findall(source))
    return Program(source, compiled, variables, tuple(compiled.functions()), free)


def _syntax_fault(source: str) -> str:
    """The parser's first complaint, placed in the author's own words."""
    try:
        cel.compile(source)
    except ValueError as error:
        if hit := re.search(r"<input>:(\d+):(\d+): (?:Syntax error: )?(.*?)(?: expecting .*)?$", str(error), re.M):
            return f"{hit[3]} at line {hit[1]}, column {hit[2]} of `{source[:80]}`"
    return f"`{source[:80]}`"


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def _days(start: str, end: str) -> float:
    first, last = (datetime.fromisoformat(moment).replace(tzinfo=None) for moment in (start, end))
    return (last - first).total_seconds() / 86_400


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sum": lambda numbers: round(float(sum(numbers)), 6),
    "min": min,
    "max": max,
    "round": lambda number, places=0: round(float(number), places),
    "days": _days,
    "lower": lambda text: text.lower(),
    "count": lambda values, value: values.count(value),
    "indexes": lambda values: list(range(len(values))),
    "values": lambda table: [table[key] for key in sorted(table)],
    "flatten": lambda lists: [value for values in lists for value in values],
}


class Scope:
    """The variables, definitions and functions that the expressions about one call see.

    Each function comes with a key that changes whenever its answers might.
    """

    def __init__(
        self,
        variables: Mapping[str, Any],
        definitions: Mapping[str, str],
        functions: Mapping[str, tuple[Callable[..., Any], Hashable]],
        memo: Memo,
    ) -> None:
        self._values = {name: Value(value) for name, value in variables.items()}
        self._definitions = dict(definitions)
        self._failures: dict[str, str] = {}
        self._functions = functions
        self._memo = memo
        self.names_read: set[str] = set()
        self._results = {"true": Value(True)}

    def value(self, source: str) -> Any:
        return self._result(source).value

    def _result(self, source: str) -> Value:
        if source not in self._results:
            self._results[source] = self._evaluate(program(source))
        return self._results[source]

    def _evaluate(self, code: Program) -> Value:
        key: list[Hashable] = [code.source]
        self.names_read.update(code.variables)
        for name, parts, parts_name in code.inputs:
            if name in self._definitions:
                self._define(name)
            if (value := self._values.get(name)) is None:
                key.append(None)
            elif name == code.source:
                return value
            else:
                key.append(value.key(parts, parts_name))
        for name in code.functions:
            if name in self._functions:
                key.append(self._functions[name][1])
        whole = tuple(key)
        if (result := self._memo.get(whole)) is None:
            result = Value(self._appended(code) or self._execute(code))
            self._memo.remember(whole, result)
        return result

    def _appended(self, code: Program) -> list[Any] | None:
        """The value of `user.orders + [id]`. A list that every call extends need not go through CEL each time."""
        if not (hit := _APPEND.fullmatch(code.source)):
            return None
        name, *fields = hit[1].split(".")
        entries = dig(self._values[name].value, fields) if name in self._values else None
        return [*entries, *self.value(hit[2])] if isinstance(entries, list) else None

    def _execute(self, code: Program) -> Any:
        values = self._values
        inputs = {name: reads.narrowed(values[name].value, parts) for name, parts, _ in code.inputs if name in values}
        steps = 0

        def count_step() -> bool:
            nonlocal steps
            steps += 1
            if steps > MAX_STEPS:
                raise Undecided
            return False

        functions = {name: self._callable[name] for name in code.functions if name in self._callable}
        if rewrite.STEP in code.functions:
            functions[rewrite.STEP] = count_step
        for name, parts in code.results.items():
            functions[name] = partial(_narrowly, functions[name], parts)
        # The record that a bare lookup finds need not go into CEL only to come out again.
        found: list[Any] = []
        if lookup := code.lookup:
            functions[lookup] = lambda *path: found.append(self._callable[lookup](*path))
        try:
            result = code.compiled.execute(cel.Context(variables=inputs, functions=functions))
        except Exception as error:  # the library raises a different built-in type for each kind of fault
            if steps <= MAX_STEPS:
                causes = (self._failures[name] for name in code.variables if name in self._failures)
                raise Undecided(next(causes, _cause(error))) from error
        if steps > MAX_STEPS:
            raise Undecided(f"stopped after {MAX_STEPS:,} steps")
        return found[0] if found else result

    @cached_property
    def _callable(self) -> dict[str, Callable[..., Any]]:
        return _FUNCTIONS | {name: call for name, (call, _) in self._functions.items()}

    def holds(self, source: str) -> bool:
        result = self.value(source)
        if not isinstance(result, bool):
            raise Undecided(f"`{source}` gives {brief(result)[:40]}, not true or false")
        return result

    def text(self, template: str) -> str:
        """`template` with each `{expression}` filled in."""
        return _PLACEHOLDER.sub(lambda hit: self._shown(hit[1]), template)

    def paths(self, template: str) -> list[Steps]:
        """The places that `users.{args.user_id}.email` names. A list gives a place for each, and null none."""
        found: list[Steps] = [()]
        for step in _PATH_STEP.findall(template):
            if "{" not in step:
                found = [(*path, step) for path in found]
                continue
            hit = _PLACEHOLDER.fullmatch(step)
            value = self.value(hit[1]) if hit else self.text(step)
            options = [o for o in (value if isinstance(value, list) else [value]) if o is not None]
            found = [(*path, o if isinstance(o, int) else str(o)) for path in found for o in options]
        return found

    def _shown(self, source: str) -> str:
        try:
            value = self.value(source)
        except Undecided:
            return "?"
        return f"{value:.2f}" if is_number(value) and isinstance(value, float) else brief(_sorted(value))

    def _define(self, name: str) -> None:
        try:
            result = self._result(self._definitions.pop(name))
            if len(result.key()) > MAX_STEPS * 10:
                raise Undecided("its value is too large")
            self._values[name] = result
        except Undecided as error:
            self._failures[name] = f"{name}: {error}"


def _narrowly(look_up: Callable[..., Any], parts: reads.Parts, *path: Any) -> Any:
    return reads.narrowed(look_up(*path), parts)


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"no field {error}"
    if "No such overload" in str(error) or MISFIT in str(error):
        return MISFIT
    return str(error).split(". ")[0].split("\n")[0].rstrip(".:")


def _sorted(value: Any) -> Any:
    """CEL's maps come back in no fixed order."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list):
        return [_sorted(child) for child in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
