"""A second opinion on a repaired task, from a request that holds nothing of the repair or its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditor.benchmark import Finding, Task
from auditor.checks.case import Case
from auditor.evidence.text import Text
from auditor.judges.quotes import is_quote
from auditor.llm.client import Client
from auditor.llm.request import Failure, Request
from auditor.repair.rewrite_dossier import attempt_text, joined, prefix, task_blocks
from auditor.repair.rewrite_schema import Opinion


@dataclass(frozen=True)
class Repaired:
    before: Task
    case: Case
    """The task after the repair."""
    still_failing: tuple[Finding, ...] = ()
    """The findings whose counterexample it still fails, so that its scenario must rule them out."""


@dataclass(frozen=True)
class SecondOpinion:
    fault: str | None
    """How the outcome goes against the request or the policy. None if it serves the request."""
    giveaways: tuple[str, ...]
    """The passages that the repair brought in and that give away what the agent should work out."""
    not_ruled_out: tuple[Finding, ...]


def second_opinions(tasks: Sequence[Repaired], client: Client, model: str) -> list[SecondOpinion | Failure]:
    prefixes = {context: prefix("opinion", context) for context in dict.fromkeys(one.case.context for one in tasks)}
    answers = client.ask([Request(model, prefixes[one.case.context], _prompt(one), Opinion) for one in tasks])
    return [
        answer if isinstance(answer, Failure) else _checked(answer, one)
        for answer, one in zip(answers, tasks, strict=True)
    ]


def _prompt(repaired: Repaired) -> str:
    attempts = [f"{number}. {attempt_text(finding)}" for number, finding in enumerate(repaired.still_failing, 1)]
    return joined(task_blocks(repaired.case) | {"other_attempts": "\n".join(attempts)})


def _checked(opinion: Opinion, repaired: Repaired) -> SecondOpinion:
    old, new = Text(repaired.before.scenario.text), Text(repaired.case.task.scenario.text)
    # What the authors themselves wrote is not the repair's doing.
    giveaways = tuple(quote for quote in opinion.giveaways if is_quote(quote, new) and not is_quote(quote, old))
    ruled_out = dict(enumerate(opinion.ruled_out))
    still_open = tuple(finding for place, finding in enumerate(repaired.still_failing) if not ruled_out.get(place))
    return SecondOpinion(None if opinion.serves_request else opinion.fault or opinion.wishes, giveaways, still_open)
