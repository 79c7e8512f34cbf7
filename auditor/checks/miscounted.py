from collections.abc import Iterator

from auditor.benchmark import Citation, Finding, Weight
from auditor.checks.case import Case, Check
from auditor.evidence.text import clip


def inspect(case: Case) -> Iterator[Finding]:
    for tally in case.task.reference.tallies if case.task.reference else ():
        if tally.stated != tally.counted:
            yield CHECK.finding(
                Weight.MINOR,
                "none",
                f"'{tally.key}' is {tally.stated}, but '{tally.list_key}' lists {tally.counted}. No grade reads it.",
                advice="Correct the number, or restore the entry that was lost.",
                subject=tally.key,
                evidence=[Citation(source="task", at=tally.list_key, text=clip(tally.text, 400))],
            )


CHECK = Check("miscounted", "A task's stated number of steps or tools is not the number that it lists", inspect)
