"""Text with nothing in it that a terminal would obey."""

import re

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str) -> str:
    return _CONTROL.sub(lambda hit: " " if hit[0] in "\t\r" else "\ufffd", text)
