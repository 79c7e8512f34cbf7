"""What the fake vendor can be told to answer."""

import json
from dataclasses import dataclass

VENDORS = ("openai", "anthropic")


@dataclass(frozen=True)
class Status:
    """An HTTP error, or in a batch an errored row."""

    code: int
    message: str = "something went wrong"
    retry_after: float = 0.001


@dataclass(frozen=True)
class Raw:
    """A response that is not the API's, as a proxy or the wrong URL gives."""

    text: str
    content_type: str = "text/html"
    missing_bytes: int = 0
    """Promised and never sent, as when a connection is lost."""


@dataclass(frozen=True)
class Turn:
    """A reply with tool calls, each a name and its arguments. Arguments given as a string are sent as they are."""

    text: str = ""
    calls: tuple | list = ()
    ids: tuple | list | None = None
    """In place of unique ones."""
    thinking: str | None = None
    """Sent in every form that the vendor's API has, with signatures."""


RATE_LIMIT = Status(429, "Rate limit reached")
TOO_LONG = Status(400, "prompt is too long: 250000 tokens > 200000 maximum")
REFUSAL, TRUNCATION = object(), object()
OFF_SCHEMA = object()
"""A valid answer, with the stop reason by which Anthropic says to discard it."""
HANG = object()
"""No response until the server closes."""
DROP = object()
"""The connection closes with no response. In a batch, the row is missing."""


def judgement(*findings, **changes):
    scores = {"deciding_items": [1], "challenged_items": [], "fit": 10, "policy": 10, "clarity": 10}
    reasoning = {"match": "Equal.", "right_end_state": "As expected.", "likeliest_other_run": "None."}
    return {**reasoning, "findings": findings, **scores, **changes}


def attempt(*calls, **changes):
    """Each call is a tool's name, its arguments, and the expected action that it alters or 0."""
    edits = [
        {"changes": number, "before": 0, "tool": tool, "by_user": False, "arguments": json.dumps(arguments)}
        for tool, arguments, number in calls
    ]
    return {"leaves_out": [], "calls": edits, "does_not_say": [], "says": "", "fails_statement": 0, **changes}


def mended(other=None):
    return {"reasoning": "A slip.", "can_be_mended": other is not None, "attempt": other or attempt()}


def claim(quote, source="scenario", **changes):
    return {
        "kind": "missing-fallback",
        "problem": "The scenario does not say what the user does next.",
        "attempt": attempt(leaves_out=[1]),
        "quotes": [{"source": source, "text": quote}],
        "policy_items": [],
        "action": 0,
        "same_as_fact": 0,
        "frequency": "often",
        "fix": "Say what the user does.",
        **changes,
    }


def rebuttal(stands=True):
    return {"defence": "The scenario may settle it.", "claim_stands": stands}


def review(*contradictions):
    return {"reasoning": "Read.", "contradictions": contradictions}


def content(call):
    """The default answer: every task is sound, and every claim stands."""
    return {"Rebuttal": rebuttal, "PolicyReview": review}.get(call.schema, judgement)()
