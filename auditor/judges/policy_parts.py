"""What a model is shown when it reviews the policy: the tools, and a knowledge base in parts of bounded size."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from auditor.benchmark import Policy, PolicyItem
from auditor.benchmark.policy import squeezed
from auditor.checks.case import Context

PART_LENGTH = 40_000
"""Characters of documents in one request: about 10,000 tokens."""


@dataclass(frozen=True)
class Passage:
    """A document, or a piece of one that is too long for a request."""

    number: int
    document: PolicyItem
    text: str

    def __str__(self) -> str:
        return f"[{self.number}] {self.document.section}\n{self.text}\n"


def own_tools(context: Context) -> dict[str, str]:
    """By name, what the benchmark itself says of each tool. A guess from the tasks' calls can contradict nothing."""
    benchmark, toolbox = context.benchmark, context.toolbox
    offered = benchmark.tools or (toolbox.tools if toolbox and toolbox.is_own else {})
    return {
        name: f"{name}: {squeezed(tool.description)} {json.dumps(tool.schema, ensure_ascii=False, sort_keys=True)}"
        for name, tool in sorted(offered.items())
    }


def document_parts(policy: Policy) -> list[list[Passage]]:
    """Every document once. A series is divided only if it is too long for one part."""
    parts: list[list[Passage]] = []
    room = 0
    for series in _series(policy):
        if sum(len(str(passage)) for passage in series) > room:
            room = 0
        for passage in series:
            if len(str(passage)) > room:
                parts.append([])
                room = PART_LENGTH
            parts[-1].append(passage)
            room -= len(str(passage))
    return parts


def _series(policy: Policy) -> Iterator[list[Passage]]:
    """Documents whose ids differ only in their numbers belong together. Any other goes by its title."""
    stems = {name: re.sub(r"\d+", "", name) for name in policy.documents}
    sizes = Counter(stems.values())

    def topic(entry: tuple[int, PolicyItem]) -> str:
        stem = stems[entry[1].id]
        return stem if sizes[stem] > 1 else entry[1].section.casefold()

    numbered = sorted(enumerate(policy.documents.values(), 1), key=lambda entry: (topic(entry), entry[1].section))
    for _, entries in groupby(numbered, topic):
        yield [passage for number, document in entries for passage in _passages(number, document)]


def _passages(number: int, document: PolicyItem) -> list[Passage]:
    room = max(PART_LENGTH - len(str(Passage(number, document, ""))), PART_LENGTH // 2)
    return [Passage(number, document, document.text[at : at + room]) for at in range(0, len(document.text) or 1, room)]
