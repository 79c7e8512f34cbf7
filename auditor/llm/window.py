"""Whether a server read the whole prompt. Ollama drops the start of a long one, and says nothing.

A low count of tokens proves nothing: a server may leave out those that it had cached, and some text takes few.
So it is put to a test. Words added to the oldest message raise the count, unless that message is being cut.
"""

import json
import secrets
import threading
from collections.abc import Callable
from typing import Any

from auditor.llm.chat import Question
from auditor.llm.cost import likely_tokens
from auditor.llm.refusals import TOO_LONG, CallFailed
from auditor.llm.wire import Reply

# Prose has four or five. A prompt that was cut to half the context has twice as many, or more.
_MOST_BYTES_PER_TOKEN = 6
# Half the smallest context that a server has by default. A lower count is a cache's doing, or a placeholder.
_SHORTEST_CUT = 1024
_ADDED_WORDS = 200
_TEST_OUTPUT = 16

Send = Callable[[dict[str, Any]], Reply]


def cut_to(tokens: int) -> str:
    return (
        f"the server cut the prompt to {tokens:,} tokens; give the model a larger context "
        "(on Ollama, set OLLAMA_CONTEXT_LENGTH)"
    )


def cut_in_file(question: Question, reply: Reply) -> str | None:
    """An answer in a file cannot be put to the test, so only Ollama's is doubted, and only if far too short."""
    read = reply.tokens.input if reply.tokens else 0
    return cut_to(read) if reply.from_ollama and 0 < 2 * read < likely_tokens(question).input else None


class Window:
    """What is known of one model's context."""

    def __init__(self) -> None:
        self._whole_size = 0
        self._cut_counts: set[int] = set()
        self._lock = threading.Lock()

    def check(self, body: dict[str, Any], reply: Reply, send: Send) -> None:
        """Raise `CallFailed` if the reply is to a part of the prompt."""
        read = reply.tokens.input if reply.tokens else 0
        if not read or (read < _SHORTEST_CUT and not reply.from_ollama):
            return
        size = len(json.dumps([body.get("system"), body["messages"], body.get("tools")], ensure_ascii=False).encode())
        is_low = size > read * _MOST_BYTES_PER_TOKEN
        # Ollama also drops whole messages of a conversation, which leaves a count that looks right.
        if not (is_low or reply.from_ollama):
            return
        with self._lock:
            if size <= self._whole_size and not (is_low and reply.from_ollama):
                return
            if (is_low and read in self._cut_counts) or not _reads_it_all(body, read, send):
                self._cut_counts.add(read)
                raise CallFailed(cut_to(read))
            self._whole_size = max(size, self._whole_size)


def _reads_it_all(body: dict[str, Any], read: int, send: Send) -> bool:
    def count(added_words: int) -> int:
        tokens = send(_test_of(body, added_words)).tokens
        if not (tokens and tokens.input):
            raise CallFailed("the server counted no tokens", outage=True)
        return tokens.input

    try:
        longer = count(_ADDED_WORDS)
        if longer - read > 2 * _ADDED_WORDS:  # `read` left out cached tokens, and cannot be compared
            read = count(0)
    except CallFailed as error:
        if str(error).startswith(TOO_LONG):  # a server that refuses does not cut
            return True
        raise CallFailed(f"the server may have cut the prompt, and the test failed: {error}", error.outage) from None
    return longer - read >= _ADDED_WORDS / 2


def _test_of(body: dict[str, Any], added_words: int) -> dict[str, Any]:
    """The request with a start that no cache holds, a longer first message, and next to no output."""
    messages = [dict(message) for message in body["messages"]]
    test = body | {"messages": messages}
    oldest = next(message for message in messages if message["role"] != "system")
    oldest["content"] = _before(oldest["content"], "and " * added_words)
    first, field = (test, "system") if "system" in test else (messages[0], "content")
    first[field] = _before(first[field], secrets.token_hex(4) + "\n")
    return test | {limit: _TEST_OUTPUT for limit in ("max_tokens", "max_completion_tokens") if limit in test}


def _before(content: Any, text: str) -> Any:
    if isinstance(content, str):
        return text + content
    return [{"type": "text", "text": text}, *content] if text else content
