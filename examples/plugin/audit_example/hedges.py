import re
from collections.abc import Mapping, Sequence

from auditor import Case, Finding, Verdict


class Hedges:
    """A scenario loses three points of clarity for each vague word."""

    name = "hedges"
    version = "1"

    def __call__(self, cases: Sequence[Case], findings: Mapping[Case | None, list[Finding]]) -> list[Verdict]:
        found = (re.findall(r"\b(?:maybe|roughly|or so)\b", case.task.scenario.text.lower()) for case in cases)
        return [Verdict({"clarity": max(10 - 3 * len(words), 1)}, reasoning=", ".join(words)) for words in found]
