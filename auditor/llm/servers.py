"""Each model's vendor and cache, opened when first needed, from any thread."""

import math
import os
import re
import threading
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from auditor.benchmark.values import digest
from auditor.errors import AuditError, check_amount
from auditor.files import cache_dir
from auditor.llm.cache import Cache
from auditor.llm.keys import keep_secret
from auditor.llm.options import ModelOptions
from auditor.llm.wire import provider_of

if TYPE_CHECKING:
    from auditor.llm.vendor import Vendor

_URL_RULE = "must be an http or https URL, such as http://localhost:8000/v1."


class Servers:
    def __init__(self, options: ModelOptions) -> None:
        _check(options)
        self._options = options
        self._vendors: dict[str, Vendor] = {}
        self._caches: dict[str, Cache] = {}
        self._lock = threading.Lock()

    def vendor(self, model: str) -> "Vendor":
        with self._lock:
            if model not in self._vendors:
                if provider_of(model) == "anthropic":
                    from auditor.llm.anthropic_vendor import AnthropicVendor

                    self._vendors[model] = AnthropicVendor(model, self._options)
                else:
                    from auditor.llm.openai_vendor import OpenAIVendor

                    self._vendors[model] = OpenAIVendor(model, self._options)
            return self._vendors[model]

    def cache(self, model: str) -> Cache:
        urls = [self._options.url_of(model) or os.environ.get(f"{v}_BASE_URL", "") for v in ("OPENAI", "ANTHROPIC")]
        server = digest([url.rstrip("/") for url in urls]) if any(urls) else ""
        if self._options.sampling:
            server = digest([server, self._options.sampling])
        with self._lock:
            if server not in self._caches:
                self._caches[server] = Cache(cache_dir() / "answers.sqlite", server)
            return self._caches[server]

    def close(self) -> None:
        for cache in self._caches.values():
            cache.close()


def _check(options: ModelOptions) -> None:
    if options.base_url and not _is_url(options.base_url):
        raise AuditError(f"--base-url {_URL_RULE}")
    for model, server in options.servers.items():
        if not _is_url(server.url):
            raise AuditError(f"The server of {model} {_URL_RULE}")
    for headers in (options.headers, *(server.headers for server in options.servers.values())):
        for name, value in headers.items():
            keep_secret(value)
            if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and re.fullmatch(r"[!-~]([ -~]*[!-~])?", value)):
                raise AuditError("A header is empty, or holds characters that HTTP does not allow. Type it again.")
    check_amount("--temperature", options.temperature)
    check_amount("--timeout", options.timeout)
    check_amount("--retries", options.retries)
    check_amount("--concurrency", options.concurrency, least=1)
    check_amount("--max-output-tokens", options.max_output_tokens, least=1)
    for price in options.prices.values():
        check_amount("--price", price.input)
        check_amount("--price", price.output)
    if options.max_cost != math.inf:  # no limit
        check_amount("--max-cost", options.max_cost)


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
