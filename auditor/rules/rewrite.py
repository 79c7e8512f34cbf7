"""What is changed in an expression before CEL compiles it. Its value stays the same."""

import re

STEP = "over_limit_"
"""Counts one round of a loop. It gives false, or raises."""
SIZES = {"get": "size_of_get_", "initial": "size_of_initial_"}
"""By each function that looks a value up, the one that only tells its size."""

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_LOOP = re.compile(rf"({_STRING})|\.\s*(?:all|exists|exists_one|map|filter)\s*\((?://.*|[^,])*+,")
_PLAIN_LOOKUP = rf"""(?P<function>get|initial)\s*\((?P<path>(?:{_STRING}|[^()'"])*)\)"""
_SIZES = (
    re.compile(rf"({_STRING})|(?<![\w.])size\s*\(\s*{_PLAIN_LOOKUP}\s*\)"),
    re.compile(rf"({_STRING})|(?<![\w.]){_PLAIN_LOOKUP}\s*\.\s*size\s*\(\s*\)"),
)


def metered(source: str) -> str:
    """CEL cannot be interrupted, so each round of a loop first calls a function that counts it."""
    return _LOOP.sub(lambda hit: hit[1] or f"{hit[0]} {STEP}() ? false : ", source)


def with_sizes(source: str) -> str:
    """`size(get('orders'))` would copy a whole table into CEL, only to count it."""
    for pattern in _SIZES:
        source = pattern.sub(lambda hit: hit[1] or f"{SIZES[hit['function']]}({hit['path']})", source)
    return source
