"""Reading and writing files, with errors that name the file and the place."""

import json
import os
import re
import shutil
import stat
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from auditor.errors import AuditError, explain

MAX_BYTES = 1024**3
MAX_DEPTH = 100
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949")
_CONTAINERS = frozenset({dict, list})
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Model = TypeVar("Model", bound=BaseModel)


def datasets_dir() -> Path:
    """The shipped data: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / "_datasets" if (package / "_datasets").is_dir() else package.parent / "datasets"


def cache_dir() -> Path:
    return Path(os.environ.get("AUDIT_CACHE_DIR") or user_cache_path("benchmark-auditor")).expanduser()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse an oversized file, and turn whatever goes wrong in reading it into an `AuditError`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise AuditError(f"{path}: larger than the limit of {MAX_BYTES // 1024**2} MB.")
        yield
    except OSError as error:
        raise AuditError(f"{path}: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise AuditError(f"{place}: not valid JSON: {_json_cause(error)}.") from error
    except tomllib.TOMLDecodeError as error:
        raise AuditError(f"{path}: not valid TOML: {error}.") from error
    except RecursionError as error:
        raise AuditError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels.") from error
    except ValueError as error:
        raise AuditError(f"{path}: {error}.") from error


def _json_cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not rest:
        return "the file ends too early" if before else "the file is empty"
    if re.match(r",\s*[\]}]", before[-1:] + rest[:200]) or "trailing comma" in error.msg:
        return "a comma after the last entry"
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if rest.startswith("```"):
        return "a Markdown code fence"
    if error.msg == "Extra data" and rest.startswith("{"):
        return "a second object follows the first; put them all in one list"
    return f"{error.msg.removesuffix(' at')} at {rest[:30].splitlines()[0]!r}"


def present(path: Path) -> bool:
    """Whether an optional file is there. A broken link is, so that reading it fails instead of being skipped."""
    return os.path.lexists(path)


def shallow(data: Any) -> Any:
    """`data` itself, unless it is nested too deeply for the recursive code that follows."""
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for node in level
            for child in (node.values() if type(node) is dict else node)
            if type(child) in _CONTAINERS
        ]
        if not level:
            return data
    raise RecursionError


def read_text(path: Path) -> str:
    """The text in Unicode or a Windows code page, with `\\n` for every line ending."""
    with reading(path):
        content = path.read_bytes()
        try:
            text = content.decode(encoding_of(content))
        except UnicodeDecodeError as error:
            raise AuditError(f"{path}: not text in an encoding that can be told. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(content: bytes) -> str:
    import chardet

    fits = chardet.detect_all(content, ignore_threshold=True, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    # Western and Central European text can score alike, and the first is by far the commoner.
    best = max(fits, key=lambda fit: (fit["confidence"], fit["encoding"] == "Windows-1252"))
    return best["encoding"] or "utf-8"


def parse_json(text: str) -> Any:
    data = shallow(json.loads(text))
    if _SURROGATE.search(text):
        # JSON can escape half of an emoji, as a text cut short does, and no report could hold that.
        return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    return data


def read_json(path: Path) -> Any:
    with reading(path):
        return parse_json(read_text(path))


def read_toml(path: Path) -> dict[str, Any]:
    """TOML as JSON-like data: dates and times become ISO strings."""
    with reading(path):
        table = shallow(tomllib.loads(read_text(path)))
        plain: dict[str, Any] = json.loads(json.dumps(table, default=lambda moment: moment.isoformat()))
        return plain


def check_version(found: object, supported: int, path: Path) -> None:
    if str(found).isdecimal() and int(str(found)) > supported:
        raise AuditError(
            f"{path}: written in format version {found}, and this release reads up to {supported}. "
            "Upgrade benchmark-auditor to open it."
        )


def parse_stored(model: type[Model], data: Any, path: Path, what: str) -> Model:
    """Validate a stored file against a model whose `format_version` defaults to the newest one."""
    if isinstance(data, dict):
        check_version(data.get("format_version"), model.model_fields["format_version"].default, path)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        cause = explain(error)
        raise AuditError(f"{path}: not {what}: {cause}{'' if cause.endswith('?') else '.'}") from error


def check_writable(folder: Path) -> None:
    """Raise unless files can be written in the folder, which need not exist yet. Nothing is left behind."""
    nearest = next(place for place in (folder, *folder.parents) if present(place))
    try:
        if not nearest.is_dir():
            raise AuditError(f"Cannot write {folder}: {nearest} is a file, not a folder.")
        with tempfile.TemporaryDirectory(dir=nearest) as trial:
            Path(trial, *(part for part in folder.relative_to(nearest).parts if part != "..")).mkdir(
                parents=True, exist_ok=True
            )
    except (OSError, ValueError) as error:
        raise AuditError(f"Cannot write {folder}: {getattr(error, 'strerror', error)}.") from error


def write_file(path: Path, content: str | bytes) -> None:
    write_files({path: content})


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Each file is written beside its place first, so an interrupt or a full disk leaves all the old ones.

    A link stays a link, a file keeps its mode, and a pipe or a device is written to as it is.
    """
    staged: dict[Path, tuple[Path, Path]] = {}
    try:
        for path, content in contents.items():
            data = content if isinstance(content, bytes) else content.encode(errors="replace")
            path.parent.mkdir(parents=True, exist_ok=True)
            if not is_replaceable(path):
                with path.open("ab") as stream:
                    stream.write(data)
                continue
            target = path.resolve()
            partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
            staged[path] = partial, target
            partial.write_bytes(data)
            with suppress(OSError):  # the file is new, or its file system has no modes
                shutil.copymode(target, partial)
        for path in staged:
            partial, target = staged[path]
            partial.replace(target)
    except FileExistsError as error:
        raise AuditError(f"Cannot write {path}: {error.filename} is a file, not a folder.") from error
    except (OSError, ValueError) as error:
        raise AuditError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error
    finally:
        for partial, _ in staged.values():
            with suppress(OSError):
                partial.unlink()


def is_replaceable(path: Path) -> bool:
    """Whether the path names a plain file, or nothing yet."""
    if path.is_symlink() and path.is_relative_to("/dev"):
        return False  # /dev/stdout can lead to a plain file, which the shell holds open
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return True
