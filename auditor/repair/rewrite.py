"""A language model's repairs: one request for each broken task, and one more if its repair is rejected."""

from collections.abc import Sequence
from dataclasses import dataclass

from auditor.benchmark import Finding
from auditor.checks.case import Case
from auditor.llm.client import Client
from auditor.llm.request import Failure, Request
from auditor.repair.model import Repair, Unusable
from auditor.repair.rewrite_dossier import joined, prefix, repair_blocks
from auditor.repair.rewrite_edits import edits_of
from auditor.repair.rewrite_schema import Rewrite, Rewrites


@dataclass(frozen=True)
class Broken:
    case: Case
    findings: tuple[Finding, ...]
    """Those to mend, the gravest first."""
    rejected: str = ""
    """For a second try, the first answer and why it was rejected."""


@dataclass(frozen=True)
class Proposal:
    """What the model made of one broken task."""

    broken: Broken
    repairs: tuple[Repair, ...] = ()
    why_none: str = ""
    failure: Failure | None = None
    """Set if there is no answer, which is not the model's view that nothing can be done."""
    answer: Rewrites | None = None

    @property
    def is_unusable(self) -> bool:
        """Whether the model gave a repair whose edits cannot be made."""
        return bool(self.answer and self.answer.repairs and not self.repairs)

    def again(self, reasons: Sequence[str] = ()) -> Broken:
        """The same task for a second try, with the reasons that verification gave."""
        earlier = [f"repair: {rewrite.model_dump_json()}" for rewrite in self.answer.repairs] if self.answer else []
        lines = [*earlier, *(f"why: {reason}" for reason in reasons or [self.why_none])]
        return Broken(self.broken.case, self.broken.findings, "\n".join(lines))


def propose(tasks: Sequence[Broken], client: Client, model: str) -> list[Proposal]:
    """One proposal for each task, all of one benchmark."""
    if not tasks:
        return []
    shared = prefix("rewrite", tasks[0].case.context)
    answers = client.ask([Request(model, shared, _prompt(broken), Rewrites) for broken in tasks])
    return [_proposal(broken, answer, model) for broken, answer in zip(tasks, answers, strict=True)]


def _prompt(broken: Broken) -> str:
    blocks = repair_blocks(broken.case, broken.findings) | {"rejected": broken.rejected}
    broken.case.release()
    return joined(blocks)


def _proposal(broken: Broken, answer: Rewrites | Failure, model: str) -> Proposal:
    if isinstance(answer, Failure):
        return Proposal(broken, why_none=answer.reason, failure=answer)
    try:
        repairs = tuple(_repair(broken, rewrite, model, len(answer.repairs) > 1) for rewrite in answer.repairs)
    except Unusable as error:
        return Proposal(broken, why_none=f"The model's edits cannot be made. {error}", answer=answer)
    return Proposal(broken, repairs, "" if repairs else f"The model offers no repair: {answer.decision}", answer=answer)


def _repair(broken: Broken, rewrite: Rewrite, model: str, alternative: bool) -> Repair:
    # A model may dispute a warning, but a task is not mended while a proven error stands.
    mended = tuple(
        finding
        for number, finding in enumerate(broken.findings, 1)
        if number in rewrite.mends or finding.severity == "error"
    )
    edits = edits_of(rewrite, broken.case)
    return Repair(broken.case.task.id, mended or broken.findings, edits, rewrite.summary, model, alternative)
