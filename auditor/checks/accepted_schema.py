"""The part of `argument-shape` for lists of accepted values: those that the function's own schema forbids."""

import json
from collections.abc import Iterator
from typing import Any

from auditor.benchmark import Finding, Weight
from auditor.benchmark.accepted import stated
from auditor.benchmark.values import listing
from auditor.checks.accepted_calls import Parameter, parameters
from auditor.checks.case import Case, Check
from auditor.evidence.text import Text, clip

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


def forbidden_values(case: Case, check: Check) -> Iterator[Finding]:
    first: dict[str, Finding] = {}
    for parameter in parameters(case):
        if parameter.accepted and (finding := _only_blank(parameter, check) or _finding(parameter, check)):
            first.setdefault(finding.subject, finding)
    yield from first.values()


def _only_blank(parameter: Parameter, check: Check) -> Finding | None:
    """No error, since the mark for an argument that is left out also matches an empty text, which may be meant."""
    if not parameter.is_required or stated(parameter.accepted or ()):
        return None
    name = parameter.action.name
    finding = check.finding(
        Weight.FIRM,
        "fails-correct",
        f"{name} requires {parameter.name}, which the answer wants left out, so only an empty value passes.",
        advice="List the right value, or make the parameter optional.",
        subject=f"{name} {parameter.name} required",
        evidence=[parameter.cite_accepted(), parameter.cite_schema("required")],
    )
    return parameter.left_out().confirm(finding)


def _has_type(value: Any, schema: dict[str, Any]) -> bool:
    kinds = _TYPES.get(str(schema.get("type")))
    return kinds is None or type(value) in kinds


def _members(schema: dict[str, Any]) -> list[Any]:
    """Its `enum`, unless that contradicts its type, so that no agent could keep to both."""
    listed = schema.get("enum")
    return listed if isinstance(listed, list) and all(_has_type(one, schema) for one in listed) else []


def breach(value: Any, schema: Any) -> str | None:
    """How a value goes against a type or an `enum`, at any depth."""
    if not isinstance(schema, dict):
        return None
    written = clip(json.dumps(value, ensure_ascii=False), 80)
    if not _has_type(value, schema):
        return f"{written} is not of type {schema['type']}"
    if (members := _members(schema)) and value not in members:
        return f"{written} is not among {listing([json.dumps(one, ensure_ascii=False) for one in members], 8)}"
    return next(filter(None, (breach(member, inner) for _, member, inner in _inside(value, schema))), None)


def _inside(value: Any, schema: dict[str, Any]) -> list[tuple[Any, Any, Any]]:
    """Each member of a list or an object, with its key and its schema."""
    if isinstance(value, list):
        return [(at, member, schema.get("items")) for at, member in enumerate(value)]
    properties = schema.get("properties")
    if isinstance(value, dict) and isinstance(properties, dict):
        return [(key, member, properties.get(key)) for key, member in value.items()]
    return []


def _allowed(value: Any, schema: Any) -> Any:
    """The value as the schema would have it written, as far as that is plain."""
    if not breach(value, schema):
        return value
    if inside := _inside(value, schema):
        mended = {key: _allowed(member, inner) for key, member, inner in inside}
        value = list(mended.values()) if isinstance(value, list) else mended
    letters = Text(str(value)).words
    alike = (member for member in _members(schema) if "".join(Text(str(member)).words) == "".join(letters))
    forms = [value, *alike, [value], *_retyped(value)]
    return next((form for form in forms if not breach(form, schema)), value)


def _retyped(value: Any) -> Iterator[Any]:
    if isinstance(value, float) and value.is_integer():
        yield int(value)
    if isinstance(value, str):
        try:
            yield json.loads(value)
        except (ValueError, RecursionError):
            return
    elif value is not None:
        yield json.dumps(value)


def _finding(parameter: Parameter, check: Check) -> Finding | None:
    """Only where an agent that keeps to the schema has no way to pass. One stray value among others harms no one."""
    schema, values = parameter.schema, [parameter.sent(value) for value in parameter.passing_values()]
    if not values or not all(breach(value, schema) for value in values) or parameter.left_out().passes:
        return None
    rewritten = (_allowed(value, schema) for value in values)
    same = [parameter.with_value(value) for value in rewritten if not breach(value, schema)]
    if None in values and not parameter.is_required:
        same.append(parameter.left_out())
    if any(tried.passes for tried in (*same, *map(parameter.with_value, _members(schema)))):
        return None
    # The question may name a variable that holds the value, and the benchmark then means its name.
    is_variable = isinstance(values[0], str) and not _has_type(values[0], schema)
    if is_variable and parameter.case.evidence.scenario.has(values[0]):
        return None
    name = parameter.action.name
    finding = check.finding(
        # If the schema has no way to say the value, an agent that goes against it may be the correct one.
        Weight.ERROR if same else Weight.FIRM,
        "fails-correct",
        f"An agent that keeps to the schema of {name} fails, since it forbids every accepted value of "
        f"{parameter.name}: {breach(values[0], schema)}.",
        advice="Accept a value that the schema allows, or change the schema.",
        subject=f"{name} {parameter.name} forbidden",
        evidence=[parameter.cite_accepted(), parameter.cite_schema(f"type {schema.get('type', 'any')}")],
    )
    return same[0].confirm(finding) if same else finding
