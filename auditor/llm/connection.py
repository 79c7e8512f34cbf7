"""What an SDK is told about one model's server. Keys and headers go only to the server that they were meant for."""

import os
import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from auditor.llm.bill import counting_client
from auditor.llm.keys import keep_secret
from auditor.llm.options import ModelOptions

_NO_KEY = "none"
_LONGEST_WAIT = 2_000_000
"""In seconds. A socket counts milliseconds in 32 bits."""
_ACCOUNT_HEADERS = ("OpenAI-Organization", "OpenAI-Project")


def client_settings(sdk: Any, model: str, url: str | None, key: str, options: ModelOptions) -> dict[str, Any]:
    # The SDKs append their paths to the whole URL, query and all.
    parts = urlsplit(url or "")
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    inherited = _headers_in(f"{sdk.__name__.upper()}_CUSTOM_HEADERS")
    headers: dict[str, Any] = {}
    if model in options.servers:
        ours = {"authorization": f"Bearer {key or _NO_KEY}", "x-api-key": key or _NO_KEY}
        headers = {name: ours.get(name.lower(), sdk.Omit()) for name in (*inherited, *_ACCOUNT_HEADERS)}
    if key and "api-version" in query:  # Azure's dated API
        headers["api-key"] = key
    given = options.servers[model].headers if model in options.servers else options.headers
    for secret in (key, *inherited.values()):
        keep_secret(secret)
    return {
        "api_key": key or _NO_KEY,
        "base_url": parts._replace(query="").geturl() or None,
        "default_query": query,
        "default_headers": headers | dict(given),
        "timeout": min(options.timeout, _LONGEST_WAIT),
        "max_retries": options.retries,
        "http_client": counting_client(sdk),
    }


def _headers_in(variable: str) -> dict[str, str]:
    """The headers that the SDK takes from the environment, for any server."""
    lines = re.findall(r"^([^:\n]*):(.*)$", os.environ.get(variable, ""), re.MULTILINE)
    return {name.strip(): value.strip() for name, value in lines}
