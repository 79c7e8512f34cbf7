"""What a server's errors mean: a stop with its remedy, or one failed call."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

from auditor.benchmark.values import dig
from auditor.errors import AuditError
from auditor.llm.keys import redacted

if TYPE_CHECKING:
    from auditor.llm.vendor import Vendor

Purpose = Literal["answer", "new batch", "batch"]

GATEWAY_FAULTS = (408, 502, 504, 524)
"""With these a gateway gives up waiting, and the server behind it may have done the work."""
TOO_LONG = "the request is too long for the model's context"

_TOO_LONG = re.compile(r"context.{0,20}(length|size|window|limit)|too long|too many tokens|maximum.{0,20}tokens", re.I)
_COUNTS_OUTPUT = re.compile(r"max_(completion_|new_)?tokens|in the completion|output tokens")
_NO_MODEL = re.compile(r"model.{0,80}(not found|not exist|unknown|invalid)|(unknown|invalid) model", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance", re.I)
_BAD_KEY = re.compile(r"API key not valid|valid API key", re.I)
_OPTIONS = {
    "temperature": ("--temperature", r"\btemperature\b"),
    "reasoning_effort": ("--reasoning-effort", r"effort\b|support thinking"),
    "seed": ("--model-seed", r"\bseed\b"),
}


class CallFailed(Exception):
    """A call that gave no answer. An `outage` says something about the server, not about this request."""

    def __init__(self, reason: str, outage: bool = False, status: int | None = None, in_doubt: bool = False) -> None:
        super().__init__(reason)
        self.outage = outage
        self.status = status
        self.in_doubt = in_doubt
        """Whether the server may have done the work all the same."""


@contextmanager
def explained(vendor: "Vendor", asking_for: Purpose = "answer") -> Iterator[None]:
    """Translate the SDK's errors. `asking_for` explains a 404."""
    sdk = vendor.sdk
    try:
        yield
    except sdk.APITimeoutError:
        reason = f"no answer within {vendor.options.timeout:g} s; raise --timeout"
        raise CallFailed(reason, outage=True, in_doubt=True) from None
    except sdk.APIConnectionError:
        reason = "cannot connect to the server; check the network and --base-url"
        raise CallFailed(reason, outage=True, in_doubt=True) from None
    except sdk.APIStatusError as error:
        if remedy := _reason_to_stop(vendor, error.status_code, error.body, asking_for):
            raise AuditError(f"{vendor.model}: {remedy}.") from None
        raise _failure(error.status_code, _detail(error.body)) from None
    except (sdk.APIError, ValueError) as error:
        raise CallFailed(f"unreadable response: {redacted(str(error))}", outage=True, in_doubt=True) from None


def _detail(body: Any) -> str:
    # Gemini wraps its error in a list.
    body = body[0] if isinstance(body, list) and body else body
    inner = dig(body, ["error"]) or body
    return redacted(str(dig(inner, ["message"]) or inner))


def _reason_to_stop(vendor: "Vendor", status: int, body: Any, asking_for: Purpose) -> str | None:
    detail, variable = _detail(body), vendor.key_variable
    is_key_refused = status == 401 or (status == 400 and _BAD_KEY.search(detail))
    if is_key_refused and vendor.key:
        return f"the key was refused ({status}). Check {variable}"
    key_remedy = f"set {variable}" if variable else "name the variable that holds this server's, with --key-env"
    if is_key_refused:
        return f"the server wants an API key: {key_remedy}"
    if _NO_CREDIT.search(str(body)):
        return "the account has no credit left. Add some and run again"
    if status == 403:
        remedy = f"Check that the key in {variable} may use it" if vendor.key else f"If it wants a key, {key_remedy}"
        return f"the server denies access to this model (403: {detail}). {remedy}"
    if status in (404, 405, 501) and asking_for == "new batch":
        return "the server has no batch service. Leave out --batch"
    for flag, words in (_OPTIONS[name] for name in vendor.options.sampling):
        if status in (400, 422) and re.search(words, detail):
            return f"the server refuses {flag} ({detail}). Change it or leave it out"
    if (status == 404 and asking_for == "answer") or (status == 400 and _NO_MODEL.search(detail)):
        remedy = "Check the model's name" + (" and --base-url" if vendor.url else "")
        return f"the server does not know this model ({detail}). {remedy}"
    return None


def _failure(status: int, detail: str) -> CallFailed:
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(detail)):
        less_output = "lower --max-output-tokens, or " if _COUNTS_OUTPUT.search(detail) else ""
        return CallFailed(f"{TOO_LONG} ({detail}); {less_output}use a larger context")
    return CallFailed(f"HTTP {status}: {detail}", status != 404, status, in_doubt=status in GATEWAY_FAULTS)
