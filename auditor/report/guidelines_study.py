"""Learned guidelines, for a person to read and for an agent's prompt."""

from collections import Counter
from collections.abc import Sequence

from auditor.benchmark import Policy
from auditor.benchmark.values import count, listing
from auditor.guidelines.model import Guideline, Guidelines
from auditor.guidelines.text import as_text
from auditor.llm.cost import tokens_in
from auditor.report.markdown_text import inert
from auditor.report.study import Plot, Series, Study, Table


def policy_with(policy: Policy, guidelines: Sequence[Guideline]) -> str:
    """Ready for an agent's system prompt."""
    if not guidelines:
        return policy.text
    lines = as_text(guidelines)
    return (
        f"{policy.text.rstrip()}\n\n## Guidelines\n\nWhere one conflicts with the policy, follow the policy.\n\n{lines}"
    )


def guidelines_markdown(guidelines: Sequence[Guideline]) -> str:
    return "".join(f"- {inert(g.text)} ({count(g.support, 'task')})\n" for g in guidelines)


def guidelines_study(learned: Guidelines, policy: Policy, min_support: int, incomplete: list[str]) -> Study:
    chosen = learned.selected(min_support)
    held = [guideline for guideline in learned.guidelines if guideline.status == "held-back"]
    teachers = list(dict.fromkeys(task for g in learned.guidelines if g.teaches_violation for task in g.tasks))
    tokens = {"policy": tokens_in(policy.text), "with_guidelines": tokens_in(policy_with(policy, chosen))}
    conclusions = [
        f"{count(len(learned.guidelines), 'guideline')} from {count(len(learned.learned_from), 'task')}: "
        f"{len(chosen)} selected at support {min_support} or more, {len(held)} held back.",
        f"The policy with them has about {tokens['with_guidelines']:,} tokens; alone, {tokens['policy']:,}.",
        *[f"These tasks teach what the policy forbids, so check their outcome: {listing(teachers, 30)}."]
        * bool(teachers),
    ]
    data = learned.model_dump(mode="json") | {
        "min_support": min_support,
        "selected": [guideline.id for guideline in chosen],
        "teach_violations": teachers,
        "tokens": tokens,
    }
    tables = [
        Table(
            "selected",
            "Selected",
            [{"support": g.support, "guideline": g.text, "tasks": " ".join(g.tasks)} for g in chosen],
            10,
        ),
        Table(
            "held-back",
            "Held back",
            [{"guideline": g.text, "why": f"{g.held_back}: {g.reason}", "tasks": " ".join(g.tasks)} for g in held],
            10,
        ),
    ]
    spread = Counter(guideline.support for guideline in learned.selected(1))
    series = Series(
        "guidelines", [count(support, "task") for support in sorted(spread)], [spread[s] for s in sorted(spread)]
    )
    plot = Plot("bars", "", "guidelines with this support", [series]) if spread else None
    return Study(
        "guidelines",
        f"Guidelines from {learned.source}, by {learned.judge}",
        data,
        conclusions,
        tables,
        plot,
        incomplete,
    )
