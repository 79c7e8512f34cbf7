"""One question to a model, and what can come back."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from importlib.resources import files
from operator import getitem
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from auditor.benchmark.values import digest
from auditor.errors import explain


class Schema(BaseModel):
    """The shape of an answer. Fields have no defaults, as the vendors' strict modes require."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    @classmethod
    @cache
    def as_json_schema(cls) -> dict[str, Any]:
        return cls.model_json_schema()


Answer = TypeVar("Answer", bound=Schema)


def prose(description: str, length: int) -> Any:
    """A text field. The length makes small models stop; a longer answer is still accepted."""
    return Field(description=description, json_schema_extra={"maxLength": length})


def several(description: str, most: int) -> Any:
    return Field(description=description, json_schema_extra={"maxItems": most})


@cache
def prompt_file(package: str, name: str) -> str:
    return (files(package) / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def block(tag: str, text: str) -> str:
    """Untrusted text between tags. Nothing inside can open or close a block."""
    inert = re.sub(r"<(?=\s*/?\s*[A-Za-z_]+(\s[^<>\n]{0,200})?>)", "‹", text).encode(errors="replace").decode()
    return f"<{tag}>\n{inert}\n</{tag}>"


def name_of(model: str) -> str:
    """What its server calls `PROVIDER/MODEL` or `PROVIDER/MODEL#LABEL`."""
    return model.partition("/")[2].partition("#")[0]


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    """All input, cached or not."""
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Failure:
    """Why a request has no answer."""

    reason: str
    pending: bool = False
    """True when the answer is still to come, from a batch or a file."""


@dataclass(frozen=True)
class Request(Generic[Answer]):
    model: str
    """`PROVIDER/MODEL`."""
    prefix: str
    """The part that many requests share, which vendors cache."""
    prompt: str
    schema: type[Answer]
    sample: int = 0
    """Requests that differ only in this are asked separately. It is not sent."""

    @cached_property
    def id(self) -> str:
        """The SHA-256 of the whole request: its key in the cache and its `custom_id` in a batch."""
        parts = [self.model, self.prefix, self.prompt, json.dumps(self.schema.as_json_schema())]
        # Users' caches hold first samples under a key without the number.
        return digest([*parts, self.sample] if self.sample else parts, 64)

    def parse(self, text: str) -> Answer | Failure:
        fenced = re.fullmatch(r"\s*```(?:json)?\s*(.*)```\s*", text, re.DOTALL)
        text = fenced[1] if fenced else text
        try:
            return self.schema.model_validate_json(text)
        except ValidationError as error:
            with suppress(ValueError, LookupError, TypeError):
                return self.schema.model_validate_json(_recased(text, error))
            return Failure(f"invalid answer: {explain(error)}")


def _recased(text: str, error: ValidationError) -> str:
    """With each choice spelled as in the schema. Anthropic enforces an enum's values, but not their letter case."""
    answer = json.loads(text)
    for mistake in error.errors():
        choices = {choice.casefold(): choice for choice in re.findall("'(.*?)'", mistake["ctx"]["expected"])}
        *path, last = mistake["loc"]
        reduce(getitem, path, answer)[last] = choices[str(mistake["input"]).casefold()]
    return json.dumps(answer)
