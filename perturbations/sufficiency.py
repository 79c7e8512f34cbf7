"""Whether a study has enough evidence for a verdict, either way. Each function says what is lacking, or None."""

from collections import Counter
from collections.abc import Collection

from auditor.benchmark.values import count

FEWEST_OF_A_KIND = 5
"""The fewest cases on which a faultless judge beats a coin at p < 0.05, since 1 / 2**5 is 0.03."""
FEWEST_TASKS = 2 * FEWEST_OF_A_KIND


def too_few_compared(pairs: Collection[tuple[float | None, float | None]]) -> str | None:
    """Each pair is one task's score, intact and damaged."""
    compared, scored = sum(None not in pair for pair in pairs), sum(after is not None for _, after in pairs)
    if compared < FEWEST_TASKS:
        return f"the judge scored {count(compared, 'task')} both intact and damaged, and it takes {FEWEST_TASKS}"
    # Damage that the judge did not assess drops out of every figure, and would leave only the easy cases.
    if 2 * scored < len(pairs):
        return f"the judge scored {scored} of the {len(pairs)} damaged tasks, and it takes half"
    return None


def too_few_labels(broken: Collection[bool]) -> str | None:
    have = {"broken": sum(broken), "fine": len(broken) - sum(broken)}
    more = [f"{FEWEST_OF_A_KIND - n} more {kind}" for kind, n in have.items() if n < FEWEST_OF_A_KIND]
    if not more:
        return None
    return f"it takes {FEWEST_OF_A_KIND} broken tasks and as many fine ones, so label {' and '.join(more)}"


def too_few_scores(given: Collection[float]) -> str | None:
    """Among equal labels, one task that stands out would decide the test alone."""
    unusual = len(given) - max(Counter(given).values(), default=0)
    more = max(FEWEST_TASKS - len(given), FEWEST_OF_A_KIND - unusual)
    if more <= 0:
        return None
    return (
        f"it takes {FEWEST_TASKS} tasks that both people and the judge scored, {FEWEST_OF_A_KIND} of them off the "
        f"commonest label: label at least {more} more"
    )


def no_verdict(incomplete: Collection[str], lacking: str | None) -> str | None:
    """The last line of a study that gives no verdict."""
    if incomplete:
        return "No verdict until the study is complete."
    return f"No verdict on so little evidence: {lacking}." if lacking else None
