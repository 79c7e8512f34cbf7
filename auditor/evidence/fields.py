"""What a field holds, as far as its name tells."""

from functools import cache
from typing import Literal

from auditor.evidence.text import name_words
from auditor.words import topic, words

Detail = Literal["name", "email", "phone number", "birth date", "postal code", "address", "city"]

_DETAIL_OF_WORD: dict[str, Detail] = {
    word: detail for detail, names in topic("fields")["details"].items() for word in names.split()
}


@cache
def is_id_field(field: str) -> bool:
    parts = name_words(field)
    return bool(parts) and (parts[-1] in words("fields", "ids") or parts[0] == "id")


@cache
def detail_of(field: str) -> Detail | None:
    """The personal detail that a field holds, if any. Its last word decides, so `email_sent` holds no address."""
    parts = [word for word in name_words(field) if word not in words("fields", "prefixes")]
    if "".join(parts) in words("fields", "names"):
        return "name"
    if is_id_field(field):
        return None
    if parts and parts[-1] in words("fields", "suffixes"):
        parts.pop()
    return _DETAIL_OF_WORD.get(parts[-1]) if parts else None


@cache
def is_prose_field(field: str) -> bool:
    return not words("fields", "prose").isdisjoint(name_words(field))


def person_name(data: object) -> str:
    """The full name in a record or an argument, whether it is one field or two."""
    parts = []
    for field, value in data.items() if isinstance(data, dict) else ():
        if detail_of(field) == "name":
            if isinstance(value, dict):
                return person_name(value) or " ".join(map(str, value.values()))
            if isinstance(value, str):
                parts.append((not words("fields", "surnames").isdisjoint(name_words(field)), value))
    return " ".join(value for _, value in sorted(parts, key=lambda part: part[0]))
