"""A defect, with the evidence that shows it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, computed_field

from auditor.benchmark.attempt import Attempt, Grade
from auditor.benchmark.values import digest

Severity = Literal["error", "warning", "note"]
Effect = Literal["fails-correct", "passes-wrong", "none"]

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Weight:
    """The risk that one finding gives its task. A task is flagged from `FLAG` up."""

    ERROR = 0.95
    FIRM = 0.7
    FLAG = 0.5
    WEAK = 0.3
    MINOR = 0.1


class Citation(BaseModel):
    """One thing that a person can look up: a quote, a database value or an expected action."""

    model_config = ConfigDict(frozen=True)

    source: str
    """`scenario`, `policy`, `db`, `outcome`, `task`, `tools`, `computed`, `run` or `replay`."""
    at: str
    text: str


class EndState(BaseModel):
    """One place in the database, after the expected actions and after another attempt."""

    model_config = ConfigDict(frozen=True)

    at: str
    expected: str
    attempt: str


class Counterexample(BaseModel):
    """An attempt that was tried on the grader: a right one that it fails, or a wrong one that it passes."""

    model_config = ConfigDict(frozen=True)

    calls: tuple[dict[str, Any], ...]
    """Each with its `name`, `arguments` and `requestor`, as the benchmark would write it, and any `turn`."""
    said: tuple[str, ...]
    reward: float | None
    """None if the grader crashes, or if the parts that code can compute pass and another is unknown."""
    difference: tuple[str, ...] = ()
    """How it differs from the task's expected outcome, in words. The report fills it in."""
    end_states: tuple[EndState, ...] = ()
    """The places where the two end states differ, if it was run."""
    method: str = ""
    """For a model's claim, how far it could be tried: on the tools, or only by the grader and the rule pack."""
    grade: str = ""
    """The reward and its reasons, in words."""

    @classmethod
    def of(cls, attempt: Attempt, grade: Grade) -> "Counterexample":
        written = (call.wrapper or call for call in attempt.calls)
        calls = tuple(
            {"name": c.name, "arguments": c.arguments, "requestor": c.requestor} | ({"turn": c.turn} if c.turn else {})
            for c in written
        )
        apart = tuple(EndState(at=at, expected=b, attempt=a) for at, a, b in grade.differences)
        return cls(calls=calls, said=attempt.said, reward=grade.reward, end_states=apart, grade=grade.in_words)

    def __hash__(self) -> int:
        return hash((len(self.calls), self.said, self.reward))


class Finding(BaseModel):
    model_config = ConfigDict(frozen=True)

    check: str
    severity: Severity
    effect: Effect
    message: str
    advice: str
    evidence: tuple[Citation, ...] = ()
    subject: str = ""
    """What the finding is about, in words that survive renumbering and reordering."""
    weight: float = 0.0
    witness: str = "checks"
    """Who saw it: `checks`, `runs` or a judge. Independent witnesses raise a task's risk."""
    tasks: tuple[str, ...] = ()
    """The tasks behind a finding about the set, or the other tasks that a task's finding involves."""

    verified: bool = True
    """False for a model's finding whose evidence did not check out. It cannot flag a task."""
    rebutted: bool = False
    confirmed_by: tuple[str, ...] = ()
    """The other witnesses that found the same defect."""
    same_as: str | None = None
    """The fingerprint of the check's finding that a model's finding repeats."""
    counterexample: Counterexample | None = None
    refuted: bool = False
    """True for a claim that was tried on the grader and proved wrong. It is then a note."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def fingerprint(self) -> str:
        return digest([self.check, self.subject])

    @property
    def rank(self) -> tuple[int, float, str, str]:
        """Sorts the gravest first."""
        return SEVERITIES.index(self.severity), -self.weight, self.check, self.subject
