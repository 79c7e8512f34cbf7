"""Run another package's code so that its faults cost only its own part of the work."""

import sys
import traceback
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from auditor.errors import explain

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from auditor.plugins.installed import Plugin

Wanted = TypeVar("Wanted")

_LONGEST_CAUSE = 300
_faults: ContextVar["dict[Plugin, str] | None"] = ContextVar("faults", default=None)


class PluginError(Exception):
    """What a plug-in did wrong, as a clause without its full stop."""


@contextmanager
def guarded(doing: str, allowed: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Whatever is raised becomes a `PluginError`. What is printed stays out of the report on standard output."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (PluginError, *allowed)):
            raise
        said = " ".join(traceback.format_exception_only(error)[-1].split())[:_LONGEST_CAUSE]
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = f" ({Path(last.filename).name}, line {last.lineno})" if last.filename.endswith(".py") else ""
        raise PluginError(f"{doing} raised {said}{place}") from error


def checked(value: object, wanted: type[Wanted], doing: str) -> Wanted:
    """`value`, if it and all that it holds have their declared types. A list passes for a tuple."""
    from pydantic import ValidationError

    if not isinstance(value, wanted):
        raise PluginError(f"{doing} gave {type(value).__name__}, not {wanted.__name__}")
    try:
        result: Wanted = _adapter(cast(Hashable, wanted)).validate_python([value])[0]
    except ValidationError as error:
        cause = explain(error).replace("[0].", "", 1)
        raise PluginError(f"{doing} gave a faulty {wanted.__name__}: {cause}") from None
    return result


@cache
def _adapter(wanted: Any) -> "TypeAdapter[list[Any]]":
    from pydantic import ConfigDict, TypeAdapter

    # A dataclass takes this setting only from what holds it, hence the list.
    adapter = TypeAdapter(list[wanted], config=ConfigDict(revalidate_instances="always"))
    # A part of it may name a type that its own module imports only for the type checker.
    adapter.rebuild(_types_namespace=vars(sys.modules[wanted.__module__]))
    return adapter


@contextmanager
def noting_faults() -> Iterator["dict[Plugin, str]"]:
    """Gathers each plug-in's first fault. A format's grader is called from deep inside the checks."""
    faults: dict[Plugin, str] = {}
    token = _faults.set(faults)
    try:
        yield faults
    finally:
        _faults.reset(token)


def note_fault(plugin: "Plugin", cause: str) -> None:
    if (faults := _faults.get()) is not None:
        faults.setdefault(plugin, cause)
