"""Whether BFCL's checker takes one argument. Its quirks are kept, since they decide rewards."""

import json
from collections.abc import Sequence
from typing import Any

from auditor.benchmark.accepted import LEFT_OUT, has_choices, shown, stated
from auditor.sources.bfcl.languages import Language, Schema, item_type

_IGNORED = str.maketrans("'", '"', " ,./-_*^")


class Crash(Exception):
    """The checker would raise, and the evaluation of the whole set would stop."""


def fault(value: Any, parameter: Schema, accepted: Sequence[Any], language: Language) -> str | None:
    """Why the value fails, as the end of a sentence about the argument."""
    declared = parameter["type"]
    kind = _type(declared, language)
    if language.read and not isinstance(value, str):
        return f"must be a string of {language.name} source code"
    inner = _type(item_type(parameter), language) if kind is list else None
    if language.read:
        value = language.read(value, declared, item_type(parameter))
    elif (declared, type(value)) in (("tuple", tuple), ("float", int)):
        value = kind(value)
    usual = _usual_type(accepted)
    fits = type(value) is kind and (inner is None or any(_members_fit(value, inner, one) for one in accepted))
    if not fits and (type(value) is kind or type(value) is not usual):
        return (
            f"is read as {_json(value)}, which is not of type {declared}{f' of {item_type(parameter)}' * bool(inner)}"
        )
    # An accepted value of another type is taken for a variable's name, and nothing is then forgiven.
    is_exact = not fits or usual not in (None, kind)
    try:
        matches = value in accepted if is_exact else _matches(value, inner, accepted)
    except (TypeError, LookupError, AttributeError) as error:
        raise Crash(f"its accepted values, {shown(accepted)}, do not have the shape of its type, {declared}") from error
    if matches:
        return None
    is_bare = any(isinstance(one, dict) and not has_choices(one) for one in accepted)
    hint = ", where each key should have a list of values" if is_bare else ""
    return f"is read as {_json(value)}, and the answer has {shown(accepted)}{hint}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)


def _type(declared: str, language: Language) -> type:
    if declared not in language.types:
        raise Crash(f"the checker knows no {language.name} type '{declared}'")
    return language.types[declared]


def _usual_type(accepted: Sequence[Any]) -> type | None:
    return next(map(type, stated(accepted)), None)


def _members_fit(value: Any, inner: type, accepted: Any) -> bool:
    return not isinstance(accepted, list) or all(type(member) in (inner, _usual_type(accepted)) for member in value)


def _loose(value: Any) -> Any:
    return value.translate(_IGNORED).lower() if isinstance(value, str) else value


def _each_loose(values: Any) -> list[Any]:
    """By position, so that a text counts as the list of its letters, and `LEFT_OUT` as an empty list."""
    return [_loose(values[at]) for at in range(len(values))]


def _matches(value: Any, inner: type | None, accepted: Sequence[Any]) -> bool:
    if isinstance(value, dict):
        return any(_object_matches(value, one) for one in accepted)
    if inner is dict:
        return any(len(one) == len(value) and all(map(_object_matches, value, one)) for one in accepted)
    if isinstance(value, list):
        return _each_loose(value) in [_each_loose(one) for one in accepted]
    return _loose(value) in _each_loose(accepted)


def _object_matches(value: Any, accepted: Any) -> bool:
    if accepted == LEFT_OUT:
        return False
    given = all(key in accepted and _loose(member) in _each_loose(accepted[key]) for key, member in value.items())
    complete = all(key in value or LEFT_OUT in values for key, values in accepted.items())
    return given and complete
