"""What a witness is given, and what it gives back."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from auditor.benchmark import Finding
from auditor.checks.case import Case, Check
from auditor.judges.verdict import Judge, Verdict
from auditor.llm.client import Client
from auditor.runs.options import RunOptions
from auditor.witnesses.levels import Levels, at_levels

Findings = Mapping[Case | None, list[Finding]]
"""By case. Those under None are about the set."""

Section = Mapping[str, object]
"""Keys of the report, or of one task in it, with their values."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user asked of the audit. Every witness gets all of it, and reads its own part."""

    judges: Sequence[Judge] = ()
    runs: RunOptions = field(default_factory=RunOptions)
    asker: tuple[Client, str] | None = None
    """The model for questions that are no verdict, such as why a trial failed."""
    whole_set: bool = False
    """Whether a whole set or split is audited for its own sake, so that a question about the set is worth its cost."""
    levels: Levels = field(default_factory=dict)
    """The pipeline applies them to what a witness says. Only a witness that builds on its own findings needs them."""


@dataclass(frozen=True, kw_only=True)
class Testimony:
    """All that one witness says. One that was not called on leaves it empty."""

    findings: Findings = field(default_factory=dict)
    verdicts: Mapping[str, Mapping[Case, Verdict]] = field(default_factory=dict)
    """By judge, a verdict for each readable case."""
    not_assessed: Mapping[Case, Mapping[str, str]] = field(default_factory=dict)
    """What it should have assessed in a case and could not, with the reason."""
    incomplete: Sequence[str] = ()
    """Work that was asked of it and not finished."""
    failure_rates: Mapping[Case, float] = field(default_factory=dict)
    """For each case that agents tried, the share of the trials that failed. It ranks a task and never flags it."""
    task_sections: Mapping[Case, Section] = field(default_factory=dict)
    section: Callable[[Sequence[str]], Section] | None = None
    """Its part of the report, given the ids of the flagged tasks, which are known only once all have spoken."""

    def at(self, levels: Levels, raising: bool = True) -> "Testimony":
        """With its findings, and those in its verdicts, at the user's levels."""
        if not levels:
            return self
        findings = {about: at_levels(found, levels, raising) for about, found in self.findings.items()}
        verdicts = {
            judge: {case: replace(v, findings=(*at_levels(v.findings, levels, raising),)) for case, v in given.items()}
            for judge, given in self.verdicts.items()
        }
        return replace(self, findings=findings, verdicts=verdicts)


@dataclass(frozen=True)
class Witness:
    hear: Callable[[Sequence[Case], Findings, Options], Testimony]
    """The cases of one benchmark and the findings that stand so far in. It changes none of them."""
    checks: Callable[[], Sequence[Check]]
    """What it can report. A function, so that an audit does not import a witness that has nothing to say."""


def gathered(testimonies: Sequence[Testimony]) -> Findings:
    """The findings of them all, in new lists."""
    findings: dict[Case | None, list[Finding]] = defaultdict(list)
    for testimony in testimonies:
        for about, found in testimony.findings.items():
            findings[about] += found
    return findings


def standing(findings: Findings) -> Findings:
    """A copy without the claims that the grader disproved, which nobody may build on."""
    return defaultdict(list, {about: [f for f in found if not f.refuted] for about, found in findings.items()})


def readable(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.task.has_outcome]
