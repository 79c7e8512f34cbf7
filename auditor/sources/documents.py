"""Tell which syntax a file is in, and parse JSON, JSON Lines and YAML."""

import json
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from auditor.errors import AuditError
from auditor.files import MAX_DEPTH, parse_json, read_json, read_text, reading

Syntax = Literal["workbook", "delimited", "lines", "json", "yaml"]

_BY_SUFFIX: dict[str, Syntax] = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".json": "json",
    ".jsonl": "lines",
    ".ndjson": "lines",
    ".yaml": "yaml",
    ".yml": "yaml",
}
SUFFIXES = frozenset(_BY_SUFFIX)
_OBJECT_PER_LINE = re.compile(r'\s*\{ *".*[^\[,:\s]\s*\n\s*\{')
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


class Line(NamedTuple):
    number: int
    value: Any = None
    problem: str = ""


def syntax_of(file: Path) -> Syntax:
    """By content where that is plain, because names mislead: BFCL keeps JSON Lines in `.json` files."""
    named = _BY_SUFFIX.get(file.suffix.lower(), "delimited")
    with reading(file), file.open("rb") as stream:
        if named == "workbook" or stream.read(4) == b"PK\x03\x04":
            return "workbook"
    text = read_text(file)
    if _OBJECT_PER_LINE.match(text):
        return "lines"
    if named == "yaml" or (named == "lines" and text.lstrip().startswith('{"')):
        return named
    return "json" if _JSON.match(text) else named


def json_text(file: Path) -> str:
    """The text of a JSON or JSON Lines file, and none for another. To search it tells the format of a damaged file."""
    return read_text(file) if syntax_of(file) in ("json", "lines") else ""


def json_lines(file: Path) -> list[Line]:
    lines = enumerate(read_text(file).split("\n"), 1)
    return [_line(number, text) for number, text in lines if text.strip() and not text.startswith("```")]


def _line(number: int, text: str) -> Line:
    try:
        # Joining files leaves the byte-order mark of each at the start of a line.
        return Line(number, parse_json(text.removeprefix("\ufeff")))
    except json.JSONDecodeError as error:
        return Line(number, problem=f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
    except ValueError as error:
        return Line(number, problem=f"not valid JSON: {error}")
    except RecursionError:
        return Line(number, problem=f"nested deeper than the limit of {MAX_DEPTH} levels")


def read_document(file: Path, syntax: Syntax) -> Any:
    return _yaml(file) if syntax == "yaml" else read_json(file)


def _yaml(file: Path) -> Any:
    import yaml

    text = read_text(file)
    with reading(file):
        try:
            _check_yaml_bounds(text, file)
            return parse_json(json.dumps(yaml.safe_load(text), default=str, skipkeys=True))
        except yaml.YAMLError as error:
            raise AuditError(f"{file}: not valid YAML: {' '.join(str(error).split())}.") from error


def _check_yaml_bounds(text: str, file: Path) -> None:
    """Stop at the first excess, since the parser slows down with every level that is open."""
    import yaml

    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.AliasEvent):
            # An alias can stand for more aliases, so a small file can unfold without bound.
            raise AuditError(f"{file}: YAML aliases (*name) are not supported. Write the values out.")
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise RecursionError
