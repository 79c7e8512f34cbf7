"""A second opinion on a repaired task, from a request that holds nothing of the repair or its reasons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from auditor.benchmark import Finding, Task
from auditor.checks.case import Case
from auditor.evidence.text import Text
from auditor.judges.quotes import is_quote
from auditor.llm.client import Client
from auditor.llm.request import Failure, Request
from auditor.repair.model import Step
from auditor.repair.rewrite_dossier import attempt_text, joined, prefix, task_blocks
from auditor.repair.rewrite_schema import Opinion

SERVES = "a second opinion finds that the outcome serves the request"


@dataclass(frozen=True)
class Repaired:
    before: Task
    case: Case
    """The task after the repair."""
    unsettled: tuple[Finding, ...] = ()
    """The findings whose right attempt it still fails, so that its scenario or the policy must rule that out."""


def second_opinions(tasks: Sequence[Repaired], client: Client, model: str) -> list[Step]:
    """With a client and a model bound, this is the `opinion` of `verify.Means`."""
    prefixes = {context: prefix("opinion", context) for context in dict.fromkeys(one.case.context for one in tasks)}
    answers = client.ask([Request(model, prefixes[one.case.context], _prompt(one), Opinion) for one in tasks])
    return [_step(answer, one, model) for answer, one in zip(answers, tasks, strict=True)]


def _prompt(repaired: Repaired) -> str:
    attempts = [f"{number}. {attempt_text(finding)}" for number, finding in enumerate(repaired.unsettled, 1)]
    return joined(task_blocks(repaired.case) | {"other_attempts": "\n".join(attempts)})


def _step(answer: Opinion | Failure, repaired: Repaired, model: str) -> Step:
    if isinstance(answer, Failure):
        return Step(SERVES, None, f"No second opinion came: {answer.reason}.", needed=True)
    if objections := list(_objections(answer, repaired)):
        return Step(SERVES, False, " ".join(objections), needed=True)
    if len(answer.ruled_out) < len(repaired.unsettled):
        return Step(SERVES, None, "The answer does not say whether each counterexample is ruled out.", needed=True)
    return Step(SERVES, True, f"{model}: {answer.wishes}", needed=True)


def _objections(opinion: Opinion, repaired: Repaired) -> Iterator[str]:
    if not opinion.serves_request:
        yield opinion.fault or opinion.wishes
    old, new = Text(repaired.before.scenario.text), Text(repaired.case.task.scenario.text)
    for quote in opinion.giveaways:
        # What the authors themselves wrote is not the repair's doing.
        if is_quote(quote, new) and not is_quote(quote, old):
            yield f'The scenario gives away what the agent should work out: "{quote}".'
    for finding, is_ruled_out in zip(repaired.unsettled, opinion.ruled_out, strict=False):
        if not is_ruled_out:
            yield f"Nothing rules out this attempt, which still fails: {attempt_text(finding)}."
