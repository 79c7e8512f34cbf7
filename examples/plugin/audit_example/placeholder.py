import re
from collections.abc import Iterator

from auditor import Case, Check, Citation, Finding, Weight


def inspect(case: Case) -> Iterator[Finding]:
    for part, text in case.task.scenario.parts.items():
        for blank in re.findall(r"\{\{\s*\w+\s*\}\}", text):
            yield CHECK.finding(
                Weight.ERROR,
                "fails-correct",
                f"The scenario still has the placeholder {blank}.",
                advice="Fill in the template.",
                subject=blank,
                evidence=[Citation(source="scenario", at=part, text=text)],
            )


CHECK = Check("left-placeholder", "A template's placeholder was never filled in", on_task=inspect)
