"""API keys and other secrets, and keeping them out of what a server's error puts in a report."""

import os
import re

VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
# A shorter key is a placeholder for a local server, such as "none", and could be any word of a message.
_SHORTEST = 6


def key_in(variable: str) -> str:
    return os.environ.get(variable, "").strip()


_SECRETS: set[str] = set()


def keep_secret(value: str) -> None:
    """Have `redacted` remove a key or a header's value as well, with or without a scheme such as `Bearer`."""
    _SECRETS.update((value, value.rpartition(" ")[2]))


def redacted(text: str) -> str:
    """The start of an error message, without any secret that it repeats."""
    for key in sorted((*map(key_in, VARIABLES.values()), *_SECRETS), key=len, reverse=True):
        if len(key) >= _SHORTEST:
            text = text.replace(key, "[key]")
    return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text)[:300]
