"""How to reach models, and how much to spend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Server:
    """Where one model is served."""

    url: str
    key_variable: str | None = None
    """The environment variable that holds this server's key. No other key is sent to it, not even the vendor's."""


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    base_url: str | None = None
    servers: Mapping[str, Server] = field(default_factory=dict, hash=False)
    """For the models that are not at `base_url`. To have one name on two servers, label it: `openai/qwen#user`.

    The label is not sent.
    """
    concurrency: int = 8
    max_cost: float | None = None
    """In US dollars."""
    max_output_tokens: int = 16_000
    timeout: float = 300
    retries: int = 3
    dry_run: bool = False
    batch: bool = False
    export_requests: str | Path | None = None
    answers: Sequence[str | Path] = ()

    def url_of(self, model: str) -> str | None:
        return self.servers[model].url if model in self.servers else self.base_url
