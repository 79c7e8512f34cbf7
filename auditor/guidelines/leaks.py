"""Whether a guideline gives away a customer's details, an id or one task's answer."""

from collections.abc import Sequence
from itertools import pairwise

from auditor.benchmark.values import leaves
from auditor.checks.case import Case
from auditor.evidence.amounts import LARGEST_COUNT
from auditor.evidence.ids import is_distinctive
from auditor.evidence.spelling import as_number
from auditor.evidence.text import Text


def leak(guideline: str, teachers: Sequence[Case]) -> str | None:
    """What the text gives away. Whatever the policy itself says is public."""
    text, gather = Text(guideline), teachers[0].context.gather
    index, policy = gather.index, gather.policy
    for token in text.tokens:
        if not policy.has(token):
            is_id = any(is_distinctive(record.id) for record in index.find(token) or index.find(f"#{token}"))
            if is_id or "@" in token or (len(token) >= 5 and sum(map(str.isdigit, token)) >= 4):
                return f"it names {token}"
    for name in map(" ".join, pairwise(text.words)):
        if index.customers_called(name):
            return f"it names the customer {name.title()}"
    for case in teachers:
        criteria = case.task.criteria
        answers = [*criteria.must_say, *(value for action in criteria.actions for _, value in leaves(action.arguments))]
        for size in filter(None, map(as_number, answers)):
            if size > LARGEST_COUNT and size in text.numbers and size not in policy.numbers:
                return f"it gives the amount {size:g}"
        dated = (day for day in text.days - policy.days if day.month)
        if any(day.could_be(stated) for day in dated for stated in Text(f"{case.task.scenario.text} {answers}").days):
            return "it gives a date of the task"
    return None
