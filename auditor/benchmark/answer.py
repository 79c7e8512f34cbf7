"""The key to a task that is graded on the agent's final reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from auditor.benchmark.values import brief, listing


@dataclass(frozen=True)
class Answer:
    targets: tuple[str, ...]
    scorer: str
    """The name of what compares the reply with the targets, as the benchmark has it."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The scorer's."""
    reads_targets: bool = False
    """True if the scorer is known to go by the targets. One of the benchmark's own may ignore them."""
    is_computed: bool = False
    """True if code can apply the scorer to any reply."""
    replies: tuple[str, ...] = ()
    """Right replies, in the form that the scorer asks for. Empty where that form is not known."""

    def lines(self) -> list[tuple[str, str]]:
        options = ", ".join(f"{name}={brief(value)}" for name, value in self.options.items())
        targets = [(f"target {n}", text if text.strip() else "(empty)") for n, text in enumerate(self.targets, 1)]
        return [*targets, ("scorer", f"{self.scorer}({options})")]

    def __str__(self) -> str:
        return listing([f'"{target}"' for target in self.targets], 4)
