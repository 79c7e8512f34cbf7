"""What a judge says about one task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from auditor.benchmark import Finding
from auditor.checks.case import Case, Context

TASK_METRICS = ("fit", "policy", "complexity")
MODEL_METRICS = (*TASK_METRICS, "clarity", "challenges")
POLICY_CONTRADICTION = "model-policy-contradiction"


@dataclass(frozen=True)
class Verdict:
    scores: dict[str, float] = field(default_factory=dict)
    not_assessed: dict[str, str] = field(default_factory=dict)
    """The reason for each score that could not be given."""
    items: tuple[str, ...] = ()
    """The policy items that decide the task."""
    challenged: tuple[str, ...] = ()
    """The policy items that the user's request pushes against."""
    findings: tuple[Finding, ...] = ()
    reasoning: str = ""
    failure: str | None = None
    """Set when the judge should have answered and did not, which makes the audit incomplete."""
    estimates: tuple[str, ...] = ()
    """The scores that rest on matched words."""
    estimated_items: tuple[str, ...] = ()
    """Those of `items` that only words link to the task."""

    @classmethod
    def none(cls, reason: str, metrics: Sequence[str] = TASK_METRICS, failed: bool = False) -> "Verdict":
        return cls(not_assessed=dict.fromkeys(metrics, reason), failure=reason if failed else None)


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    def __call__(self, cases: Sequence[Case], findings: Mapping[Case | None, list[Finding]]) -> list[Verdict]:
        """One verdict for each case, in order, given what the checks found."""


@runtime_checkable
class Remembering(Protocol):
    """A judge that gives a kept answer when it is asked the same thing twice."""

    def again(self) -> Judge | None:
        """The judge that gives a second, independent answer, or None if there is none to be had."""


def second_sample(judge: Judge) -> Judge | None:
    """Any other judge is simply called once more."""
    return judge.again() if isinstance(judge, Remembering) else judge


@dataclass(frozen=True)
class Review:
    """What a judge says about the policy itself."""

    findings: tuple[Finding, ...] = ()
    failure: str | None = None


@runtime_checkable
class Reviewing(Protocol):
    def review_policy(self, context: Context) -> Review | None: ...


def review_by(judge: Judge, context: Context) -> Review | None:
    """None from a judge that does not review policies."""
    return judge.review_policy(context) if isinstance(judge, Reviewing) else None
