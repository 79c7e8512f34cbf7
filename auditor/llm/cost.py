"""Tokens and their price. An unknown price stays unknown; it is never zero."""

import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from auditor.llm.chat import Chat, Message, Question
from auditor.llm.options import Price
from auditor.llm.request import Tokens, name_of

# No tokenizer ships for every vendor. Prose has about four characters to a token, and records under three.
_CHARACTERS_PER_TOKEN = 3
_CACHE_WRITE_PREMIUM = 0.25
TYPICAL_OUTPUT = 1_000
TYPICAL_TURN = 300
NO_BUDGET = "not asked: the budget of --max-cost ran out"


def tokens_in(text: str) -> int:
    return -(-len(text) // _CHARACTERS_PER_TOKEN)


def _tokens_of(message: Message) -> int:
    return tokens_in(message.text) + sum(tokens_in(call.name + call.arguments) for call in message.calls)


def likely_tokens(request: Question, prefix_is_cached: bool = False) -> Tokens:
    if isinstance(request, Chat):
        tools = [[tool.name, tool.description, dict(tool.parameters)] for tool in request.tools]
        shared = tokens_in(request.system) + tokens_in(json.dumps(tools))
        return Tokens(shared + sum(map(_tokens_of, request.messages)), TYPICAL_TURN, shared if prefix_is_cached else 0)
    shared = tokens_in(request.prefix) + tokens_in(json.dumps(request.schema.as_json_schema()))
    read, written = (shared, 0) if prefix_is_cached else (0, shared)
    return Tokens(shared + tokens_in(request.prompt), TYPICAL_OUTPUT, read, written)


def price(model: str, tokens: Tokens, batch: bool = False, given: Mapping[str, Price] | None = None) -> float | None:
    """A `given` price takes no discount for a cache or a batch, so that a budget errs on the safe side."""
    if given and (rate := given.get(model) or given.get(model.partition("#")[0])):
        charged = tokens.input + _CACHE_WRITE_PREMIUM * tokens.cache_write
        return (charged * rate.input + tokens.output * rate.output) / 1_000_000
    import genai_prices

    provider, name = model.partition("/")[0], name_of(model)
    usage = genai_prices.Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=min(tokens.cache_read, tokens.input),
        cache_write_tokens=min(tokens.cache_write, max(tokens.input - tokens.cache_read, 0)),
    )
    try:
        context: Any = {"processing": "batch"} if batch else None
        return float(genai_prices.calc_price(usage, name, provider_id=provider, price_context=context).total_price)
    except LookupError:
        return None


def dollars(amount: float | None) -> str:
    return "cost unknown" if amount is None else f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"


@dataclass
class Tally:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def add(self, tokens: Tokens, cost: float | None) -> None:
        self.calls += 1
        self.input_tokens += tokens.input
        self.output_tokens += tokens.output
        self.cost = None if cost is None or self.cost is None else self.cost + cost

    def __str__(self) -> str:
        tokens = f"{self.input_tokens:,} input and {self.output_tokens:,} output tokens"
        return f"{self.calls:,} call{'' if self.calls == 1 else 's'}, {tokens}, {dollars(self.cost)}"


def estimate(requests: Sequence[Question], batch: bool, prices: Mapping[str, Price]) -> Tally:
    tally = Tally()
    seen: set[tuple[str, str]] = set()
    for request in requests:
        tokens = likely_tokens(request, (request.model, request.prefix) in seen and not batch)
        tally.add(tokens, price(request.model, tokens, batch, prices))
        seen.add((request.model, request.prefix))
    return tally


class Budget:
    """What has been spent, and what the calls in flight are expected to add."""

    def __init__(self, limit: float | None, prices: Mapping[str, Price] | None = None) -> None:
        self.limit = limit
        self.spent = Tally()
        self.unconfirmed = 0
        """The calls in `spent` whose reply never came, so that their cost is an estimate."""
        self._prices = prices
        self._expected: dict[object, tuple[str, Tokens]] = {}
        self._held: list[float] = []
        self._dearest = 0.0
        self._changed = threading.Condition()

    def price(self, model: str, tokens: Tokens, batch: bool = False) -> float | None:
        return price(model, tokens, batch, self._prices)

    @property
    def is_spent(self) -> bool:
        return self.limit is not None and (self.spent.cost or 0) + self._dearest > self.limit

    def expect(self, call: object, model: str, likely: Tokens) -> None:
        """A call is on its way, and will be billed whether or not its reply arrives."""
        with self._changed:
            self._expected[call] = model, likely

    def settle(self, call: object) -> None:
        with self._changed:
            self._expected.pop(call, None)

    def write_off(self, call: object) -> bool:
        """Count a call that was never settled, and say whether there was one."""
        with self._changed:
            if expected := self._expected.pop(call, None):
                self.unconfirmed += 1
                self.add(expected[1], self.price(*expected))
            return expected is not None

    def close(self) -> None:
        with self._changed:
            for abandoned in list(self._expected):
                self.write_off(abandoned)

    def hold(self, request: Question, batch: bool = False) -> float | None:
        """Set aside a call's likely cost, or None if the limit leaves no room for it."""
        if self.limit is None:
            return 0.0
        likely = self.price(request.model, likely_tokens(request), batch) or 0.0
        with self._changed:
            while (self.spent.cost or 0) + sum(self._held) + max(likely, self._dearest) > self.limit:
                if batch or not self._held:
                    return None
                self._changed.wait()
            self._held.append(max(likely, self._dearest))
            return self._held[-1]

    def release(self, held: float) -> None:
        with self._changed:
            if held in self._held:
                self._held.remove(held)
            self._changed.notify_all()

    def add(self, tokens: Tokens, cost: float | None) -> None:
        with self._changed:
            self.spent.add(tokens, cost)
            self._dearest = max(self._dearest, cost or 0)
