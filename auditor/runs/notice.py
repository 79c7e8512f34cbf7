"""Tell the user what was left out, without disturbing standard output."""

import io
import sys
from contextlib import AbstractContextManager, redirect_stderr


def notice(message: str) -> None:
    # Ids and names come from other people's files, and must not reach the terminal as escape codes.
    print("".join(c if c.isprintable() else "\ufffd" for c in message), file=sys.stderr)


def quietly() -> AbstractContextManager[object]:
    """For reading a run again, when the user has had its notices."""
    return redirect_stderr(io.StringIO())
