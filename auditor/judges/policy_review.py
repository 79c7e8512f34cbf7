"""A model reads the policy itself, for statements that contradict each other or the tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from auditor.benchmark import Citation, Finding, Policy, Weight
from auditor.checks.case import Context
from auditor.evidence.text import Text, clip, phrase
from auditor.judges.dossier import numbered_policy
from auditor.judges.policy_parts import Passage, document_parts, own_tools
from auditor.judges.quotes import is_quote
from auditor.judges.verdict import POLICY_CONTRADICTION, Review
from auditor.llm.client import Client
from auditor.llm.request import Failure, Request, Schema, block, prompt_file, prose, several

_NO_TOOLS = "The tools were not seen."
_GENERAL_RULES = "Review the policy above."


class Side(Schema):
    source: Literal["policy", "documents", "tools"]
    number: int = Field(description="The number of the item or document that holds the quote, or 0.")
    quote: str = prose("A few words or a sentence, copied exactly from that block.", 300)


class Contradiction(Schema):
    kind: Literal["items", "tools", "title"]
    first: Side
    second: Side
    problem: str = prose("The situation in which the two cannot both hold, in one or two sentences.", 500)
    fix: str = prose("The smallest change that mends it.", 300)


class PolicyReview(Schema):
    reasoning: str = prose("The candidates, and for each whether some reading lets both sides hold.", 2000)
    contradictions: list[Contradiction] = several("Empty for a consistent policy.", 10)


@dataclass(frozen=True)
class _Shown:
    """What one request held, and so all that its answer can quote."""

    policy: Policy
    tools: Mapping[str, str]
    passages: Sequence[Passage]

    def cite(self, side: Side) -> Citation | None:
        for place, text in self._places(side):
            if is_quote(side.quote, Text(text)):
                return Citation(source="tools" if side.source == "tools" else "policy", at=place, text=side.quote)
        return None

    def _places(self, side: Side) -> list[tuple[str, str]]:
        if side.source == "tools":
            return list(self.tools.items())
        if side.source == "documents":
            return [(passage.document.id, str(passage)) for passage in self.passages if passage.number == side.number]
        items = () if self.policy.by_document else self.policy.items
        named = [(item.id, f"{item.lead} {item.text}") for n, item in enumerate(items, 1) if n == side.number]
        # Headings and descriptions of data are in no item.
        return [*named, ("", self.policy.text)]


def review_policy(context: Context, client: Client, model: str) -> Review:
    """One request for the policy's own text, and one for each part of a knowledge base."""
    policy, tools = context.benchmark.policy, own_tools(context)
    prefix = "\n\n".join(
        [
            prompt_file("auditor.judges", "policy"),
            block("tools", "\n".join(tools.values()) or _NO_TOOLS),
            block("policy", policy.text.strip() if policy.by_document else numbered_policy(context)),
        ]
    )
    parts: list[list[Passage]] = [[]] if policy.text.strip() else []
    parts += document_parts(policy)
    prompts = [block("documents", "\n".join(map(str, part))) if part else _GENERAL_RULES for part in parts]
    answers = client.ask([Request(model, prefix, prompt, PolicyReview) for prompt in prompts])
    findings = [
        _finding(contradiction, _Shown(policy, tools, part), model)
        for part, answer in zip(parts, answers, strict=True)
        if not isinstance(answer, Failure)
        for contradiction in answer.contradictions
    ]
    failure = next((answer.reason for answer in answers if isinstance(answer, Failure)), None)
    return Review(tuple({finding.evidence or finding.message: finding for finding in findings}.values()), failure)


def _finding(claim: Contradiction, shown: _Shown, model: str) -> Finding:
    sides = (claim.first, claim.second)
    cited = [shown.cite(side) for side in sides]
    faults = [
        f'"{clip(side.quote, 80)}" is not in the {side.source} where it is cited'
        for side, citation in zip(sides, cited, strict=True)
        if citation is None
    ]
    if cited[0] == cited[1]:
        faults.append("its two sides are one quote")
    evidence = tuple(citation for citation in cited if citation)
    return Finding(
        check=POLICY_CONTRADICTION,
        severity="note" if faults else "warning",
        effect="none",
        message=(f"Unverified ({faults[0]}): " if faults else "") + claim.problem,
        advice=claim.fix,
        evidence=evidence,
        # Places rather than quotes, so that a dismissal outlives the model's choice of words.
        subject=" / ".join(sorted({citation.at or phrase(citation.text) for citation in evidence})),
        weight=0 if faults else Weight.MINOR,
        witness=model,
        verified=not faults,
    )
