"""Groups of options, which typer lacks."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from typing import Any

NO_FLAG = {"flag": False}
"""The metadata of a group's field that only the settings can fill."""


def _flags(group: Any) -> list[Field[Any]]:
    return [field for field in fields(group) if field.metadata != NO_FLAG]


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each field of each parameter whose default is a dataclass."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: type(p.default) for name, p in parameters.items() if is_dataclass(p.default)}
    expanded = [parameter for name, parameter in parameters.items() if name not in groups] + [
        inspect.Parameter(flag.name, inspect.Parameter.KEYWORD_ONLY, default=flag.default, annotation=flag.type)
        for group in groups.values()
        for flag in _flags(group)
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        grouped = {name: group(**{f.name: given.pop(f.name) for f in _flags(group)}) for name, group in groups.items()}
        command(**given, **grouped)

    vars(run)["__signature__"] = inspect.Signature(expanded)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in expanded}
    return run
