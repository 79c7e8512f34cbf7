"""How to reach models, how they answer, and how much to spend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Server:
    """Where one model is served."""

    url: str
    key_variable: str | None = None
    """The environment variable that holds this server's key. No other key is sent to it, not even the vendor's."""
    headers: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """Likewise, it gets no headers but these."""


@dataclass(frozen=True)
class Price:
    """In US dollars for a million tokens."""

    input: float
    output: float


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    base_url: str | None = None
    servers: Mapping[str, Server] = field(default_factory=dict, hash=False)
    """For the models that are not at `base_url`. To have one name on two servers, label it: `openai/qwen#user`.

    The label is not sent.
    """
    headers: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    """For the models that are not in `servers`. The values are kept secret."""
    prices: Mapping[str, Price] = field(default_factory=dict, hash=False)
    """By model, in place of the list price."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    seed: int | None = None
    concurrency: int = 8
    max_cost: float | None = None
    """In US dollars."""
    max_output_tokens: int = 16_000
    timeout: float = 300
    retries: int = 3
    dry_run: bool = False
    batch: bool = False
    forget_batches: bool = False
    """Give up the batches that the server cannot find, so that their requests are asked, and paid for, again."""
    export_requests: str | Path | None = None
    answers: Sequence[str | Path] = ()

    def url_of(self, model: str) -> str | None:
        return self.servers[model].url if model in self.servers else self.base_url

    @property
    def sampling(self) -> dict[str, Any]:
        """The options that change an answer, as far as they are set, under OpenAI's names."""
        temperature = None if self.temperature is None else float(self.temperature)
        chosen = {"temperature": temperature, "reasoning_effort": self.reasoning_effort, "seed": self.seed}
        return {name: value for name, value in chosen.items() if value is not None}
