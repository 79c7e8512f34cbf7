"""Learned guidelines, for a person to read and for an agent's prompt."""

from collections import Counter
from collections.abc import Sequence

from auditor.benchmark import Policy
from auditor.benchmark.values import count, listing
from auditor.guidelines.model import Guideline, Guidelines
from auditor.guidelines.text import as_text
from auditor.llm.cost import tokens_in
from auditor.report.markdown_text import inert
from auditor.report.study import Backing, Headline, Plot, Quote, Series, Study, Table

_SHOWN = 10
_ABOUT = (
    "A model read agents' conversations and drew lessons from them. To approve or reject a guideline, set its "
    "status in guidelines.json to “approved” or “rejected”, and run the command again."
)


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
    spread = Counter(guideline.support for guideline in learned.selected(1))
    series = Series(
        "guidelines", [count(support, "task") for support in sorted(spread)], [spread[s] for s in sorted(spread)]
    )
    plot = Plot("bars", "", "guidelines with this support", [series], "Guidelines by support") if spread else None
    return Study(
        "guidelines",
        f"Guidelines from {learned.source}, by {learned.judge}",
        data,
        conclusions,
        _tables(learned, min_support),
        plot,
        incomplete,
        headline=Headline(conclusions[0], conclusions[2:]),
        about=_ABOUT,
        terms=["guideline", "lesson", "support", "held back"],
        lists={"Tasks that teach what the policy forbids": teachers},
        prompts=_prompts(learned, policy, min_support),
    )


def _tables(learned: Guidelines, min_support: int) -> list[Table]:
    """Each guideline is in exactly one."""
    chosen = learned.selected(min_support)
    held = [guideline for guideline in learned.guidelines if guideline.status == "held-back"]
    placed = {guideline.id for guideline in (*chosen, *held)}
    others = [guideline for guideline in learned.guidelines if guideline.id not in placed]

    def why_not(guideline: Guideline) -> str:
        return "rejected by a person" if guideline.status == "rejected" else f"support below {min_support}"

    selected = [{"support": g.support, "guideline": g.text, "tasks": " ".join(g.tasks)} for g in chosen]
    held_back = [{"guideline": g.text, "why": f"{g.held_back}: {g.reason}", "tasks": " ".join(g.tasks)} for g in held]
    unselected = [{"support": g.support, "guideline": g.text, "why": why_not(g)} for g in others]
    return [
        Table("selected", "Selected", selected, _SHOWN, backing=[*map(_backing, chosen)]),
        Table("held-back", "Held back", held_back, _SHOWN, backing=[*map(_backing, held)]),
        Table("not-selected", "Not selected", unselected, shown=0, backing=[*map(_backing, others)]),
    ]


def _backing(guideline: Guideline) -> Backing:
    quotes = [
        Quote(
            lesson.text,
            lesson.quote,
            f"Task {lesson.task}, run {lesson.run}, trial {lesson.trial}, turn {lesson.turn}"
            + ("" if lesson.verified else ". These words are not in the conversation, so it adds no support."),
        )
        for lesson in guideline.lessons
    ]
    if guideline.policy_quote:
        quotes.insert(0, Quote("It contradicts:", guideline.policy_quote, "The policy"))
    return Backing(
        "guideline", f"{count(len(guideline.lessons), 'lesson')} · {guideline.id} · {guideline.status}", quotes
    )


def _prompts(learned: Guidelines, policy: Policy, min_support: int) -> dict[str, str]:
    """The selected set first, then each different set that another least support gives."""
    chosen = learned.selected(min_support)
    sets = {as_text(chosen): f"Selected: {count(len(chosen), 'guideline')}"} if chosen else {}
    if chosen and policy.text:
        sets[policy_with(policy, chosen)] = "Selected, after the policy"
    for support in sorted({guideline.support for guideline in learned.selected(1)} - {0}):
        others = learned.selected(support)
        sets.setdefault(as_text(others), f"Support {support} or more: {count(len(others), 'guideline')}")
    return {name: text for text, name in sets.items()}
