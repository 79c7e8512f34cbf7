"""Expected calls whose arguments each have a list of accepted values.

`LEFT_OUT` in a list lets the argument be left out. An object among the values, or in a list among them, has such a
list under each of its keys. Anything deeper stands for itself.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Accepted = Mapping[str, Sequence[Any]]

LEFT_OUT = ""


def stated(values: Sequence[Any]) -> list[Any]:
    return [value for value in values if value != LEFT_OUT]


def examples(values: Sequence[Any]) -> Iterator[Any]:
    """Values that an agent could pass. Each choice inside an object occurs in one, though not each combination."""
    for value in stated(values):
        if has_choices(value):
            yield from _objects(value)
        elif isinstance(value, list) and value and all(map(has_choices, value)):
            choices = [list(_objects(member)) for member in value]
            first = [objects[0] for objects in choices]
            yield first
            for at, objects in enumerate(choices):
                yield from ([*first[:at], other, *first[at + 1 :]] for other in objects[1:])
        else:
            yield value


def accepting(value: Any) -> list[Any]:
    """The list that accepts this value and no other."""

    def listed(one: Any) -> Any:
        return {key: [member] for key, member in one.items()} if isinstance(one, dict) else one

    return [list(map(listed, value)) if isinstance(value, list) else listed(value)]


def is_sole(values: Sequence[Any]) -> bool:
    """Whether the agent has no choice."""
    return LEFT_OUT not in values and len(list(examples(values))) == 1


def has_choices(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(values, list) for values in value.values())


def _objects(choices: Accepted) -> Iterator[dict[str, Any]]:
    first = {key: given[0] for key, values in choices.items() if (given := stated(values))}
    yield first
    for key, values in choices.items():
        yield from (first | {key: other} for other in stated(values)[1:])
    needed = {key: value for key, value in first.items() if LEFT_OUT not in choices[key]}
    if needed != first:
        yield needed


def shown(values: Sequence[Any]) -> str:
    """As in `"km" | "mi" | (left out)`. Values are JSON, because their types are graded."""
    choices = [*map(_shown, stated(values)), *["(left out)"] * (LEFT_OUT in values)]
    return " | ".join(choices) or "(no value is accepted)"


def _shown(value: Any) -> str:
    if has_choices(value):
        return "{" + ", ".join(f"{key}: {shown(values)}" for key, values in value.items()) + "}"
    if isinstance(value, list) and all(map(has_choices, value)):
        return "[" + ", ".join(map(_shown, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
