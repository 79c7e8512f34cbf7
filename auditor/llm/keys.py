"""API keys, and keeping them out of what a server's error puts in a report."""

import os
import re

VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
# A shorter key is a placeholder for a local server, such as "none", and could be any word of a message.
_SHORTEST = 6


def key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()


_OTHER_KEYS: set[str] = set()


def keep_secret(key: str) -> None:
    """Have `redacted` remove the key of a model's own server as well."""
    _OTHER_KEYS.add(key)


def redacted(text: str) -> str:
    """The start of an error message, without any key that it repeats."""
    for key in (*map(key_in, VARIABLES.values()), *_OTHER_KEYS):
        if len(key) >= _SHORTEST:
            text = text.replace(key, "[key]")
    return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text)[:300]
