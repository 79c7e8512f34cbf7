"""A proposed repair, and what was done to prove it."""

from dataclasses import dataclass
from typing import Any, Literal

from auditor.benchmark import Edit, Finding
from auditor.benchmark.values import Steps, digest

MECHANICAL = "mechanical"
"""The proposer of a repair that needed no model."""
Review = Literal["accepted", "rejected", "disputed", "undecided"]


class Unusable(Exception):
    """An edit that cannot be made. The message is for the model's second try, so it holds no path or task id."""


@dataclass(frozen=True)
class Replacement:
    """An edit, with what it replaces."""

    edit: Edit
    steps: Steps
    """From the task's entry in that file or, for a record, from the top. They stay as they are if the task moves."""
    old: Any
    """None if nothing stands there. For an insertion, the list that it goes into."""


@dataclass(frozen=True)
class Repair:
    task: str
    findings: tuple[Finding, ...]
    """Those that it mends, the gravest first."""
    edits: tuple[Edit, ...]
    """Places are those of the files as they are now. Each copy of the task has its own edits."""
    summary: str
    """One sentence that says what changes."""
    proposer: str = MECHANICAL
    """Otherwise the model's name."""
    alternative: bool = False
    """One of several for a person to choose from. It is verified and described, and in the patch only if accepted."""
    replacements: tuple[Replacement, ...] = ()
    """Its edits without those of the copies. This and the next are filled in before it is verified."""
    task_fingerprint: str = ""

    @property
    def fingerprint(self) -> str:
        """Another one if the task or an edit changes. Who proposed it, and how it was verified, do not count."""
        edits = [
            [one.edit.kind, list(one.steps), repr(one.edit.value), "" if one.edit.kind == "insert" else repr(one.old)]
            for one in self.replacements
        ]
        return digest([self.task_fingerprint, edits])

    @property
    def check(self) -> str:
        return self.findings[0].check


@dataclass(frozen=True)
class Step:
    name: str
    passed: bool | None
    """None if the step was not done; `detail` then says why."""
    detail: str = ""
    needed: bool = False
    """Whether the repair stays unverified for as long as this step is not done."""


@dataclass(frozen=True)
class MovedTrial:
    """A recorded trial that the repaired task grades differently."""

    run: str
    task: str
    trial: int
    passes: bool
    """Whether it passes now."""


@dataclass(frozen=True)
class Verification:
    steps: tuple[Step, ...]
    moved: tuple[MovedTrial, ...] = ()
    comparable: bool | None = None
    """Whether scores from before the repair can stand beside later ones. None if that is not known."""

    @property
    def failed(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.passed is False)

    @property
    def verified(self) -> bool:
        is_open = any(step.needed and step.passed is None for step in self.steps)
        return not (self.failed or is_open) and any(step.passed for step in self.steps)

    @property
    def obstacle(self) -> str:
        """What keeps it from being verified."""
        lacking = [step for step in self.steps if step.needed and step.passed is None]
        return " ".join(step.detail for step in self.failed or lacking)


@dataclass(frozen=True)
class Tried:
    repair: Repair
    verification: Verification
    review: Review | None = None
    """What people made of it. None if no decisions were given."""

    @property
    def accepted(self) -> bool:
        """Whether it belongs in the patch."""
        is_wanted = self.review == "accepted" if self.review else not self.repair.alternative
        return self.verification.verified and is_wanted
